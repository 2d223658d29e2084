#include <algorithm>

#include "cli/commands/reports.hpp"

namespace mallownet::cli {
namespace {

void print_findings(const CheckSummary& summary) {
  print_text(to_text(findings_table(summary)));
  if (summary.agree())
    print("\nAll values agree: P(evidence) = {}\n", show_probability(*summary.findings[0].log_probability));
  if (summary.bare_product)
    print(
        "The network is a bare product: no table joins two hidden variables, so agreement proves little.\n");
}

// Rows are printed as they come, so their columns cannot be fitted to each other.
void print_row(const Finding& finding) {
  print("{:<8}{:>8.2f} s  {}  {}{}{}\n", result_of(finding), finding.seconds, finding.file, finding.source,
        finding.note.empty() ? "" : ": ", finding.note);
  flush_output();
}

void write_rows(const Invocation& call, const CheckSummary& summary, bool is_final) {
  const Table table = rows_table(summary).only({"file", "engine", "task", "result", "seconds", "difference"});
  call.write_outputs(
      [&](std::ostream& out, const std::string& extension) { write_table(out, extension, table, table); },
      is_final);
}

std::vector<CheckCase> cases_of_rows(const Population& population, const NetworkRequest& network) {
  const auto& [model, data] = population;
  std::vector<CheckCase> cases;
  for (const Row& row : data.rows)
    cases.push_back(
        {Place{data.source, row.line}.text(), {}, Problem{model, row.order}, network.over(model.names())});
  return cases;
}

void run_check(Invocation& call) {
  CheckOptions options;
  NetworkRequest network;
  declare(call, options);
  call.add_outputs("Also write the rows as a .csv, .md or .tex table. It is saved as the work goes on");
  declare(call, network);
  ProblemInput input(call, "A problem file, a network file, a folder of those, or a data set with --model");
  const auto paths = input.parse_with_more();
  for (const auto& path : call.outputs)
    if (!is_table_file(path)) Place{path}.fail("check writes only .csv, .md and .tex tables");

  const bool has_files = paths.size() > 1 || is_directory(paths[0]) || format_of(paths[0]) != nullptr;
  if (has_files) input.require_as_it_stands({});
  const bool is_suite = has_files || input.is_population();
  if (is_suite && !options.network.empty()) throw InputError("--network goes with one problem");
  if (is_suite)
    options.on_finding = [&](const CheckSummary& so_far) {
      // Each save writes the whole table, so a long one is saved less often.
      constexpr std::size_t rows_for_one_save = 500;
      const std::size_t rows = so_far.findings.size();
      if (rows % (1 + rows / rows_for_one_save) == 0) write_rows(call, so_far, false);
      if (!call.json) print_row(so_far.findings.back());
    };

  CheckSummary summary =
      is_suite ? check(has_files ? cases_in(paths, network) : cases_of_rows(input.load_population(), network),
                       options, call.resources)
               : answer(input.load(), network, options, call.resources);
  if (!is_suite)
    for (Finding& finding : summary.findings) finding.file = input.path;
  write_rows(call, summary, true);
  call.json  ? print_json(to_record(summary))
  : is_suite ? print("\n{}", to_text(totals_table(summary)))
             : print_findings(summary);
  if (summary.has(Outcome::differs)) {
    if (!call.json) print("\nDISAGREEMENT\n");
    call.status = Status::disagreement;
  } else if (summary.has(Outcome::missing) || summary.has(Outcome::failed)) {
    throw InputError("not every engine that was asked for gave a value");
  } else if (!summary.agree()) {
    throw LimitError(summary.has(Outcome::timed_out)
                         ? "an engine timed out; --time-limit gives it more time"
                         : "no answer could be compared for some of what was asked");
  }
}

}  // namespace

const Command check_command{
    "check", "Check that networks and solvers give the right answers",
    "A single problem is exported, and then solved on mallownet's junction tree and by each outside solver "
    "(engine) that you name. The answers are compared with that of prob, which uses no network, and for up "
    "to 10 items with enumeration. Several files, a folder or a data set give a row for each problem and "
    "engine. For a suite from generate, the stored answers are the reference. MALLOWNET_TOULBAR2, "
    "MALLOWNET_MERLIN, MALLOWNET_PYTHON and MALLOWNET_RSCRIPT name programs that are not on the PATH. The "
    "exit status is 1 on a disagreement, 2 if an engine is missing or fails, and 3 if it times out.",
    R"(mallownet check --items 5 --phi 0.5 --evidence "1>4, 3>2"
mallownet generate pairs --items 12 --size 3 --count 3 -o checked
mallownet check checked --task MPE --engine-command "mallownet solve {uai} --task {task} --uai" -o results.csv)",
    run_check};

}  // namespace mallownet::cli
