#include "mallownet/export.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands/command.hpp"
#include "cli/options/network_options.hpp"
#include "cli/options/problem_input.hpp"
#include "cli/reports/console.hpp"
#include "cli/reports/reports.hpp"
#include "mallownet/engines.hpp"
#include "mallownet/error.hpp"
#include "mallownet/formats.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

Json summary_json(const ExportSummary& summary) {
  Json files = Json::array();
  for (const auto& [path, bytes, log_scale] : summary.files)
    files.push_back({{"path", path.string()}, {"bytes", count_json(bytes)}});
  Json json = width_json(summary.width);
  json.update(
      {{"encoding", show_encodings(summary.pieces)}, {"log_scale", summary.log_scale}, {"files", files}});
  return json;
}

void print_summary(const ExportSummary& summary) {
  std::vector<std::string> files;
  for (const auto& [path, bytes, log_scale] : summary.files)
    files.push_back(fmt::format("{} ({})", path.string(), show_bytes(bytes)));
  const WidthReport& width = summary.width;
  cli::print("Wrote {}\n", fmt::join(files, ", "));
  print("{} variables, {} table entries, treewidth {}, {} junction-tree cells; encoding: {}\n",
        show_count(width.variables), show_count(width.table_entries), show_treewidth(width),
        show_count(width.junction_tree_cells), show_encodings(summary.pieces));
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
  print("Wrote {} to {}, with what belongs beside each ({})\n", summaries.front().files.front().path.string(),
        summaries.back().files.front().path.string(), show_bytes(bytes));
  print("{} networks, {} table entries in all, treewidth at most {}\n",
        show_count(static_cast<double>(summaries.size())), show_count(entries), width);
}

class ExportCommand : public Command {
  Description describe() const override {
    return {
        "export",
        "Write the problem as a Bayesian network for outside solvers",
        "The extension picks the format: .uai, .bifxml for XMLBIF, .bif, or .net for Hugin, each with an "
        "evidence "
        "file and a manifest beside it; .gr and .td for the moral graph and its tree decomposition; .order "
        "for an elimination order; .dot and .svg for a drawing. A whole data set gives a network for each "
        "row.",
        {R"(mallownet export --items 5 --phi 0.5 --evidence "1>4, 3>2" -o example.uai)",
         R"(mallownet export --items 5 --phi 0.5 --evidence "1>4, 3>2" --rank 4 --pair 1,2 -o example.bifxml)"}};
  }

  void declare(Options& options) override {
    problem_.declare(options);
    network_.declare(options);
    options.value("-o,--output", "FILE", outputs_, "The files to write").required().list();
    declare_header(options, options_);
    options.flag("--rescale", options_.rescale,
                 "Move a constant into the manifest, for solvers that underflow");
    declare_drawing(options, options_.drawing);
    options.choice("--lines", python_, {{"pyagrum", Engine::pyagrum}, {"pgmpy", Engine::pgmpy}},
                   "Whose Python lines to print for an XMLBIF file (default: pyagrum)");
  }

  Status run(const Context& context) override {
    if (options_.rescale && python_ == Engine::pgmpy)
      throw InputError("pgmpy refuses rows that do not sum to 1, so --lines pgmpy cannot go with --rescale");
    options_.inputs = context.inputs;
    const std::vector<std::filesystem::path> outputs(outputs_.begin(), outputs_.end());
    if (problem_.is_population()) {
      const auto [model, data] = problem_.load_population();
      options_.compile = network_.resolve(model.names());
      report_rows(export_rows(model, data, outputs, options_, context.resources), model, data, context);
    } else {
      const Problem problem = problem_.load();
      options_.compile = network_.resolve(problem.names());
      report(export_problem(problem, outputs, options_, context.resources), problem, context);
    }
    return Status::done;
  }

  void report(const ExportSummary& summary, const Problem& problem, const Context& context) const {
    if (context.json) return print_json(summary_json(summary));
    print_summary(summary);
    print_how_to_solve(summary, problem, context);
  }

  void report_rows(std::span<const ExportSummary> summaries, const Model& model, const Dataset& data,
                   const Context& context) const {
    if (context.json) {
      Json rows = Json::array();
      for (std::size_t r = 0; r < summaries.size(); ++r)
        rows.push_back(row_json(summary_json(summaries[r]), data, r));
      return print_json(Json({{"rows", rows}}));
    }
    if (summaries.empty()) return print("The data set has no rows, so nothing was written\n");
    print_rows_summary(summaries);
    print_how_to_solve(summaries.front(), {model, data.rows.front().order}, context);
  }

  void print_how_to_solve(const ExportSummary& summary, const Problem& problem,
                          const Context& context) const {
    for (const WrittenFile& file : summary.files) {
      const std::filesystem::path& path = file.path;
      if (const Format* format = format_of(path); format == nullptr || format->write_network == nullptr)
        continue;
      const Obstacles obstacles = find_obstacles(problem, summary.width, file, context.resources);
      if (obstacles.too_costly)
        return print(
            "\nThe junction tree needs {} of memory, so an exact solver is unlikely to finish. The command "
            "prob needs no\njunction tree, and may still reach the answer.\n",
            show_bytes(summary.width.solver_bytes));
      std::vector<std::string> solve{"mallownet", "solve",
                                     path.string().starts_with('-') ? "." / path : path};
      if (summary.width.solver_bytes > Resources().memory_bytes)
        solve.push_back(fmt::format("--memory={:.0f}", context.resources.memory_bytes));
      print("\nSolve it with\n  {}\n", shell_command(solve));
      if (reads(Engine::toulbar2, path) && options_.markov)
        print("  {}\n", shell_command(solver_command(Engine::toulbar2, path)));
      if (reads(Engine::merlin, path))
        print("pyAgrum and pgmpy misread UAI files without an error. Export a .bifxml file for them.\n");
      if (obstacles.underflows) {
        print(
            "P(evidence) is below the range of doubles, so pyAgrum needs a rescaled file. This writes one, "
            "and prints its lines:\n  {}\n",
            shell_command(rescaled_command(context.arguments)));
      } else if (reads(python_, path)) {
        print(
            "or with these lines of Python. XMLBIF cannot hold the evidence, so they take it from the "
            "manifest.\n\n{}",
            solver_script(python_, path));
      } else if (reads(Engine::bnlearn, path)) {
        print(
            "These lines of R load it and its evidence. pyAgrum reads it only in single precision, so give "
            "that a .bifxml file.\n\n{}",
            solver_script(Engine::bnlearn, path));
      }
    }
  }

  // pgmpy cannot take such a file, so the choice of lines is dropped.
  static std::vector<std::string> rescaled_command(std::span<const std::string> arguments) {
    std::vector<std::string> words{"mallownet", "export", "--rescale"};
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
      if (!word->starts_with("--lines")) words.push_back(*word);
      if (*word == "--lines") ++word;
    }
    return words;
  }

  ProblemInput problem_;
  NetworkOptions network_;
  ExportOptions options_;
  std::vector<std::string> outputs_;
  Engine python_ = Engine::pyagrum;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace mallownet::cli
