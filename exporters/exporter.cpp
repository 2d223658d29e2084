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

bool any_holds_tables(const Paths& outputs) {
  return std::ranges::count_if(outputs,
                               [](const auto& path) { return required_format(path).write_network; }) > 0;
}

// Whoever sees names may well leave a comparison out, so they get an open network if an engine can afford it.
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

/// Restarts may take a small share of the time that the tables will.
WidthReport quick_width(const Compiled& compiled, const Paths& outputs) {
  WidthOptions options{.known_order = compiled.sweep_order};
  if (std::ranges::all_of(outputs, [](const auto& path) { return required_format(path).write_network; }))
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
                                                const Resources& resources) {
  std::vector<std::vector<double>> answers;
  for (const Query& query : queries) {
    const auto [variable, item, rival, top] = query;
    if (query.is_membership()) {
      answers.push_back(memberships(problem.model, problem.evidence, resources).clusters);
      continue;
    }
    const Marginals found = marginals(problem.model, problem.evidence, marginal_query(query), resources);
    if (rival >= 0) {
      answers.push_back(
          {found.pairwise[item > rival][item < rival], found.pairwise[item < rival][item > rival]});
    } else if (const std::span ranks = found.rank[0]; top > 0) {
      answers.push_back({sum_of(ranks.first(top)), sum_of(ranks.subspan(top))});
    } else {
      answers.emplace_back(ranks.begin(), ranks.end());
    }
  }
  return answers;
}

void require_size(double entries, const CompileOptions& options, std::string_view tables) {
  if (entries > options.max_entries)
    throw LimitError(
        fmt::format("{} would have {} entries, which take {} or more as text; the limit is {}", tables,
                    show_count(entries), show_bytes(2 * entries), show_count(options.max_entries)),
        Setting::max_entries, entries, options.max_entries);
}

NetworkFile network_file(const Problem& problem, const Compiled& compiled, const Resources& resources,
                         bool may_be_scaled) {
  resources.require({.memory_bytes = sizeof(double) * largest_table(compiled.network)}, "the largest table");
  NetworkFile file{compiled.network,
                   {problem.names().all(),
                    format_problem(problem),
                    {},
                    compiled.queries,
                    compiled.placements,
                    0,
                    compiled.encoding,
                    {},
                    compiled.kind,
                    compiled.comparisons}};
  require_no_harmful_underflow(problem, compiled, may_be_scaled ? &file : nullptr);
  return file;
}

LoadedNetwork network_of(const Problem& problem, const CompileOptions& options, const Resources& resources) {
  const Compiled compiled = compile_for_readers(problem, options, true, resources);
  require_size(table_entries(compiled.network), options);
  auto [network, manifest] = network_file(problem, compiled, resources);
  manifest.outline = {true, network.variables, {}, network.observations};
  return {std::move(network), std::move(manifest)};
}

std::vector<WrittenFile> stage_network(OutputFiles& files, const std::filesystem::path& path,
                                       NetworkFile content, const Resources& resources, bool with_manifest) {
  Network& network = content.network;
  Manifest& manifest = content.manifest;
  manifest.digest = 0;  // A writer fills each table once, and that adds it up.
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
  if (with_manifest) write(manifest_path(path), [&](std::ostream& out) { write_manifest(out, manifest); });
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

ExportSummary stage_export(OutputFiles& files, const Problem& problem, const Compiled& compiled,
                           const WidthReport& width, const Paths& outputs, const ExportOptions& options,
                           const Resources& resources) {
  for (const auto& path : outputs) files.require_writable(path);
  ExportSummary summary{{}, compiled.pieces, width, compiled.kind};
  const auto is_rescaled = [&](const std::filesystem::path& path) {
    return options.rescale && required_format(path).takes_scaled_rows;
  };
  if (options.rescale && any_holds_tables(outputs) && std::ranges::none_of(outputs, is_rescaled))
    throw InputError(
        "only UAI and XMLBIF files can be rescaled, since the readers of the others need rows that sum to 1");
  NetworkFile plain;
  NetworkFile rescaled;
  const bool all_are_rescaled = std::ranges::all_of(outputs, [&](const auto& path) {
    return is_rescaled(path) || required_format(path).write_network == nullptr;
  });
  if (any_holds_tables(outputs)) plain = network_file(problem, compiled, resources, all_are_rescaled);
  plain.network.bayesian = !options.markov;
  if (std::ranges::any_of(outputs, is_rescaled)) {
    rescaled = plain;
    summary.log_scale = rescaled.manifest.log_scale +=
        rescale(rescaled.network, problem.model.clusters().size() > 1,
                [&] { return rough_log_probability(problem, 1, resources) - plain.manifest.log_scale; });
  }
  const Budget budget(resources, static_cast<double>(outputs.size()));
  for (const auto& path : outputs) {
    if (required_format(path).write_network != nullptr) {
      NetworkFile& content = is_rescaled(path) ? rescaled : plain;
      const bool is_last = &path == &outputs.back();
      std::ranges::move(
          stage_network(files, path, is_last ? std::exchange(content, {}) : content, budget.share(1)),
          std::back_inserter(summary.files));
    } else {
      summary.files.push_back(
          stage_structure(files, path, compiled.network, summary.width, &problem, options.drawing));
    }
  }
  return summary;
}

ExportSummary export_problem(const Problem& problem, const Paths& outputs, const ExportOptions& options,
                             const Resources& resources) {
  const bool limited = any_holds_tables(outputs);
  const Budget budget(resources);
  const Compiled compiled = compile_for_outputs(problem, options.compile, outputs, budget.share(0));
  if (limited) require_size(table_entries(compiled.network), options.compile);
  OutputFiles files(options.inputs);
  ExportSummary summary = stage_export(files, problem, compiled, quick_width(compiled, outputs), outputs,
                                       options, budget.share(1));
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
  const auto for_each_row = [&](const std::function<void(std::size_t, const Compiled&)>& visit) {
    for (std::size_t r = 0; r < rows; ++r) {
      if (!summaries[r].skipped.empty()) continue;
      problem.evidence = data.rows[r].order;
      try {
        visit(r, compile_for_outputs(problem, options.compile, outputs, budget.share(0)));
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
      entries += sizes.emplace_back(table_entries(compiled.network), r).first;
      if (!options.skip_large) require_size(entries, options.compile, "the tables up to this row");
    });
    std::ranges::sort(sizes);
    entries = 0;
    for (const auto& [own, r] : sizes)
      if ((entries += own) > options.compile.max_entries)
        summaries[r].skipped = fmt::format("its {} table entries would take the total past the limit of {}",
                                           show_count(own), show_count(options.compile.max_entries));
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
  ExportSummary summary{{},
                        {},
                        measure_width(loaded),
                        loaded.manifest ? loaded.manifest->kind : std::nullopt,
                        loaded.log_scale()};
  OutputFiles files(options.inputs);
  for (const auto& path : outputs) {
    const Format& format = required_format(path);
    if (format.write_network == nullptr) {
      summary.files.push_back(
          stage_structure(files, path, loaded.network, summary.width, nullptr, options.drawing));
      continue;
    }
    // Only UAI under the MARKOV header holds any product of tables.
    Network network = loaded.network;
    network.bayesian = format.write_network != write_uai || !options.markov;
    if (network.bayesian) {
      require_a_table_for_each_variable(network, format.name);
      require_acyclic(network, path.string());
    }
    if (!format.takes_scaled_rows)
      if (const std::string row = improper_row(network, resources); !row.empty())
        Place{path.string()}.fail(row + ", and this format needs rows that sum to 1");
    append(summary.files,
           stage_network(files, path, {std::move(network), loaded.manifest.value_or(Manifest())}, resources,
                         loaded.manifest.has_value()));
  }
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
