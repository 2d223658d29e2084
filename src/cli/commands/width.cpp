#include <algorithm>
#include <array>
#include <filesystem>

#include "cli/commands/command.hpp"
#include "cli/options/network_options.hpp"
#include "cli/options/problem_input.hpp"
#include "cli/reports/console.hpp"
#include "cli/reports/reports.hpp"
#include "mallownet/compare.hpp"
#include "mallownet/error.hpp"
#include "mallownet/manifest.hpp"
#include "mallownet/output_files.hpp"
#include "mallownet/problem_file.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

using WriteTable = void (*)(std::ostream&, std::span<const WidthEntry>);

// The networks, graphs and problem files in a folder, by name.
std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder, error))
    if (const Format* format = format_of(path);
        (format != nullptr && format->read != nullptr) || path.extension() == ".toml")
      files.push_back(path);
  if (files.empty())
    Place{folder}.fail(error ? error.message() : "the folder holds no problem file and no network");
  std::ranges::sort(files);
  return files;
}

// In a suite x.uai is made from x.toml with queries added. A table gives the two the same figures.
void take_queries_of_twin(std::filesystem::path path, const Problem& problem, CompileOptions& options) {
  path = manifest_path(path.replace_extension(".uai"));
  if (options.full || !options.ranks.empty() || !options.pairs.empty() || !exists(path)) return;
  const Manifest twin = read_manifest(path);
  if (twin.problem != format_problem(problem)) return;
  options.full = !twin.placements.empty();
  for (const Query& query : twin.queries)
    if (query.rival >= 0)
      options.pairs.emplace_back(query.item, query.rival);
    else if (!query.is_membership())
      options.ranks.push_back(query.item);
}

Json network_json(const MeasuredNetwork& network) {
  if (!network.width) return {{"error", network.refusal->what()}};
  Json json = width_json(*network.width);
  json["encoding"] = show_encodings(network.compiled.pieces);
  return json;
}

Json problem_json(std::span<const MeasuredNetwork> networks, const Compiled& sweep, const ItemNames& names) {
  Json json = network_json(networks.front());
  for (const MeasuredNetwork& network : networks)
    json["encodings"][std::string(name_of(*network.encoding))] =
        network.width ? width_json(*network.width) : Json();
  json.update({{"sweep", Json::array()}, {"peak_comparisons", Json::array()}});
  for (const auto& [item, width] : sweep.widths)
    json["sweep"].push_back({{"item", names[item]}, {"width", width}});
  for (const auto& [winner, loser] : sweep.peak_comparisons)
    json["peak_comparisons"].push_back(names.of(std::array{winner, loser}));
  return json;
}

// Says why, where another encoding looks better at a glance.
void print_choice(std::span<const MeasuredNetwork> networks) {
  const MeasuredNetwork& chosen = networks.front();
  if (chosen.encoding != Encoding::automatic || chosen.compiled.pieces.empty()) return;
  print("\nauto picks: {}\n", show_encodings(chosen.compiled.pieces));
  const auto cost = [](const WidthReport& width) { return width.table_entries + width.junction_tree_cells; };
  for (const MeasuredNetwork& other : networks)
    if (other.width && other.width->treewidth_upper < chosen.width->treewidth_upper &&
        cost(*other.width) > cost(*chosen.width))
      return print(
          "{} has the smaller treewidth, but larger domains: its entries and cells come to {:.3g} times as "
          "many.\n",
          name_of(*other.encoding), cost(*other.width) / cost(*chosen.width));
}

class WidthCommand : public Command {
  Description describe() const override {
    return {"width",
            "Report treewidth and what the network costs to solve",
            "For a problem it compares the encodings, and fills no table. For several files, a folder or a "
            "data set "
            "it prints a line for each. Treewidth refers to the moral graph without observed or one-valued "
            "variables.",
            {R"(mallownet width --items 30 --phi 0.8 --evidence "15>4, 2>24, 22>30, 26>14")",
             R"(mallownet width --items 5 --phi 0.5 --evidence "1>4, 3>2" -o example.gr example.td)",
             "mallownet width example.gr", "mallownet width . -o widths.csv widths.tex widths.svg"}};
  }

  void declare(Options& options) override {
    problem_.declare(
        options, "A problem file, a data set with --model, a network file, a PACE .gr graph, or a folder");
    options.value("MORE", "", more_paths_, "More of those").list().input();
    network_.declare(options);
    options
        .value("-o,--output", "FILE", outputs_,
               "Also write a .csv, .md or .tex table. For several networks, .svg is a plot. For one, write "
               "its .gr, .td, .order, .dot or .svg")
        .list();
    declare_drawing(options, drawing_);
    options
        .value("--observe", "FILE", evidence_path_, "For a network: its evidence, in place of NETWORK.evid")
        .input();
    options.value("--seed", "S", seed_, "For the restarts (default: 1)");
    options.value("--effort", "SECONDS", effort_,
                  "Roughly the most to spend on each network's restarts (default: 0.075, or 0.3 for another "
                  "program's)");
  }

  Status run(const Context& context) override {
    std::vector<std::string> paths;
    more_paths_.insert(more_paths_.begin(), problem_.path());
    for (const std::string& path : more_paths_)
      std::ranges::move(std::filesystem::is_directory(path) ? files_in(path) : std::vector{path},
                        std::back_inserter(paths));
    is_lone_ = paths == std::vector{problem_.path()} && !problem_.is_population();
    OutputFiles files({paths.begin(), paths.end()});
    for (const std::string& path : outputs_) {
      if (table_writer(path) == nullptr && (!is_lone_ || required_format(path).write_network != nullptr))
        throw InputError(fmt::format(
            "width cannot write {}{}", path,
            is_lone_ ? "; export does" : " for several networks; it writes .csv, .md, .tex and .svg"));
      OutputFiles(context.inputs).require_writable(path);
      files.require_writable(path);
    }

    const Budget budget(context.resources, static_cast<double>(paths.size()));
    for (const std::string& path : paths) {
      const ProblemInput input = problem_.with_path(path);
      if (format_of(path) == nullptr && !evidence_path_.empty())
        throw InputError("--observe goes with a network file; a problem has --evidence");
      if (format_of(path) != nullptr) {
        measure_file(path, budget.share(1), files);
      } else if (input.is_population()) {
        measure_rows(input, budget.share(1), paths.size() == 1);
      } else {
        measure_problem(input, budget.share(1), files);
      }
    }
    for (const std::string& path : outputs_)
      if (const WriteTable write = table_writer(path))
        files.write(path, [&](std::ostream& out) { write(out, entries_); });
    files.commit();
    if (std::ranges::any_of(outputs_, is_standard_output)) leave_standard_output();
    report_ ? report_(context.json) : report_table(context.json);
    return Status::done;
  }

  WriteTable table_writer(const std::string& path) const {
    const std::string extension = lower_case(std::filesystem::path(path).extension().string());
    if (extension == ".csv" || is_standard_output(path)) return write_widths_csv;
    if (extension == ".md") return write_widths_markdown;
    if (extension == ".tex") return write_widths_latex;
    return extension == ".svg" && !is_lone_ ? write_widths_plot : nullptr;
  }

  void write_structure(OutputFiles& files, const Network& network, const WidthReport& width,
                       const Problem* problem) const {
    for (const std::string& path : outputs_)
      if (table_writer(path) == nullptr) stage_structure(files, path, network, width, problem, drawing_);
  }

  // A table needs only the figures, and there may be thousands of networks.
  void add_entry(const std::string& file, std::span<const MeasuredNetwork> networks) {
    entries_.push_back({file, {}});
    for (const MeasuredNetwork& network : networks)
      entries_.back().networks.push_back({network.encoding, {}, network.width, network.refusal});
  }

  void measure_file(const std::string& path, const Resources& resources, OutputFiles& files) {
    if (is_lone_) require_as_it_stands(path, problem_, network_);
    const LoadedNetwork loaded = load_network(path, evidence_path_, resources);
    const bool has_tables = format_of(path)->write_network != nullptr;
    const std::vector<int> order = loaded.sweep_order();
    const WidthReport width = measure_width(
        loaded.network,
        {order, seed_, effort_.value_or(loaded.manifest ? compiled_effort : WidthOptions().effort)});
    add_entry(path, std::array{MeasuredNetwork{
                        loaded.manifest ? loaded.manifest->encoding : std::nullopt, {}, width}});
    write_structure(files, loaded.network, width, nullptr);
    if (!is_lone_) return;
    if (has_tables) note_evidence(loaded);
    report_ = [=, this](bool json) {
      json ? print_json(width_json(width)) : print_widths(entries_.front().networks, has_tables, path);
    };
  }

  CompileOptions options_for(const ItemNames& names) const {
    CompileOptions options = network_.resolve(names);
    options.names_states = false;  // No report or drawing shows them.
    return options;
  }

  void measure_problem(const ProblemInput& input, const Resources& resources, OutputFiles& files) {
    const Problem problem = input.load();
    CompileOptions options = options_for(problem.names());
    if (!is_lone_) take_queries_of_twin(input.path(), problem, options);
    auto compared =
        compare_encodings(problem, options, {{}, seed_, effort_.value_or(compiled_effort)}, resources);
    add_entry(input.path(), compared);
    if (!is_lone_) return;
    if (compared.front().refusal) throw LimitError(*compared.front().refusal);
    write_structure(files, compared.front().compiled.network, *compared.front().width, &problem);
    report_ = [networks = std::move(compared), names = problem.names()](bool json) {
      const Compiled& sweep =
          std::ranges::find(networks, Encoding::insertion, &MeasuredNetwork::encoding)->compiled;
      if (json) return print_json(problem_json(networks, sweep, names));
      print_widths(networks, true);
      print_choice(networks);
      print_sweep(sweep, names);
    };
  }

  void measure_rows(const ProblemInput& input, const Resources& resources, bool is_only_input) {
    Population population = input.load_population();
    const auto& [model, data] = population;
    auto compared = compare_rows(model, data, options_for(model.names()),
                                 {{}, seed_, effort_.value_or(WidthOptions().effort)}, resources);
    for (std::size_t r = 0; r < compared.size(); ++r)
      add_entry(Place{data.source, data.rows[r].line}.text(), {&compared[r], 1});
    if (is_only_input)
      report_ = std::bind_front(report_rows, std::move(population.data), std::move(compared));
  }

  static void report_rows(const Dataset& data, const std::vector<MeasuredNetwork>& networks, bool json) {
    Json rows = Json::array();
    std::vector<std::vector<std::string>> lines{
        {"Row", "Voter", "Count", "Encoding", "Variables", "Treewidth", "Table entries", "Cells"}};
    for (std::size_t r = 0; r < networks.size(); ++r) {
      if (json) rows.push_back(row_json(network_json(networks[r]), data, r));
      std::vector<std::string>& line = lines.emplace_back();
      line = {std::to_string(r + 1), data.rows[r].voter, fmt::format("{}", data.rows[r].count)};
      if (const auto& width = networks[r].width)
        line.insert(line.end(), {show_encodings(networks[r].compiled.pieces), show_count(width->variables),
                                 show_treewidth(*width), show_count(width->table_entries),
                                 show_count(width->junction_tree_cells)});
      else
        line.insert(line.end(), {"past the limit", "-", "-", "-", "-"});
    }
    json ? print_json({{"rows", rows}}) : print_table(lines, "rlrlr");
  }

  void report_table(bool json) const {
    if (!json) return print_table(side_by_side(entries_));
    Json rows = Json::array();
    for (const WidthEntry& entry : entries_)
      for (const MeasuredNetwork& network : entry.networks) {
        Json& row = rows.emplace_back(network_json(network));
        row.update({{"file", entry.file},
                    {"encoding", network.encoding ? Json(name_of(*network.encoding)) : Json()}});
      }
    print_json({{"rows", rows}});
  }

  ProblemInput problem_;
  NetworkOptions network_;
  std::vector<std::string> outputs_;
  std::string evidence_path_;
  Drawing drawing_ = Drawing::network;
  std::vector<std::string> more_paths_;
  std::uint64_t seed_ = 1;
  std::optional<double> effort_;

  bool is_lone_ = false;  // One problem or one file, which has a report of its own.
  std::vector<WidthEntry> entries_;
  std::function<void(bool json)> report_;
};

}  // namespace

std::unique_ptr<Command> width_command() { return std::make_unique<WidthCommand>(); }

}  // namespace mallownet::cli
