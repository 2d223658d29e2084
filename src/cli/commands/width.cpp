#include <algorithm>

#include "cli/commands/reports.hpp"
#include "mallownet/problem_file.hpp"

namespace mallownet::cli {
namespace {

bool can_be_measured(const std::filesystem::path& file) {
  const Format* format = format_of(file);
  return format != nullptr ? format->read != nullptr : file.extension() == ".toml";
}

// Gives a problem the queries of the network that was made from it, unless it has some of its own.
void take_queries(const Manifest& twin, CompileOptions& options) {
  if (options.full || options.has_queries()) return;
  options.full = !twin.placements.empty();
  for (const Query& query : twin.queries)
    if (query.rival >= 0)
      options.pairs.emplace_back(query.item, query.rival);
    else if (query.top > 0)
      options.tops.emplace_back(query.item, query.top);
    else if (!query.is_membership())
      options.ranks.push_back(query.item);
}

// The figures of one network, with the encodings that its pieces took.
Record network_record(const MeasuredNetwork& network) {
  if (!network.width) return {{"error", network.refusal->what()}};
  return to_record(*network.width) + Record{{"encoding", show_encodings(network.compiled.pieces)}};
}

Record problem_record(std::span<const MeasuredNetwork> networks, const Compiled& sweep,
                      const ItemNames& names) {
  Record encodings;
  for (const MeasuredNetwork& network : networks)
    encodings.emplace_back(network.name(), network.width ? to_record(*network.width) : Value());
  List points;
  List open;
  for (const auto& [item, width] : sweep.widths)
    points.emplace_back(Record{{"item", names[item]}, {"width", width}});
  for (const auto& [winner, loser] : sweep.peak_comparisons)
    open.emplace_back(List{names[winner], names[loser]});
  return network_record(networks[0]) +
         Record{{"encodings", encodings}, {"sweep", points}, {"peak_comparisons", open}};
}

void print_rows(const Dataset& data, std::span<const MeasuredNetwork> networks) {
  TableOf table(networks);
  table.add("", "Encoding", [](const MeasuredNetwork& network) {
    return network.width ? show_encodings(network.compiled.pieces) : "past the limit";
  });
  table.join(widths_table(networks).only({"variables", "Treewidth", "table_entries", "junction_tree_cells"}));
  print_text(to_text(numbered_rows(data).join(table)));
}

// Each input adds to a table. A lone input saves the outputs and prints a fuller report as soon as it is
// measured.
struct WidthRun {
  Invocation& call;
  NetworkRequest request{};
  std::string evidence_file{};
  Drawing drawing = Drawing::network;
  WidthOptions search{};
  bool is_lone = false;
  std::vector<WidthEntry> entries{};

  void run() {
    call.add_outputs(
        "Also write a .csv, .md or .tex table. For several networks, .svg is a plot. For a single one, .gr "
        "is its moral graph, .td a tree decomposition, .order an elimination order, and .dot or .svg a "
        "drawing");
    declare(call, drawing);
    call.add("observe", "FILE", evidence_file, "The evidence file of a network, in place of NETWORK.evid")
        .is_input = true;
    declare(call, search);
    declare(call, request);
    ProblemInput input(
        call, "A problem file, a data set with --model, a network file, a PACE .gr graph, or a folder");
    const auto paths = files_in(input.parse_with_more(), can_be_measured);
    std::ranges::copy(paths, std::back_inserter(call.inputs));
    is_lone = paths.size() == 1 && paths[0] == input.path;
    const bool is_one_network = is_lone && !input.is_population();
    for (const auto& path : call.outputs)
      if (!is_table_file(path) && extension_of(path) != ".svg" &&
          (!is_one_network || required_format(path).write_network != nullptr))
        throw InputError(fmt::format("width cannot write {}{}", path.string(),
                                     is_one_network
                                         ? "; the command export writes networks"
                                         : " for several networks; it writes .csv, .md, .tex and .svg"));

    const Budget budget(call.resources, static_cast<double>(paths.size()));
    for (const auto& path : paths) {
      input.path = path;
      if (format_of(path) != nullptr) {
        measure_file(input, budget.share(1));
      } else if (!evidence_file.empty()) {
        throw InputError("--observe goes with a network file; a problem has --evidence");
      } else if (input.is_population()) {
        measure_rows(input.load_population(), budget.share(1));
      } else {
        measure_problem(input, budget.share(1));
      }
    }
    if (is_lone) return;
    save();
    call.json ? print_json(Record{{"rows", widths_table(entries)}})
              : print_text(to_text(summary_table(entries)));
  }

  // With a network, an output that is no table is its graph or drawing. Without one, it is the plot.
  void save(const Network* network = nullptr, const Problem* problem = nullptr) const {
    OutputFiles files(call.inputs);
    for (const auto& path : call.outputs)
      if (is_table_file(path)) {
        files.write(path, [&](std::ostream& out) {
          write_table(out, extension_of(path), summary_table(entries), widths_table(entries));
        });
      } else if (network != nullptr) {
        stage_structure(files, path, *network, *entries[0].networks[0].width, problem, drawing);
      } else {
        files.write(path, [&](std::ostream& out) { write_widths_plot(out, entries); });
      }
    files.commit();
  }

  CompileOptions options_for(const ItemNames& names) const {
    CompileOptions options = request.over(names);
    options.names_states = false;  // No report or drawing shows them.
    return options;
  }

  void measure_file(const ProblemInput& input, const Resources& resources) {
    if (is_lone) input.require_as_it_stands(request);
    const LoadedNetwork loaded = load_network(input.path, evidence_file, resources);
    const WidthReport width = measure_width(loaded, search, resources);
    entries.push_back(
        {input.path, {{loaded.manifest ? loaded.manifest->encoding : std::nullopt, {}, width}}});
    if (!is_lone) return;
    save(&loaded.network);
    const bool has_tables = is_network_file(input.path);
    if (has_tables) note_evidence(loaded);
    call.json ? print_json(to_record(width)) : print_widths(entries[0].networks, has_tables, input.path);
  }

  void measure_problem(const ProblemInput& input, const Resources& resources) {
    const Problem problem = input.load();
    CompileOptions options = options_for(problem.names());
    // In a suite, x.uai is made from x.toml. A table lists the two once, with the same figures for either.
    const auto twin = std::filesystem::path(input.path).replace_extension(".uai");
    if (!is_lone && exists(manifest_path(twin)))
      if (const Manifest made = read_manifest(manifest_path(twin)); made.problem == format_problem(problem)) {
        if (std::ranges::count(call.inputs, twin) > 0 && !request.shapes_the_network()) return;
        take_queries(made, options);
      }
    entries.push_back({input.path, compare_encodings(problem, options, search, resources)});
    std::vector<MeasuredNetwork>& networks = entries.back().networks;
    if (!is_lone) {
      // A table needs only the figures, and there may be thousands of networks.
      for (MeasuredNetwork& network : networks) network.compiled = {};
      return;
    }
    if (networks[0].refusal) throw LimitError(*networks[0].refusal);
    save(&networks[0].compiled.network, &problem);
    const Compiled& sweep =
        std::ranges::find(networks, Encoding::insertion, &MeasuredNetwork::encoding)->compiled;
    if (call.json) return print_json(problem_record(networks, sweep, problem.names()));
    print_widths(networks, true);
    print_causes(networks, sweep, problem.names());
  }

  void measure_rows(const Population& population, const Resources& resources) {
    const auto& [model, data] = population;
    const auto networks = compare_rows(model, data, options_for(model.names()), search, resources);
    for (std::size_t r = 0; r < networks.size(); ++r)
      entries.push_back({Place{data.source, data.rows[r].line}.text(), {networks[r]}});
    if (!is_lone) return;
    save();
    if (!call.json) return print_rows(data, networks);
    print_rows_json(data, [&](std::size_t r) { return network_record(networks[r]); });
  }
};

}  // namespace

const Command width_command{
    "width", "Report treewidth and what the network costs to solve",
    "For a problem it compares the encodings, without computing any probabilities. For several files, a "
    "folder or a data set it prints a row for each network. Treewidth refers to the moral graph without "
    "observed or one-valued variables. Where it is shown as a range, a larger --effort may prove it.",
    R"(mallownet width --items 30 --phi 0.8 --evidence "15>4, 2>24, 22>30, 26>14"
mallownet width --items 5 --phi 0.5 --evidence "1>4, 3>2" -o example.gr example.td
mallownet width example.gr
mallownet width . -o widths.csv widths.tex widths.svg)",
    [](Invocation& call) { WidthRun{call}.run(); }};

}  // namespace mallownet::cli
