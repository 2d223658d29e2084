#include "exporters/exporter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "exporters/rescale.hpp"
#include "exporters/structure_files.hpp"
#include "mallownet/error.hpp"
#include "mallownet/estimate.hpp"
#include "mallownet/manifest.hpp"
#include "mallownet/problem_file.hpp"
#include "network/tables.hpp"
#include "support/units.hpp"

namespace mallownet {
namespace {

using Paths = std::vector<std::filesystem::path>;

bool any_holds_tables(const Paths& outputs) {
  return std::ranges::count_if(outputs, holds_tables, output_format) > 0;
}

/// A scale needs only the order of magnitude, and the manifest records it exactly.
double rough_log_probability(const Problem& problem, const Resources& resources) {
  const Resources quiet{resources.memory_bytes};
  const Cost cost = probability_cost(problem.model, problem.evidence, quiet);
  if (cost.seconds < 1 && cost.memory_bytes <= quiet.memory_bytes)
    return log_probability(problem.model, problem.evidence, quiet);
  return estimate_log_probability(problem.model, problem.evidence, {.effort = 0.3}, quiet).log_probability;
}

/// Restarts may take a small share of the time that the tables will.
WidthReport quick_width(const Compiled& compiled, const Paths& outputs) {
  const bool keeps_an_order = std::ranges::any_of(outputs, [](const auto& path) {
    return format_of(path) == Format::pace_decomposition || format_of(path) == Format::elimination_order;
  });
  WidthOptions options{.known_order = compiled.sweep_order};
  if (!keeps_an_order)
    options.effort = std::min(options.effort, 5e-4 + 5e-10 * table_entries(compiled.network));
  return measure_width(compiled.network, options);
}

Paths paths_of_row(Paths outputs, std::size_t row, std::size_t rows) {
  for (auto& path : outputs)
    path.replace_filename(fmt::format("{}-{:0{}}{}", path.stem().string(), row + 1,
                                      fmt::formatted_size("{}", rows), path.extension().string()));
  return outputs;
}

}  // namespace

void require_size(double entries, const CompileOptions& options) {
  if (entries > options.max_entries)
    throw LimitError(
        fmt::format("the tables would have {} entries, which take {} or more as text; the limit is "
                    "{}, and --max-entries raises it",
                    show_count(entries), show_bytes(2 * entries), show_count(options.max_entries)));
}

NetworkFile network_file(const Problem& problem, const Compiled& compiled, const Resources& resources) {
  if (const double bytes = sizeof(double) * largest_table(compiled.network); bytes > resources.memory_bytes)
    throw LimitError(fmt::format("the largest table needs {} of memory; --memory allows {}",
                                 show_bytes(bytes), show_bytes(resources.memory_bytes)));
  require_no_harmful_underflow(problem, compiled);
  return {compiled.network,
          {problem.names, format_problem(problem), {}, compiled.queries, compiled.placements}};
}

std::vector<WrittenFile> stage_network(OutputFiles& files, const std::filesystem::path& path,
                                       const NetworkFile& content, const Resources& resources) {
  const Network& network = content.network;
  Manifest manifest = content.manifest;
  manifest.outline = {true, network.variables, {}, network.observations};
  const auto write_tables = format_of(path) == Format::uai ? write_uai : write_xmlbif;
  const auto write = [&](const std::filesystem::path& target,
                         const std::function<void(std::ostream&)>& writer) {
    return WrittenFile{target, files.write(target, writer)};
  };
  return {write(path, [&](std::ostream& out) { write_tables(out, network, resources); }),
          write(evidence_path(path), [&](std::ostream& out) { write_observations(out, network); }),
          write(manifest_path(path), [&](std::ostream& out) { write_manifest(out, manifest); })};
}

ExportSummary stage_export(OutputFiles& files, const Problem& problem, const Compiled& compiled,
                           const Paths& outputs, const ExportOptions& options, const Resources& resources) {
  for (const auto& path : outputs) files.require_writable(path);
  ExportSummary summary{{}, compiled.blocks, quick_width(compiled, outputs)};
  NetworkFile content;
  if (any_holds_tables(outputs)) {
    content = network_file(problem, compiled, resources);
    if (options.markov) content.network.bayesian = false;
    if (options.rescale)
      summary.log_scale = rescale(content.network, [&] { return rough_log_probability(problem, resources); });
    content.manifest.log_scale = summary.log_scale;
  }
  for (const auto& path : outputs) {
    const Format format = output_format(path);
    if (holds_tables(format)) {
      std::ranges::move(stage_network(files, path, content, resources), std::back_inserter(summary.files));
    } else {
      const NetworkStructure structure{compiled.network, summary.width, &problem};
      summary.files.push_back({path, files.write(path, [&](std::ostream& out) {
                                 write_structure(out, format, options.drawing, structure);
                               })});
    }
  }
  return summary;
}

ExportSummary export_problem(const Problem& problem, const Paths& outputs, const ExportOptions& options,
                             const Resources& resources) {
  const bool limited = any_holds_tables(outputs);
  const Compiled compiled = compile(problem, options.compile);
  if (limited) require_size(table_entries(compiled.network), options.compile);
  OutputFiles files(options.inputs);
  ExportSummary summary = stage_export(files, problem, compiled, outputs, options, resources);
  files.commit();
  return summary;
}

std::vector<ExportSummary> export_rows(const Problem& model, const Dataset& data, const Paths& outputs,
                                       const ExportOptions& options, const Resources& resources) {
  const std::size_t rows = data.rows.size();
  Problem problem = model;
  // Each row is compiled twice, to be measured and to be written, so that only one network is ever held.
  const auto for_each_row = [&](const std::function<void(std::size_t, const Compiled&)>& visit) {
    for (std::size_t r = 0; r < rows; ++r) {
      problem.evidence = data.rows[r].order;
      try {
        visit(r, compile(problem, options.compile));
      } catch (const LimitError& error) {
        throw LimitError(fmt::format("{}:{}: {}", data.source, data.rows[r].line, error.what()));
      }
    }
  };
  if (any_holds_tables(outputs)) {
    double entries = 0;
    for_each_row([&](std::size_t, const Compiled& compiled) { entries += table_entries(compiled.network); });
    require_size(entries, options.compile);
  }

  OutputFiles files(options.inputs);
  std::vector<ExportSummary> summaries;
  for_each_row([&](std::size_t r, const Compiled& compiled) {
    summaries.push_back(stage_export(files, problem, compiled, paths_of_row(outputs, r, rows), options,
                                     {resources.memory_bytes, resources.seconds}));
    if (resources.progress) resources.progress(static_cast<double>(r + 1) / static_cast<double>(rows));
  });
  files.commit();
  return summaries;
}

}  // namespace mallownet
