#include <algorithm>

#include "cli/commands/reports.hpp"
#include "cli/destination.hpp"
#include "mallownet/problem_file.hpp"

namespace mallownet::cli {
namespace {

// A folder stands for its networks, graphs and problem files, by name.
std::vector<std::string> files_among(const std::vector<std::string>& given) {
  std::vector<std::string> files;
  for (const std::string& name : given) {
    if (!std::filesystem::is_directory(name)) {
      files.push_back(name);
      continue;
    }
    const auto before = std::ssize(files);
    std::error_code error;
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(name, error))
      if (const Format* format = format_of(path);
          (format != nullptr && format->read != nullptr) || path.extension() == ".toml")
        files.push_back(path);
    if (std::ssize(files) == before)
      Place{name}.fail(error ? error.message() : "the folder holds no problem file and no network");
    std::sort(files.begin() + before, files.end());
  }
  return files;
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

void print_rows(const Dataset& data, const std::vector<MeasuredNetwork>& networks, bool as_json) {
  TableOf<MeasuredNetwork> table(networks);
  table.join(numbered_rows(data));
  if (as_json) {
    List rows;
    for (const MeasuredNetwork& network : networks)
      rows.emplace_back(network_record(network) + table.record(rows.size()));
    return print_json(Record{{"rows", rows}});
  }
  table.add("", "Encoding", [](const MeasuredNetwork& network) {
    return network.width ? show_encodings(network.compiled.pieces) : "past the limit";
  });
  print_text(to_text(table.join(
      widths_table(networks).only({"variables", "Treewidth", "table_entries", "junction_tree_cells"}))));
}

class WidthRun {
 public:
  explicit WidthRun(Invocation& call) : call_(call) {
    call.add_outputs(
        outputs_,
        "Also write a .csv, .md or .tex table. For several networks, .svg is a plot. For one, write its "
        ".gr, .td, .order, .dot or .svg");
    declare(call, drawing_);
    call.add("observe", "FILE", evidence_file_, "For a network: its evidence, in place of NETWORK.evid")
        .is_input = true;
    declare(call, search_);
    declare(call, network_);
  }

  void run() {
    ProblemInput input(
        call_, "A problem file, a data set with --model, a network file, a PACE .gr graph, or a folder");
    std::vector<std::string> given(1);
    call_.section = "";
    call_.add("MORE", "MORE", given, "More of those").is_list = true;
    call_.parse();
    given[0] = input.path;
    const std::vector<std::string> paths = files_among(given);
    is_lone_ = paths == std::vector{input.path} && !input.is_population();
    std::ranges::copy(paths, std::back_inserter(call_.inputs));
    OutputFiles files(call_.inputs);
    for (const auto& path : outputs_) {
      if (!is_table(path) && (!is_lone_ || required_format(path).write_network != nullptr))
        throw InputError(fmt::format(
            "width cannot write {}{}", path.string(),
            is_lone_ ? "; export does" : " for several networks; it writes .csv, .md, .tex and .svg"));
      files.require_writable(path);
    }

    const Budget budget(call_.resources, static_cast<double>(paths.size()));
    for (const std::string& path : paths) {
      input.path = path;
      if (format_of(path) != nullptr) {
        measure_file(input, budget.share(1), files);
      } else if (!evidence_file_.empty()) {
        throw InputError("--observe goes with a network file; a problem has --evidence");
      } else if (input.is_population()) {
        measure_rows(input, budget.share(1), paths.size() == 1);
      } else {
        measure_problem(input, budget.share(1), files);
      }
    }
    for (const auto& path : outputs_)
      if (is_table(path)) files.write(path, [&](std::ostream& out) { write_table(out, extension_of(path)); });
    files.commit();
    if (std::ranges::any_of(outputs_, is_standard_output)) leave_standard_output();
    if (report_) return report_(call_.json);
    call_.json ? print_json(Record{{"rows", widths_table(entries_)}})
               : print_text(to_text(summary_table(entries_)));
  }

 private:
  bool is_table(const std::filesystem::path& path) const {
    const std::string extension = extension_of(path);
    return extension == ".csv" || extension == ".md" || extension == ".tex" || is_standard_output(path) ||
           (extension == ".svg" && !is_lone_);
  }

  void write_table(std::ostream& out, const std::string& extension) const {
    if (extension == ".md") return write_markdown(out, summary_table(entries_));
    if (extension == ".tex") return write_latex(out, summary_table(entries_));
    if (extension == ".svg") return write_widths_plot(out, entries_);
    write_csv(out, widths_table(entries_));
  }

  void write_structure(OutputFiles& files, const Network& network, const WidthReport& width,
                       const Problem* problem) const {
    for (const auto& path : outputs_)
      if (!is_table(path)) stage_structure(files, path, network, width, problem, drawing_);
  }

  // A table needs only the figures, and there may be thousands of networks.
  void add_entry(const std::string& file, std::span<const MeasuredNetwork> networks) {
    entries_.push_back({file, {}});
    for (const MeasuredNetwork& network : networks)
      entries_.back().networks.push_back(
          {network.encoding, {}, network.width, network.refusal, network.is_open});
  }

  void measure_file(const ProblemInput& input, const Resources& resources, OutputFiles& files) {
    if (is_lone_) input.require_as_it_stands(network_);
    const LoadedNetwork loaded = load_network(input.path, evidence_file_, resources);
    const WidthReport width = measure_width(loaded, search_, resources);
    entries_.push_back(
        {input.path, {{loaded.manifest ? loaded.manifest->encoding : std::nullopt, {}, width}}});
    if (!is_lone_) return;
    write_structure(files, loaded.network, width, nullptr);
    const bool has_tables = format_of(input.path)->write_network != nullptr;
    if (has_tables) note_evidence(loaded);
    report_ = [=, &entry = entries_[0]](bool json) {
      json ? print_json(to_record(width)) : print_widths(entry.networks, has_tables, entry.file);
    };
  }

  CompileOptions options_for(const ItemNames& names) const {
    CompileOptions options = network_.over(names);
    options.names_states = false;  // No report or drawing shows them.
    return options;
  }

  void measure_problem(const ProblemInput& input, const Resources& resources, OutputFiles& files) {
    const Problem problem = input.load();
    CompileOptions options = options_for(problem.names());
    // In a suite, x.uai is made from x.toml. A table lists the two once, with the same figures for either.
    const auto twin = std::filesystem::path(input.path).replace_extension(".uai");
    if (!is_lone_ && exists(manifest_path(twin)))
      if (const Manifest made = read_manifest(manifest_path(twin)); made.problem == format_problem(problem)) {
        if (std::ranges::count(call_.inputs, twin) > 0 && !network_.shapes_the_network()) return;
        take_queries(made, options);
      }
    auto compared = compare_encodings(problem, options, search_, resources);
    add_entry(input.path, compared);
    if (!is_lone_) return;
    if (compared.front().refusal) throw LimitError(*compared.front().refusal);
    write_structure(files, compared.front().compiled.network, *compared.front().width, &problem);
    report_ = [networks = std::move(compared), names = problem.names()](bool json) {
      const Compiled& sweep =
          std::ranges::find(networks, Encoding::insertion, &MeasuredNetwork::encoding)->compiled;
      if (json) return print_json(problem_record(networks, sweep, names));
      print_widths(networks, true);
      print_causes(networks, sweep, names);
    };
  }

  void measure_rows(const ProblemInput& input, const Resources& resources, bool is_only_input) {
    Population population = input.load_population();
    const auto& [model, data] = population;
    auto compared = compare_rows(model, data, options_for(model.names()), search_, resources);
    for (std::size_t r = 0; r < compared.size(); ++r)
      add_entry(Place{data.source, data.rows[r].line}.text(), {&compared[r], 1});
    if (is_only_input) report_ = std::bind_front(print_rows, std::move(population.data), std::move(compared));
  }

  Invocation& call_;
  NetworkRequest network_;
  std::vector<std::filesystem::path> outputs_;
  std::string evidence_file_;
  Drawing drawing_ = Drawing::network;
  WidthOptions search_;

  bool is_lone_ = false;  // One problem or one file has a report of its own.
  std::vector<WidthEntry> entries_;
  std::function<void(bool json)> report_;
};

}  // namespace

const Command width_command{
    "width", "Report treewidth and what the network costs to solve",
    "For a problem it compares the encodings, and fills no table. For several files, a folder or a data set "
    "it prints a table. Treewidth refers to the moral graph without observed or one-valued variables. Where "
    "it is shown as a range, a larger --effort may prove it.",
    R"(mallownet width --items 30 --phi 0.8 --evidence "15>4, 2>24, 22>30, 26>14"
mallownet width --items 5 --phi 0.5 --evidence "1>4, 3>2" -o example.gr example.td
mallownet width example.gr
mallownet width . -o widths.csv widths.tex widths.svg)",
    [](Invocation& call) { WidthRun(call).run(); }};

}  // namespace mallownet::cli
