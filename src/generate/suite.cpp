#include "mallownet/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "exporters/exporter.hpp"
#include "generate/draft.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/problem_file.hpp"
#include "mallownet/problem_keys.hpp"
#include "mallownet/results.hpp"
#include "network/tables.hpp"
#include "support/input_file.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

namespace fs = std::filesystem;

constexpr int max_problems = 100'000;

// Each option that differs from the default adds a suffix, so that several runs can share a folder.
std::string file_name(const Draft& draft, const SuiteOptions& options) {
  std::string name = fmt::format("{}-{}-{}-s{}-{:03}", draft.family, draft.problem.model.size(), draft.size,
                                 options.seed, draft.index + 1);
  if (draft.compile.encoding != Encoding::insertion) name.append("-") += name_of(draft.compile.encoding);
  if (options.phi) name += fmt::format("-phi{}", *options.phi);
  if (options.networks.rescale) name += "-rescaled";
  if (draft.compile.full) name += "-full";
  if (draft.compile.has_queries()) name += "-queries";
  return name;
}

// A model keeps theta, so phi is rounded to hide the error of the logarithm.
double phi_of(const Model& model) {
  return to_number(fmt::format("{:.12g}", std::exp(-model.node(0).theta))).value_or(0);
}

void require_no_other_network(const fs::path& path, const Draft& draft, const Compiled& compiled) {
  if (!fs::exists(path)) return;
  const Manifest earlier = fs::exists(manifest_path(path)) ? read_manifest(manifest_path(path)) : Manifest();
  const auto items = [](const Query& query) { return std::pair(query.item, query.rival); };
  if (earlier.problem != format_problem(draft.problem) ||
      !std::ranges::equal(earlier.queries, compiled.queries, {}, items, items) ||
      !std::ranges::equal(earlier.outline.variables, compiled.network.variables, {}, &Variable::size,
                          &Variable::size))
    Place{path.string()}.fail("another network has this name; move it, or choose another folder");
}

// Writes the answers that are in reach, for the file as it stands. The direct sweep gives those that it can,
// since it reads no network, and the junction tree the others.
void write_answers(OutputFiles& files, const fs::path& network, const Problem& problem,
                   const Compiled& compiled, const Resources& limits, SuiteEntry& entry) {
  const auto store = [&](const fs::path& stem, const Result& result) {
    files.write(answer_path(stem, result.task), [&](std::ostream& out) { write_result(out, result); });
  };
  const auto solved = [&](Task task) -> std::optional<double> {
    if (entry.width.junction_tree_cells * costs::clique_cell > limits.seconds) return std::nullopt;
    const auto solution = unless_refused([&] {
      return solve(compiled.network, task, limits, compiled.sweep_order,
                   transformed(compiled.queries, &Query::variable));
    });
    if (!solution || solution->log_probability == -HUGE_VAL) return std::nullopt;
    store(network, {task, *solution});
    return solution->log_probability;
  };

  const std::optional<double> total = solved(Task::marginals);
  entry.log_probability = try_log_probability(problem.model, problem.evidence, limits);
  if (!entry.log_probability) entry.log_probability = total;
  entry.in_reach = entry.log_probability.has_value();
  if (entry.in_reach) store(network, {Task::probability, {*entry.log_probability - entry.log_scale}});

  if (total) entry.marginals = Answered::all;
  if (!total && !compiled.queries.empty())
    unless_refused([&] {
      store(query_path(network),
            {Task::marginals,
             {.marginals = answer_queries(problem, compiled.queries, compiled.network, limits)}});
      return entry.marginals = Answered::queries;
    });

  if (entry.in_reach && !compiled.placements.empty())
    entry.log_mpe = unless_refused([&] {
      const Mode best = mode(problem.model, problem.evidence, limits);
      store(network, {Task::most_probable, {.assignment = assignment_for(compiled, best.ranking, limits)}});
      return *entry.log_probability + best.log_probability;
    });
  if (!entry.log_mpe) entry.log_mpe = solved(Task::most_probable);
  if (!compiled.queries.empty()) entry.log_mmap = solved(Task::marginal_map);
}

// The index lists the problems of other runs too, so that several families can share a folder.
std::string index_text(const fs::path& path, std::span<const SuiteEntry> entries) {
  std::ostringstream out;
  write_csv(out, suite_table(entries).only(
                     {"name", "family", "items", "size", "phi", "variables", "treewidth_lower",
                      "treewidth_upper", "table_entries", "junction_tree_cells", "file_bytes",
                      "log10_probability", "encoding", "marginals", "log_scale", "log10_mpe", "log10_mmap"}));
  std::string text = out.str();
  if (!fs::exists(path)) return text;
  const std::string header = text.substr(0, text.find('\n'));
  const std::string earlier = read_file(path);
  std::string_view rest = earlier;
  // An earlier release wrote only the first columns.
  const std::string_view found = trimmed(take_line(rest));
  if (!header.starts_with(found) || found.find("log10_probability") == found.npos)
    Place{path.string()}.fail("this is not a suite's index; move it, or choose another folder");
  const std::string blanks(std::ranges::count(header.substr(found.size()), ','), ',');
  std::set<std::string_view> names;
  for (const SuiteEntry& entry : entries) names.insert(entry.name);
  std::string kept;
  while (!rest.empty())
    if (const auto line = trimmed(take_line(rest));
        !line.empty() && !names.contains(line.substr(0, line.find(','))))
      kept.append(line).append(blanks) += '\n';
  return text.insert(header.size() + 1, kept);
}

void require_bytes(double bytes, const SuiteOptions& options) {
  if (bytes > options.max_bytes)
    throw LimitError(fmt::format("the networks would take {} or more; the limit is {}", show_bytes(bytes),
                                 show_bytes(options.max_bytes)),
                     Setting::suite_bytes, bytes, options.max_bytes);
}

void require_valid(const SuiteOptions& options) {
  if (options.count < 1) throw InputError("a suite needs 1 problem or more");
  if (!options.cells && (options.items == 0 || options.size == 0))
    throw InputError("a suite needs a number of items and a size, or else a range of cells");
  if (options.count > max_problems)
    throw LimitError(fmt::format("a suite can have at most {} problems", max_problems));
  if (options.cells && !(options.cells->low >= 1 && options.cells->low < options.cells->high &&
                         options.cells->high < HUGE_VAL))
    throw InputError("a range of cells must rise, from 1 or more");
  const CompileOptions& compile = options.networks.compile;
  if (options.items == 0 && compile.has_queries()) throw InputError("queries need a fixed number of items");
}

// Each is laid out once before any is written, so that a refusal comes at once.
void require_room(const SuiteOptions& options, const Budget& budget) {
  double entries = 0;
  for (int index = 0; index < options.count; ++index) {
    entries += table_entries(
        draft_problem(options, index, options.items, options.size).compiled(budget.share(0)).network);
    require_size(entries, options.networks.compile);
    require_bytes(2 * entries, options);
  }
}

}  // namespace

std::string_view name_of(Answered answered) {
  return answered == Answered::all ? "all" : answered == Answered::queries ? "queries" : "none";
}

std::string family_at(const SuiteOptions& options, std::uint64_t index) {
  return options.family == "all" ? evidence_families()[index % evidence_families().size()] : options.family;
}

Draft draft_problem(const SuiteOptions& options, std::uint64_t index, int items, int size) {
  const std::string family = family_at(options, index);
  Problem problem = generate_problem(family, items, size, options.seed, index);
  if (options.phi)
    problem.model = Dispersion{Scale::phi, {*options.phi}, false, {"the suite"}}.to_model(items).with_noise(
        problem.model.noise());
  return {family, size, index, std::move(problem), options.networks.compile};
}

Cost answer_limit(const SuiteOptions& options, const Resources& resources) {
  return {options.answer_seconds.value_or(options.cells ? 1 : 10), resources.memory_bytes};
}

std::vector<SuiteEntry> write_suite(const fs::path& folder, const SuiteOptions& options,
                                    const Resources& resources) {
  require_valid(options);
  OutputFiles files;
  if (!options.dry_run) {
    files.create_folder(folder);
    index_text(folder / "index.csv", {});
  }
  const Budget budget(resources, options.count * (options.cells ? 2 : 1));
  const std::vector<Draft> graded =
      options.cells ? draft_graded(options, budget.share(options.count)) : std::vector<Draft>();
  if (const auto gaps = std::ranges::count(graded, true, &Draft::shares_step); gaps > 0)
    resources.note(fmt::format("no problem was found for {} of the {} steps, so others have more than one",
                               gaps, options.count));
  if (!options.cells && !options.dry_run) require_room(options, budget);

  std::vector<SuiteEntry> entries;
  double bytes = 0;
  for (int index = 0; index < options.count; ++index) {
    const Draft draft =
        options.cells ? graded[index] : draft_problem(options, index, options.items, options.size);
    const Problem& problem = draft.problem;
    const Compiled compiled = draft.compiled(budget.share(0));
    const Resources limits = budget.share(0.5, answer_limit(options, resources));
    const WidthReport width = options.cells ? draft.width : measured(compiled);
    SuiteEntry& entry = entries.emplace_back(SuiteEntry{
        file_name(draft, options), draft.family, problem.model.size(), draft.size, phi_of(problem.model),
        draft.compile.encoding, width, std::max(draft.file_bytes, width.least_file_bytes)});
    if (options.dry_run) {
      entry.in_reach = probability_cost(problem.model, problem.evidence, limits).fits(limits.limit());
      continue;
    }
    const fs::path network = folder / (entry.name + ".uai");
    require_no_other_network(network, draft, compiled);
    files.write(folder / (entry.name + ".toml"), format_problem(problem));
    const ExportSummary summary =
        stage_export(files, problem, compiled, width, {network}, options.networks, budget.share(0.5));
    require_bytes(bytes += entry.file_bytes = summary.files.front().bytes, options);
    entry.log_scale = summary.log_scale;
    write_answers(files, network, problem, compiled, limits, entry);
    entry.underflows =
        !options.networks.rescale &&
        (entry.in_reach ? *entry.log_probability < least_double_log : is_below_doubles(problem, limits));
  }
  if (const auto tiny = std::ranges::count(entries, true, &SuiteEntry::underflows); tiny > 0)
    resources.note(
        fmt::format("in {} of the networks P(evidence) is below the range of doubles, so Merlin and pyAgrum "
                    "would give 0; write the suite rescaled for them",
                    tiny));
  if (!options.dry_run) files.write(folder / "index.csv", index_text(folder / "index.csv", entries));
  files.commit();
  return entries;
}

}  // namespace mallownet
