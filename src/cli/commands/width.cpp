#include <algorithm>
#include <array>

#include "cli/commands/command.hpp"
#include "cli/options/network_options.hpp"
#include "cli/options/problem_input.hpp"
#include "cli/reports/console.hpp"
#include "cli/reports/reports.hpp"
#include "mallownet/compare.hpp"
#include "mallownet/error.hpp"
#include "mallownet/manifest.hpp"
#include "support/text.hpp"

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
      if (required_format(path).write_network != nullptr || problem_.is_population())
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

  void write_outputs(const Network& network, const WidthReport& width, const Problem* problem,
                     const Context& context) const {
    export_structure(network, width, problem, {outputs_.begin(), outputs_.end()},
                     {.drawing = drawing_, .inputs = context.inputs});
  }

  static Json network_json(const MeasuredNetwork& network) {
    if (!network.width) return {{"error", network.refusal}};
    Json json = width_json(*network.width);
    json["encoding"] = show_encodings(network.compiled.pieces);
    return json;
  }

  void report_file(const Context& context) const {
    if (problem_.has_flags() || network_.shape_the_network())
      throw InputError(
          fmt::format("{} is taken as it stands, so a problem's options cannot apply", problem_.path()));
    const Network network = load_network(problem_.path(), evidence_path_, context.resources).network;
    const WidthReport width = measure_width(network, search_);
    write_outputs(network, width, nullptr, context);
    if (context.json) return print_json(width_json(width));
    print_widths(std::array{MeasuredNetwork{.width = width}},
                 format_of(problem_.path())->write_network != nullptr, problem_.path());
  }

  void report_problem(const Context& context) const {
    const Problem problem = problem_.load();
    const auto networks =
        compare_encodings(problem, network_.resolve(problem.names()), search_, context.resources);
    const MeasuredNetwork& chosen = networks.front();
    const Compiled& sweep =
        std::ranges::find(networks, Encoding::insertion, &MeasuredNetwork::encoding)->compiled;
    write_outputs(chosen.compiled.network, *chosen.width, &problem, context);
    if (context.json) return print_json(problem_json(networks, sweep, problem.names()));

    print_widths(networks, true);
    if (chosen.encoding == Encoding::automatic && !chosen.compiled.pieces.empty())
      print("\nauto picks: {}\n", show_encodings(chosen.compiled.pieces));
    print_sweep(sweep, problem.names());
  }

  static Json problem_json(std::span<const MeasuredNetwork> networks, const Compiled& sweep,
                           const ItemNames& names) {
    Json json = network_json(networks.front());
    for (const MeasuredNetwork& network : networks)
      json["encodings"][name_of(network.encoding)] = network.width ? width_json(*network.width) : Json();
    json.update({{"sweep", Json::array()}, {"peak_comparisons", Json::array()}});
    for (const auto& [item, width] : sweep.widths)
      json["sweep"].push_back({{"item", names[item]}, {"width", width}});
    for (const auto& [winner, loser] : sweep.peak_comparisons)
      json["peak_comparisons"].push_back(names.of(std::array{winner, loser}));
    return json;
  }

  void report_rows(const Context& context) const {
    const auto [model, data] = problem_.load_population();
    const auto networks =
        compare_rows(model, data, network_.resolve(model.names()), search_, context.resources);
    Json rows = Json::array();
    std::vector<std::vector<std::string>> lines{
        {"Row", "Voter", "Count", "Encoding", "Variables", "Treewidth", "Table entries", "Cells"}};
    for (std::size_t r = 0; r < networks.size(); ++r) {
      if (context.json) rows.push_back(row_json(network_json(networks[r]), data, r));
      std::vector<std::string>& line = lines.emplace_back();
      line = {std::to_string(r + 1), data.rows[r].voter, fmt::format("{}", data.rows[r].count)};
      if (const auto& width = networks[r].width)
        line.insert(line.end(), {show_encodings(networks[r].compiled.pieces), show_count(width->variables),
                                 show_treewidth(*width), show_count(width->table_entries),
                                 show_count(width->junction_tree_cells)});
      else
        line.insert(line.end(), {"past the limit", "-", "-", "-", "-"});
    }
    context.json ? print_json({{"rows", rows}}) : print_table(lines, "rlrlr");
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
