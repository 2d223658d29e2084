#include <algorithm>
#include <array>
#include <atomic>

#include "cli/commands/commands.hpp"
#include "cli/options/network_options.hpp"
#include "cli/options/problem_input.hpp"
#include "cli/reports/console.hpp"
#include "cli/reports/width_report.hpp"
#include "exporters/structure_files.hpp"
#include "mallownet/error.hpp"
#include "mallownet/manifest.hpp"
#include "support/output_files.hpp"
#include "support/units.hpp"
#include "work/parallel.hpp"

namespace mallownet::cli {
namespace {

class WidthCommand : public Command {
  Description describe() const override {
    return {
        "width",
        "Report treewidth and what the network costs to solve",
        "For a problem it compares the encodings, and fills no table. For a data set it prints a line a row. "
        "Treewidth refers to the moral graph without observed or one-valued variables.",
        {R"(mallownet width --items 30 --phi 0.8 --evidence "15>4, 2>24, 22>30, 26>14")",
         R"(mallownet width --items 5 --phi 0.5 --evidence "1>4, 3>2" -o example.gr example.td)",
         "mallownet width example.gr"}};
  }

  void declare(Options& options) override {
    problem_.declare(options, "A problem file, a data set with --model, a network file, or a PACE .gr graph");
    network_.declare(options);
    options.value("-o,--output", "FILE", outputs_, "Also write a .gr, .td, .order, .dot or .svg file").list();
    declare_drawing(options, drawing_);
    options
        .value("--observe", "FILE", evidence_path_, "For a network: its evidence, in place of NETWORK.evid")
        .input();
    options.value("--seed", "S", search_.seed, "For the restarts (default: 1)");
    options.value("--effort", "SECONDS", search_.effort,
                  "Roughly the most to spend on restarts (default: 0.3)");
  }

  Status run(const Context& context) override {
    for (const std::string& path : outputs_)
      if (holds_tables(output_format(path)) || problem_.is_population())
        throw InputError(fmt::format("width cannot write {}; export does", path));
    if (format_of(problem_.path())) {
      report_file(context);
    } else if (!evidence_path_.empty()) {
      throw InputError("--observe goes with a network file; a problem has --evidence");
    } else if (problem_.is_population()) {
      report_rows(context);
    } else {
      report_problem(context);
    }
    return Status::done;
  }

  void write_outputs(const NetworkStructure& structure, const Context& context) const {
    OutputFiles files(context.inputs);
    for (const std::string& path : outputs_)
      files.write(path,
                  [&](std::ostream& out) { write_structure(out, output_format(path), drawing_, structure); });
    files.commit();
  }

  WidthReport measure(const Compiled& compiled, double share_of_effort) const {
    return measure_width(compiled.network,
                         {compiled.sweep_order, search_.seed, share_of_effort * search_.effort});
  }

  void report_file(const Context& context) const {
    if (problem_.has_flags() || network_.shape_the_network())
      throw InputError(
          fmt::format("{} is taken as it stands, so a problem's options cannot apply", problem_.path()));
    const Network network = load_network(problem_.path(), evidence_path_, context.resources).network;
    const WidthReport width = measure_width(network, search_);
    write_outputs({network, width, nullptr}, context);
    if (context.json) return print_json(width_json(width));
    print_widths(std::array{WidthColumn{problem_.path(), width}},
                 format_of(problem_.path()) != Format::pace_graph);
  }

  void report_problem(const Context& context) const {
    const Problem problem = problem_.load();
    const CompileOptions chosen = network_.resolve(problem.names);
    std::vector encodings{chosen.encoding};
    for (Encoding other : {Encoding::insertion, Encoding::selection, Encoding::paper})
      if (other != chosen.encoding) encodings.push_back(other);

    std::vector<Compiled> layouts(encodings.size());
    std::vector<WidthColumn> columns(encodings.size());
    const auto fill_column = [&](std::size_t e) {
      CompileOptions options = chosen;
      options.encoding = encodings[e];
      try {
        layouts[e] = compile(problem, options);
        columns[e].width = measure(layouts[e], 0.25);
      } catch (const LimitError&) {
        if (e == 0) throw;
      }
    };
    // Column 1 is insertion under auto, and the same network wherever auto picks nothing else.
    const bool automatic = chosen.encoding == Encoding::automatic;
    parallel_for(encodings.size(), [&](std::size_t e) {
      columns[e].title = name_of(encodings[e]);
      if (!automatic || e != 1) fill_column(e);
    });
    const bool all_insertion = std::ranges::all_of(
        layouts[0].blocks, [](const BlockSummary& block) { return block.encoding == Encoding::insertion; });
    if (automatic && all_insertion) columns[1].width = columns[0].width;
    if (automatic && !all_insertion) fill_column(1);
    write_outputs({layouts[0].network, *columns[0].width, &problem}, context);

    const Compiled& sweep = layouts[all_insertion ? 0 : 1];
    if (context.json) return print_json(problem_json(columns, layouts[0], sweep, problem.names));
    print_widths(columns, true);
    if (automatic && !layouts[0].blocks.empty())
      print("\nauto picks: {}\n", show_encodings(layouts[0].blocks));
    print_sweep(sweep, problem.names);
  }

  static Json problem_json(std::span<const WidthColumn> columns, const Compiled& chosen,
                           const Compiled& sweep, std::span<const std::string> names) {
    Json encodings = Json::object();
    for (const auto& [title, width] : columns) encodings.add(title, width ? width_json(*width) : Json());
    Json points = Json::array();
    for (const auto& [item, width] : sweep.widths)
      points.push(Json::object({{"item", names[item]}, {"width", width}}));
    Json peak = Json::array();
    for (const auto& [winner, loser] : sweep.peak_comparisons)
      peak.push(Json::array().push(names[winner]).push(names[loser]));
    return width_json(*columns[0].width)
        .add("encoding", show_encodings(chosen.blocks))
        .add("encodings", encodings)
        .add("sweep", points)
        .add("peak_comparisons", peak);
  }

  void report_rows(const Context& context) const {
    const Population population = problem_.load_population();
    const std::vector<Row>& rows = population.data.rows;
    const CompileOptions options = network_.resolve(population.model.names);
    std::vector<std::vector<std::string>> lines(rows.size() + 1);
    std::vector<Json> objects(rows.size());
    std::atomic<std::size_t> done = 0;
    lines[0] = {"Row", "Voter", "Count", "Encoding", "Variables", "Treewidth", "Table entries", "Cells"};
    parallel_for(rows.size(), [&](std::size_t r) {
      const Row& row = rows[r];
      std::vector<std::string>& line =
          lines[r + 1] = {std::to_string(r + 1), row.voter, std::to_string(row.count)};
      try {
        const Compiled compiled =
            compile({population.model.names, population.model.model, row.order}, options);
        const WidthReport width = measure(compiled, std::max(1e-3, 1 / static_cast<double>(rows.size())));
        line.insert(line.end(),
                    {show_encodings(compiled.blocks), show_count(width.variables), show_treewidth(width),
                     show_count(width.table_entries), show_count(width.junction_tree_cells)});
        if (context.json) objects[r] = width_json(width).add("encoding", line[3]);
      } catch (const LimitError& error) {
        line.insert(line.end(), {"past the limit", "-", "-", "-", "-"});
        objects[r] = Json::object({{"error", error.what()}});
      }
      if (context.json) objects[r].add("row", r + 1).add("voter", row.voter).add("count", row.count);
      if (context.resources.progress)
        context.resources.progress(static_cast<double>(++done) / static_cast<double>(rows.size()));
    });
    if (context.json) return print_json(Json::object({{"rows", Json::array(objects)}}));
    print_table(lines, "rlrlr");
  }

  ProblemInput problem_;
  NetworkOptions network_;
  std::vector<std::string> outputs_;
  std::string evidence_path_;
  Drawing drawing_ = Drawing::network;
  WidthOptions search_;
};

}  // namespace

std::unique_ptr<Command> width_command() { return std::make_unique<WidthCommand>(); }

}  // namespace mallownet::cli
