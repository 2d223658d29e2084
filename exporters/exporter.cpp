#include "exporters/exporter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "estimate/sampling.hpp"
#include "exporters/binding.hpp"
#include "exporters/formats/named_network.hpp"
#include "mallownet/compare.hpp"
#include "mallownet/drawings.hpp"
#include "mallownet/error.hpp"
#include "mallownet/manifest.hpp"
#include "mallownet/problem_file.hpp"
#include "network/arcs.hpp"
#include "network/elimination.hpp"
#include "network/tables.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

using Paths = std::vector<std::filesystem::path>;

bool holds_tables(const std::filesystem::path& path) {
  return required_format(path).write_network != nullptr;
}

// It looks at every output, so that an unknown extension is refused at once.
bool any_holds_tables(const Paths& outputs) { return std::ranges::count_if(outputs, holds_tables) > 0; }

// A user who sees the variables' names may well leave a comparison out. So unless the options say otherwise,
// that user gets an open network, if an engine can afford it and its entries are within range.
Compiled compile_for_readers(const Problem& problem, const CompileOptions& options, bool shows_names,
                             const Resources& resources) {
  constexpr double affordable = 1e7;  // Entries and cells that pyAgrum gets through in a fifth of a second.
  if (shows_names && !options.kind &&
      (options.encoding == Encoding::automatic || options.encoding == Encoding::insertion)) {
    try {
      CompileOptions open = options;
      open.kind = NetworkKind::open;
      open.max_open_cost = affordable;
      Compiled compiled = compile(problem, open, resources);
      require_size(table_entries(compiled.network), options);
      require_no_harmful_underflow(problem, compiled);
      return compiled;
    } catch (const LimitError&) {  // The sealed network is smaller, and its entries are larger.
    }
  }
  return compile(problem, options, resources);
}

Compiled compile_for_outputs(const Problem& problem, const CompileOptions& options, const Paths& outputs,
                             const Resources& resources) {
  const bool shows_names =
      std::ranges::any_of(outputs, [](const auto& path) { return required_format(path).shows_names; });
  return for_outside_solvers(compile_for_readers(problem, options, shows_names, resources));
}

// Where only tables are written, the search for a good order gets a small share of the time that they take.
WidthReport quick_width(const Compiled& compiled, const Paths& outputs) {
  WidthOptions options{.known_order = compiled.sweep_order};
  if (std::ranges::all_of(outputs, holds_tables))
    options.effort = std::min(
        options.seconds(), costs::width_in_export + costs::width_per_entry * table_entries(compiled.network));
  return measure_width(compiled.network, options);
}

Paths paths_of_row(Paths outputs, std::size_t row, std::size_t rows) {
  for (auto& path : outputs)
    path.replace_filename(fmt::format("{}-{:0{}}{}", path.stem().string(), row + 1,
                                      fmt::formatted_size("{}", rows), path.extension().string()));
  return outputs;
}

// Writes each output, and adds the files to the summary. Only a network with its `problem` can be rescaled.
ExportSummary stage_outputs(OutputFiles& files, LoadedNetwork plain, const Problem* problem,
                            ExportSummary summary, const Paths& outputs, const ExportOptions& options,
                            const Resources& resources) {
  const Budget budget(resources, outputs.size());
  std::optional<LoadedNetwork> rescaled;
  for (const auto& path : outputs) {
    if (!holds_tables(path)) {
      summary.files.push_back(
          stage_structure(files, path, plain.network, summary.width, problem, options.drawing));
      continue;
    }
    const bool is_rescaled = options.rescale && required_format(path).takes_scaled_rows;
    if (is_rescaled && !rescaled) {
      rescaled = plain;
      summary.log_scale = rescaled->manifest->log_scale +=
          rescale(rescaled->network, problem->model.clusters().size() > 1,
                  [&] { return rough_log_probability(*problem, 1, resources) - plain.log_scale(); });
    }
    LoadedNetwork& source = is_rescaled ? *rescaled : plain;
    LoadedNetwork content = &path == &outputs.back() ? std::move(source) : source;
    content.network.bayesian = !options.markov && !is_rescaled;  // This picks the header of a UAI file.
    append(summary.files, stage_network(files, path, std::move(content), budget.share(1)));
  }
  return summary;
}

}  // namespace

// toulbar2 stores 0 as a finite cost that it derives from the largest others. Unless some entry is as small
// as this one, its sums come out wrong. It also drops an observation of variable 0, which no network has.
Compiled for_outside_solvers(Compiled compiled) {
  Network& network = compiled.network;
  assert(network.observations.empty() || network.observations.front().variable > 0);
  const int guard = static_cast<int>(network.variables.size());
  network.variables.push_back(
      {std::string(guard_name), 2, {"tiny", "rest"}, "nothing, but its tiny entry keeps toulbar2 exact"});
  network.factors.push_back({{guard}, [](std::span<double> table) { table[0] = 1e-300, table[1] = 1; }});
  compiled.sweep_order.push_back(guard);
  return compiled;
}

double rough_log_probability(const Problem& problem, double seconds, const Resources& resources) {
  return unchecked_log_probability(problem.model, problem.evidence, seconds,
                                   {.memory_bytes = resources.memory_bytes});
}

std::vector<std::vector<double>> answer_queries(const Problem& problem, std::span<const Query> queries,
                                                const Network& network, const Resources& resources) {
  const auto answer = [&](const Query& query) -> std::vector<double> {
    if (query.is_membership()) return memberships(problem.model, problem.evidence, resources).clusters;
    const auto [variable, item, rival, top] = query;
    const Marginals found = marginals(problem.model, problem.evidence, marginal_query(query), resources);
    if (rival >= 0)
      return {found.pairwise[item > rival][item < rival], found.pairwise[item < rival][item > rival]};
    const std::span ranks = found.rank[0];
    if (top > 0) return {sum_of(ranks.first(top)), sum_of(ranks.subspan(top))};
    return {ranks.begin(), ranks.end()};
  };
  std::vector<std::vector<double>> answers;
  for (const Query& query : queries)
    answers.emplace_back(answer(query)).resize(network.variables[query.variable].size);
  return answers;
}

void require_size(double entries, const CompileOptions& options, std::string_view tables) {
  if (entries > options.max_entries)
    throw LimitError(
        fmt::format("{} would have {} entries, which take {} or more as text; the limit is {}", tables,
                    show_count(entries), show_bytes(2 * entries), show_count(options.max_entries)),
        Setting::max_entries, entries, options.max_entries);
}

LoadedNetwork network_file(const Problem& problem, Compiled compiled, const CompileOptions& options,
                           const Resources& resources, bool may_be_scaled) {
  Network& network = compiled.network;
  require_size(table_entries(network), options);
  resources.require({.memory_bytes = sizeof(double) * largest_table(network)}, "the largest table");
  // A network is open without being asked for only once compile_for_readers has checked its entries.
  const bool is_checked = compiled.kind == NetworkKind::open && !options.kind;
  const double log_scale =
      is_checked ? 0 : require_no_harmful_underflow(problem, compiled, may_be_scaled ? &network : nullptr);
  return {std::move(network), Manifest{problem.names().all(),
                                       format_problem(problem),
                                       {},
                                       compiled.queries,
                                       std::move(compiled.placements),
                                       log_scale,
                                       compiled.encoding,
                                       {},
                                       compiled.kind,
                                       compiled.comparisons}};
}

LoadedNetwork network_of(const Problem& problem, const CompileOptions& options, const Resources& resources) {
  LoadedNetwork file =
      network_file(problem, compile_for_readers(problem, options, true, resources), options, resources);
  file.manifest->outline = {true, file.network.variables, {}, file.network.observations};
  return file;
}

std::vector<WrittenFile> stage_network(OutputFiles& files, const std::filesystem::path& path,
                                       LoadedNetwork content, const Resources& resources) {
  Network& network = content.network;
  const bool has_manifest = content.manifest.has_value();
  Manifest manifest = std::move(content.manifest).value_or(Manifest());
  manifest.digest = 0;  // A writer fills each table once, so the digest is added up as it goes.
  for (Factor& factor : network.factors)
    factor.fill = [&manifest, &scope = factor.scope, fill = std::move(factor.fill)](std::span<double> table) {
      fill(table);
      *manifest.digest += digest_of(scope, table);
    };

  const auto write_tables = required_format(path).write_network;
  std::vector<WrittenFile> written;
  const auto write = [&](const std::filesystem::path& target,
                         const std::function<void(std::ostream&)>& writer) {
    written.push_back({target, files.write(target, writer), manifest.log_scale});
  };
  write(path, [&](std::ostream& out) { write_tables(out, network, resources); });
  write(evidence_path(path), [&](std::ostream& out) { write_observations(out, network); });
  manifest.outline = {true, network.variables, {}, network.observations};
  if (has_manifest) write(manifest_path(path), [&](std::ostream& out) { write_manifest(out, manifest); });
  if (write_tables == write_net)
    write(path.string() + ".inst", [&](std::ostream& out) { write_instantiation(out, network); });
  if (write_tables != write_uai) return written;
  write(order_path(path), [&](std::ostream& out) {
    const std::vector<int> order = toulbar2_order(network);
    write_elimination_order(out, network, order.empty() ? order_of_last_use(network) : order);
  });
  // The query file of an earlier export would name other variables.
  if (!manifest.queries.empty() || exists(query_path(path)))
    write(query_path(path),
          [&](std::ostream& out) { out << format_query(transformed(manifest.queries, &Query::variable)); });
  return written;
}

ExportSummary stage_export(OutputFiles& files, const Problem& problem, Compiled compiled, WidthReport width,
                           const Paths& outputs, const ExportOptions& options, const Resources& resources) {
  for (const auto& path : outputs) files.require_writable(path);
  const auto networks = std::ranges::count_if(outputs, holds_tables);
  const auto rescaled = std::ranges::count_if(
      outputs, [&](const auto& path) { return options.rescale && required_format(path).takes_scaled_rows; });
  if (options.rescale && networks > 0 && rescaled == 0)
    throw InputError(
        "only UAI and XMLBIF files can be rescaled, since the readers of the others need rows that sum to 1");
  ExportSummary summary{{}, compiled.pieces, std::move(width), compiled.kind};
  return stage_outputs(files,
                       networks == 0 ? LoadedNetwork{compiled.network}
                                     : network_file(problem, std::move(compiled), options.compile, resources,
                                                    rescaled == networks),
                       &problem, std::move(summary), outputs, options, resources);
}

ExportSummary export_problem(const Problem& problem, const Paths& outputs, const ExportOptions& options,
                             const Resources& resources) {
  const bool limited = any_holds_tables(outputs);
  const Budget budget(resources);
  Compiled compiled = compile_for_outputs(problem, options.compile, outputs, budget.share(0));
  if (limited)
    require_size(table_entries(compiled.network), options.compile);  // The width can be slow to find.
  const WidthReport width = quick_width(compiled, outputs);
  OutputFiles files(options.inputs);
  ExportSummary summary =
      stage_export(files, problem, std::move(compiled), width, outputs, options, budget.share(1));
  files.commit();
  return summary;
}

std::vector<ExportSummary> export_rows(const Model& model, const Dataset& given, const Paths& outputs,
                                       const ExportOptions& options, const Resources& resources) {
  const auto kept = matched(given, model.names());
  const Dataset& data = *kept;
  const std::size_t rows = data.rows.size();
  const Budget budget(resources, static_cast<double>(rows));
  Problem problem{model};
  std::vector<ExportSummary> summaries(rows);
  // Each row is compiled twice, to be measured and to be written, so that only one network is ever held.
  // The second time it is known whether the network can be open.
  std::vector kinds(rows, options.compile.kind);
  CompileOptions own = options.compile;
  const auto for_each_row = [&](const auto& visit) {
    for (std::size_t r = 0; r < rows; ++r) {
      if (!summaries[r].skipped.empty()) continue;
      problem.evidence = data.rows[r].order;
      own.kind = kinds[r];
      try {
        visit(r, compile_for_outputs(problem, own, outputs, budget.share(0)));
      } catch (const LimitError& error) {
        summaries[r].skipped = error.what();
        if (options.skip_large && error.remedy != Setting::none) continue;  // A full disk has no remedy.
        throw LimitError(fmt::format("{}:{}: {}", data.source, data.rows[r].line, error.what()), error.remedy,
                         error.needed, error.allowed);
      }
    }
  };
  if (any_holds_tables(outputs)) {
    std::vector<std::pair<double, std::size_t>> sizes;  // The entries of each row.
    double entries = 0;
    for_each_row([&](std::size_t r, const Compiled& compiled) {
      kinds[r] = compiled.kind;
      entries += sizes.emplace_back(table_entries(compiled.network), r).first;
      if (!options.skip_large) require_size(entries, options.compile, "the tables up to this row");
    });
    std::ranges::sort(sizes);
    entries = 0;
    for (const auto& [size, r] : sizes)
      if ((entries += size) > options.compile.max_entries)
        summaries[r].skipped = fmt::format("its {} table entries would take the total past the limit of {}",
                                           show_count(size), show_count(options.compile.max_entries));
  }

  OutputFiles files(options.inputs);
  for_each_row([&](std::size_t r, const Compiled& compiled) {
    summaries[r] = stage_export(files, problem, compiled, quick_width(compiled, outputs),
                                paths_of_row(outputs, r, rows), options, budget.share(1));
  });
  files.commit();
  return summaries;
}

ExportSummary export_network(const LoadedNetwork& loaded, const Paths& outputs, const ExportOptions& options,
                             const Resources& resources) {
  if (options.rescale) throw InputError("a network file is converted as it stands, so it cannot be rescaled");
  if (any_holds_tables(outputs)) require_size(table_entries(loaded.network), options.compile);
  for (const auto& path : outputs) {
    // Only UAI under the MARKOV header holds any product of tables.
    const Format& format = required_format(path);
    if (!holds_tables(path) || (format.write_network == write_uai && options.markov)) continue;
    require_a_table_for_each_variable(loaded.network, format.name);
    require_acyclic(loaded.network, path.string());
    if (format.takes_scaled_rows) continue;
    if (const std::string row = row_sums(loaded.network, printed_row_rounding, false, resources).fault;
        !row.empty())
      Place{path.string()}.fail(row + ", and this format needs rows that sum to 1");
  }
  OutputFiles files(options.inputs);
  ExportSummary summary = stage_outputs(files, loaded, nullptr,
                                        {{},
                                         {},
                                         measure_width(loaded),
                                         loaded.manifest ? loaded.manifest->kind : std::nullopt,
                                         loaded.log_scale()},
                                        outputs, options, resources);
  files.commit();
  return summary;
}

WrittenFile stage_structure(OutputFiles& files, const std::filesystem::path& path, const Network& network,
                            const WidthReport& width, const Problem* problem, Drawing drawing) {
  const auto draw = [&](std::ostream& out) {
    if (drawing == Drawing::network || drawing == Drawing::meanings)
      return write_network_dot(out, network, drawing == Drawing::meanings);
    if (drawing == Drawing::junction_tree)
      return write_junction_tree_dot(out, network, decompose(network, width.cheapest_order));
    if (problem == nullptr)
      throw InputError("a drawing of the evidence needs a problem, not a network or a graph");
    write_hasse_diagram(out, *problem);
  };
  const auto write = required_format(path).write_structure;
  if (write == nullptr)
    Place{path.string()}.fail("this format holds tables, which only an export of a problem writes");
  return {path, files.write(path, [&](std::ostream& out) { write(out, {network, width, draw}); })};
}

}  // namespace mallownet
