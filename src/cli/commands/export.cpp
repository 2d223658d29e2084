#include <algorithm>

#include "cli/commands/reports.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

void print_kind(const ExportSummary& summary, const Problem& problem, const CompileOptions& options) {
  if (problem.evidence.says_nothing() && !options.has_queries() && !options.full)
    print(
        "The network is empty: with no evidence and no query, every item is summed out. Give --evidence, or "
        "ask for\nvariables with --rank, --top, --pair or --full.\n");
  else if (summary.kind == NetworkKind::open)
    print(
        "The network is open: each comparison is one observed variable, and any of them can be left out or "
        "reversed.\n");
  else if (summary.kind == NetworkKind::sealed && !problem.evidence.says_nothing())
    print(
        "The network is sealed: its observations are right only all together. With --open, any can be left "
        "out.\n");
}

void print_summary(const ExportSummary& summary) {
  std::vector<std::string> files;
  for (const WrittenFile& file : summary.files)
    files.push_back(fmt::format("{} ({})", file.path.string(), show_bytes(file.bytes)));
  const WidthReport& width = summary.width;
  print("Wrote {}\n{} variables, {} table entries, treewidth {}, {} junction-tree cells{}\n",
        joined(files, ", "), show_count(width.variables), show_count(width.table_entries),
        show_treewidth(width), show_count(width.junction_tree_cells),
        summary.pieces.empty() ? "" : "; encoding: " + show_encodings(summary.pieces));
  if (summary.log_scale != 0)
    print("Rescaled: add {} to a solver's ln P for UAI or XMLBIF, as solve and decode do\n",
          summary.log_scale);
}

void print_rows_summary(std::span<const ExportSummary> summaries) {
  double bytes = 0;
  double entries = 0;
  int width = 0;
  for (const ExportSummary& summary : summaries) {
    for (const WrittenFile& file : summary.files) bytes += file.bytes;
    entries += summary.width.table_entries;
    width = std::max(width, summary.width.treewidth_upper);
  }
  print("Wrote {} to {}, with the files that go beside each ({})\n",
        summaries.front().files.front().path.string(), summaries.back().files.front().path.string(),
        show_bytes(bytes));
  print("{}, {} table entries in all, treewidth at most {}\n", counted(summaries.size(), "network"),
        show_count(entries), width);
  if (const std::size_t open = std::ranges::count(summaries, NetworkKind::open, &ExportSummary::kind);
      summaries[0].kind)
    print("{} open, whose comparisons can be left out, and {} sealed; each manifest says which\n", open,
          summaries.size() - open);
}

// The same command with --rescale. pgmpy cannot take a rescaled file, so --lines is dropped.
std::string rescaled_command(std::span<const std::string> arguments) {
  std::vector<std::string> words{"mallownet", "export", "--rescale"};
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (!word->starts_with("--lines")) words.push_back(*word);
    if (*word == "--lines") ++word;
  }
  return shell_command(words);
}

void print_how_to_solve(const ExportSummary& summary, const Problem& problem, bool is_markov, Engine python,
                        const Invocation& call) {
  for (const WrittenFile& file : summary.files) {
    const std::filesystem::path& path = file.path;
    if (!is_network_file(path)) continue;
    const Obstacles obstacles = find_obstacles(problem, summary.width, file, call.resources);
    if (obstacles.too_costly)
      return print(
          "\nThe junction tree needs {} of memory, so an exact solver is unlikely to finish. The command "
          "prob needs no\njunction tree, and may still reach the answer.\n",
          show_bytes(summary.width.solver_bytes));
    std::vector<std::string> solve{"mallownet", "solve", path.string().starts_with('-') ? "." / path : path};
    if (summary.width.solver_bytes > Resources().memory_bytes)
      solve.push_back(fmt::format("--memory={:.0f}", call.resources.memory_bytes));
    print("\nSolve it with\n  {}\n", shell_command(solve));
    if (reads(Engine::toulbar2, path) && is_markov)
      print("  {}\n", shell_command(solver_command(Engine::toulbar2, path)));
    if (reads(Engine::merlin, path))
      print("pyAgrum and pgmpy misread UAI files without an error. Export a .bifxml file for them.\n");
    if (obstacles.underflows) {
      print(
          "P(evidence) is below the range of doubles, so pyAgrum needs a rescaled file. This writes one, and "
          "prints its lines:\n  {}\n",
          rescaled_command(call.arguments));
    } else if (reads(python, path)) {
      print(
          "or with these lines of Python. XMLBIF cannot hold the evidence, so they take it from the "
          "manifest.\n\n{}",
          solver_script(python, path));
    } else if (reads(Engine::bnlearn, path)) {
      print(
          "These lines of R load it and its evidence. pyAgrum reads it only in single precision, so give "
          "that a .bifxml file.\n\n{}",
          solver_script(Engine::bnlearn, path));
    }
  }
}

void run_export(Invocation& call) {
  ExportOptions options;
  Engine python = Engine::pyagrum;
  NetworkRequest network;
  declare(call, network);
  call.section = "Files";
  call.add_outputs("The files to write").is_required = true;
  declare(call, options);
  call.choice("lines", python, {{"pyagrum", Engine::pyagrum}, {"pgmpy", Engine::pgmpy}},
              "The library for which to print Python code that solves an XMLBIF file (default pyagrum)");
  ProblemInput input(call, "A problem file, a data set with --model, or a network file to convert");
  call.parse();

  if (options.rescale && python == Engine::pgmpy)
    throw InputError("pgmpy refuses rows that do not sum to 1, so --lines pgmpy cannot go with --rescale");
  options.inputs = call.inputs;
  if (is_network_file(input.path)) {
    input.require_as_it_stands(network);
    const LoadedNetwork loaded = load_network(input.path, {}, call.resources);
    note_evidence(loaded);
    options.compile = network.options;
    const ExportSummary summary = export_network(loaded, call.outputs, options, call.resources);
    return call.json ? print_json(to_record(summary)) : print_summary(summary);
  }
  if (!input.is_population()) {
    const Problem problem = input.load();
    options.compile = network.over(problem.names());
    const ExportSummary summary = export_problem(problem, call.outputs, options, call.resources);
    if (call.json) return print_json(to_record(summary));
    print_summary(summary);
    print_kind(summary, problem, options.compile);
    return print_how_to_solve(summary, problem, options.markov, python, call);
  }

  const auto [model, data] = input.load_population();
  options.compile = network.over(model.names());
  std::vector<ExportSummary> summaries;
  try {
    summaries = export_rows(model, data, call.outputs, options, call.resources);
  } catch (const LimitError& error) {
    if (error.remedy == Setting::none) throw;
    throw LimitError(with_advice(error) + "\n  --skip-large leaves out such rows, and lists them");
  }
  if (call.json) return print_rows_json(data, [&](std::size_t r) { return to_record(summaries[r]); });
  std::vector<ExportSummary> written;
  const Row* first = nullptr;
  for (std::size_t r = 0; r < summaries.size(); ++r)
    if (!summaries[r].skipped.empty()) {
      print("Skipped row {} ({}:{}): {}\n", r + 1, data.source, data.rows[r].line, summaries[r].skipped);
    } else {
      if (written.empty()) first = &data.rows[r];
      written.push_back(std::move(summaries[r]));
    }
  if (first == nullptr) return print("There is no row to export, so nothing was written\n");
  print_rows_summary(written);
  print_how_to_solve(written.front(), {model, first->order}, options.markov, python, call);
}

}  // namespace

Table numbered_rows(const Dataset& data) {
  TableOf<Row> table(data.rows);
  table.add(
      "row", "Row", [](std::size_t row) { return row + 1; }, "{}");
  table.add("voter", "Voter", &Row::voter);
  table.add("count", "Count", &Row::count, "{}");
  return table;
}

void print_rows_json(const Dataset& data, const std::function<Record(std::size_t)>& record_of) {
  List rows;
  for (std::size_t r = 0; r < data.rows.size(); ++r)
    rows.emplace_back(record_of(r) + numbered_rows(data).record(r));
  print_json(Record{{"rows", rows}});
}

const Command export_command{
    "export", "Write the problem as a Bayesian network for outside solvers",
    "Each output's extension picks its format. A network is .uai, .bifxml (XMLBIF), .bif or .net (Hugin). "
    "Beside it go an evidence file and a manifest, which is a JSON file that says what the variables mean. "
    ".gr is the moral graph, .td its tree decomposition, and .order an elimination order. .dot and .svg are "
    "drawings. A whole data set gives a network for each row, and a network file is converted to the other "
    "formats.",
    R"(mallownet export --items 5 --phi 0.5 --evidence "1>4, 3>2" -o example.uai
mallownet export --items 5 --phi 0.5 --evidence "1>4, 3>2" --rank 4 --pair 1,2 -o example.bifxml)",
    run_export};

}  // namespace mallownet::cli
