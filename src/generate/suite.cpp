#include "mallownet/suite.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <set>

#include "exporters/exporter.hpp"
#include "mallownet/error.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/problem_file.hpp"
#include "network/tables.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

namespace fs = std::filesystem;

constexpr int max_problems = 100'000;
constexpr std::string_view index_header =
    "name,family,items,size,phi,variables,treewidth_lower,treewidth_upper,table_entries,junction_tree_cells,"
    "file_bytes,log10_probability";

Problem draw(const SuiteOptions& options, int index) {
  return generate_problem(options.family, options.items, options.size, options.seed, index);
}

SuiteEntry stage_entry(OutputFiles& files, const fs::path& folder, const SuiteOptions& options, int index,
                       const Budget& budget) {
  const std::string name =
      fmt::format("{}-{}-{}-s{}-{:03}", options.family, options.items, options.size, options.seed, index + 1);
  const Problem problem = draw(options, index);
  files.write(folder / (name + ".toml"), format_problem(problem));
  ExportSummary network =
      stage_export(files, problem, for_outside_solvers(compile(problem, options.networks.compile)),
                   {folder / (name + ".uai")}, options.networks, budget.share(0.5));
  const auto answer = try_log_probability(problem.model, problem.evidence,
                                          budget.share(0.5, {options.answer_seconds, HUGE_VAL}));
  if (answer)
    files.write(folder / (name + ".uai.PR"), [&](std::ostream& out) {
      write_result(out, {Task::probability, {.log_probability = *answer - network.log_scale}});
    });
  return {name, std::exp(-problem.model.node(0).theta), std::move(network.width), network.files.front().bytes,
          answer};
}

// The header and the rows of other runs, so that several families can share a folder.
std::string earlier_index(const fs::path& path, const std::vector<SuiteEntry>& entries) {
  std::string kept = fmt::format("{}\n", index_header);
  if (!fs::exists(path)) return kept;
  const std::string text = read_file(path);
  std::string_view rest = text;
  if (trimmed(take_line(rest)) != index_header)
    throw InputError(
        fmt::format("{} is not a suite's index; move it, or choose another folder", path.string()));
  std::set<std::string_view> names;
  for (const SuiteEntry& entry : entries) names.insert(entry.name);
  while (!rest.empty())
    if (const auto line = trimmed(take_line(rest));
        !line.empty() && !names.contains(line.substr(0, line.find(','))))
      kept.append(line).push_back('\n');
  return kept;
}

std::string index_row(const SuiteEntry& entry, const SuiteOptions& options) {
  const WidthReport& width = entry.width;
  return fmt::format(
      "{},{},{},{},{:g},{},{},{},{},{},{},{}\n", entry.name, options.family, options.items, options.size,
      entry.phi, width.variables, width.treewidth_lower, width.treewidth_upper, width.table_entries,
      width.junction_tree_cells, entry.file_bytes,
      entry.log_probability ? fmt::format("{}", *entry.log_probability / std::numbers::ln10) : "");
}

}  // namespace

std::vector<SuiteEntry> write_suite(const fs::path& folder, const SuiteOptions& options,
                                    const Resources& resources) {
  if (options.count < 1) throw InputError("a suite needs 1 problem or more");
  if (options.count > max_problems)
    throw LimitError(fmt::format("a suite can have at most {} problems", max_problems));
  const Budget budget({resources.memory_bytes, HUGE_VAL, resources.progress}, options.count);
  double table_total = 0;
  for (int i = 0; i < options.count; ++i) {
    table_total +=
        table_entries(compile(draw(options, i), options.networks.compile, budget.share(0)).network);
    require_size(table_total, options.networks.compile);
  }

  OutputFiles files;
  files.create_folder(folder);
  std::vector<SuiteEntry> entries;
  entries.reserve(options.count);
  for (int i = 0; i < options.count; ++i) entries.push_back(stage_entry(files, folder, options, i, budget));
  std::string index = earlier_index(folder / "index.csv", entries);
  for (const SuiteEntry& entry : entries) index += index_row(entry, options);
  files.write(folder / "index.csv", index);
  files.commit();
  return entries;
}

}  // namespace mallownet
