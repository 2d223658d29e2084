// Each answer, ours or an outside solver's, goes through Checker::compared, which holds it to the reference
// for its task. One problem gets more answers than a case of a suite does: enumeration, and every file
// format.
#include "mallownet/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <map>

#include "exporters/binding.hpp"
#include "exporters/exporter.hpp"
#include "mallownet/error.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/manifest.hpp"
#include "mallownet/problem_file.hpp"
#include "network/arcs.hpp"
#include "network/tables.hpp"
#include "support/input_file.hpp"
#include "support/sequences.hpp"
#include "support/transient_path.hpp"
#include "verify/ask.hpp"
#include "verify/enumerate.hpp"

namespace mallownet {
namespace {

constexpr int most_items_enumerated = 10;
constexpr double rounding = 1e-11;          // Allowed between two exact methods, relative to max(1, |ln P|).
constexpr double marginal_rounding = 1e-9;  // The same, for a probability.
constexpr double least_plain_log = -300;  // Below it, a solver's partial products may leave a double's range.

auto timed(double& seconds, const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

// Over the variables that both have a marginal for.
double largest_difference(const Solution& expected, const Solution& found) {
  double largest = -1;
  for (std::size_t v = 0; v < std::min(expected.marginals.size(), found.marginals.size()); ++v)
    for (std::size_t s = 0; s < std::min(expected.marginals[v].size(), found.marginals[v].size()); ++s) {
      const double difference = std::abs(expected.marginals[v][s] - found.marginals[v][s]);
      largest = std::isnan(difference) ? HUGE_VAL : std::max(largest, difference);
    }
  if (largest < 0) throw NoAnswer(Outcome::skipped, "there are no marginals to compare");
  return largest;
}

// What the cases of one run share.
struct CheckRun {
  CheckRun(const CheckOptions& given, const Resources& whole) : options(given), resources(whole) {
    for (const Solver& solver : built_in_solvers())
      if (options.asks_installed || contains(options.engines, solver.engine)) solvers.push_back(solver);
    for (const std::string& command : options.engine_commands) {
      command_words(command, {});  // This refuses a malformed command before any work is done.
      solvers.push_back({command, {command, command, command, command}, options.tolerance});
    }
  }

  const CheckOptions& options;
  const Resources& resources;
  std::vector<Solver> solvers;
  CheckSummary summary;
};

class Checker {
 public:
  Checker(CheckCase subject, CheckRun& run, Resources resources)
      : case_(std::move(subject)),
        run_(run),
        resources_(std::move(resources)),
        tasks_{run.options.task.value_or(Task::probability)} {}

  void check_alone() {
    const Problem& problem = *case_.problem;
    is_alone_ = true;
    load();
    if (!run_.options.task && !manifest().queries.empty()) tasks_.push_back(Task::marginals);
    Finding sweep{"direct sweep", Outcome::reference};
    sweep.log_probability =
        timed(sweep.seconds, [&] { return reference(Task::probability).log_probability; });
    for (const Task task : tasks_) reference(task);
    record(sweep);
    if (problem.model.size() <= most_items_enumerated)
      record(compared("enumeration", Task::probability, 0, [&](double& seconds) {
        return Solution{
            timed(seconds, [&] { return enumerated_log_probability(problem.model, problem.evidence); })};
      }));
    if (case_.network.empty()) {
      for (const Format& format : formats())
        if (format.write_network != nullptr) {
          const LoadedNetwork file = load_network(exported(format.extensions[0], false), {}, resources_);
          solve_file(fmt::format("junction tree on the {} file", format.name), file);
        }
    } else {
      solve_file("junction tree on " + case_.network.string(), *loaded_);
      test_given_file();
    }
    if (!run_.solvers.empty()) ask_solvers();
    run_.summary.bare_product = loaded_->manifest && is_bare_product(loaded_->network);
  }

  void check_in_suite() {
    if (!run_.solvers.empty()) return ask_solvers();
    record(compared("junction tree", tasks_[0], 0, [&](double& seconds) {
      if (!case_.network.empty() && reference_is_junction_tree_)
        throw NoAnswer(Outcome::skipped, "no answer is stored, so there is nothing to compare with");
      if (case_.network.empty()) loaded_ = load_network(exported(".uai", false), {}, resources_);
      return timed(seconds, [&] { return solved(*loaded_, tasks_[0]); });
    }));
  }

 private:
  void load() {
    if (loaded_) return;
    if (case_.network.empty()) {
      loaded_ = network_file(*case_.problem,
                             for_outside_solvers(compile(*case_.problem, case_.compile, resources_)),
                             case_.compile, resources_);
    } else if (is_alone_) {
      loaded_ = load_on_trust(case_.network, {}, resources_);
    } else {
      loaded_ = load_network(case_.network, {}, resources_);
      if (loaded_->manifest) case_.problem = parse_problem(loaded_->manifest->problem, case_.name);
    }
  }

  // The file's manifest, or an empty one if that is about other items.
  const Manifest& manifest() const {
    static const Manifest none;
    return loaded_->manifest && loaded_->manifest->items == case_.problem->names().all() ? *loaded_->manifest
                                                                                         : none;
  }

  Solution solved(const LoadedNetwork& file, Task task) const {
    return solve(file, task, resources_).result.solution;
  }

  // ln P(evidence, the states that are assigned). Several assignments may tie, so this is what is compared.
  double value_of(std::span<const int> assignment) const {
    Network network = loaded_->network;
    const std::vector<int> observed = fixed_states(network);
    for (int v = 0; v < std::ssize(assignment); ++v) {
      if (assignment[v] == hidden || assignment[v] == observed[v]) continue;
      if (observed[v] != hidden) return -HUGE_VAL;
      network.observations.push_back({v, assignment[v]});
    }
    return solve(network, Task::probability, resources_, loaded_->sweep_order()).log_probability +
           loaded_->log_scale();
  }

  const Solution& reference(Task task) {
    load();
    if (task == Task::marginal_map && query_variables(*loaded_).empty())
      throw NoAnswer(Outcome::skipped, "MMAP needs query variables, and there are none");
    if (!references_.contains(task)) references_.emplace(task, find_reference(task));
    return references_[task];
  }

  // A stored answer comes first, then the direct sweep, and last our junction tree.
  Solution find_reference(Task task) {
    for (const std::filesystem::path& stem : {case_.network, query_path(case_.network)})
      if (const std::string path = answer_path(stem, task);
          !is_alone_ && !case_.network.empty() && std::filesystem::exists(path)) {
        std::ifstream in = open_file(path);
        Solution stored =
            read_result(in, path, loaded_->network, {LogBase::ten, task, query_variables(*loaded_)}).solution;
        stored.log_probability = stored.assignment.empty() ? stored.log_probability + loaded_->log_scale()
                                                           : value_of(stored.assignment);
        return stored;
      }
    reference_is_junction_tree_ = !case_.problem || task == Task::marginal_map ||
                                  (task == Task::marginals && manifest().queries.empty()) ||
                                  (task == Task::most_probable && manifest().placements.empty());
    if (reference_is_junction_tree_) return solved(*loaded_, task);
    const Problem& problem = *case_.problem;
    if (task == Task::probability) return {log_probability(problem.model, problem.evidence, resources_)};
    if (task == Task::most_probable)
      return {reference(Task::probability).log_probability +
              mode(problem.model, problem.evidence, resources_).log_probability};

    // The sweep knows only the queries. Where all marginals are asked for, the junction tree adds the others.
    const std::vector<Query>& queries = manifest().queries;
    Solution truth;
    if (run_.options.task) unless_refused([&] { return truth = solved(*loaded_, task); });
    truth.marginals.resize(loaded_->network.variables.size());
    for (auto query = queries.begin();
         const auto& answer : answer_queries(problem, queries, loaded_->network, resources_))
      truth.marginals[query++->variable] = answer;
    return truth;
  }

  /// answer(seconds) gives a solution with the manifest's constant restored, and sets the time that it took.
  Finding compared(const std::string& source, Task task, double tolerance,
                   const std::function<Solution(double&)>& answer) {
    Finding finding{task == Task::marginals && !run_.options.task ? "queries in " + source : source,
                    Outcome::failed};
    finding.task = task;
    try {
      const Solution& expected = reference(task);
      const Solution found = answer(finding.seconds);
      if (task == Task::marginals) {
        finding.difference = largest_difference(expected, found);
        tolerance += marginal_rounding;
      } else {
        const double value = task == Task::probability ? found.log_probability : value_of(found.assignment);
        finding.log_probability = value;
        finding.difference = value == expected.log_probability ? 0 : value - expected.log_probability;
        tolerance += rounding * std::max(1.0, std::abs(expected.log_probability));
      }
      const bool is_close = std::isfinite(*finding.difference) && std::abs(*finding.difference) <= tolerance;
      finding.outcome = is_close ? Outcome::agrees : Outcome::differs;
    } catch (const InputError& error) {
      if (const auto* known = dynamic_cast<const NoAnswer*>(&error)) finding.outcome = known->outcome;
      finding.note = error.what();
    } catch (const LimitError& error) {
      if (is_alone_ && run_.solvers.empty()) throw;
      finding.outcome = Outcome::out_of_reach;
      finding.note = error.what();
    }
    return finding;
  }

  void record(Finding finding) {
    finding.file = case_.name;
    run_.summary.findings.push_back(std::move(finding));
    if (run_.options.on_finding) run_.options.on_finding(run_.summary);
  }

  void solve_file(const std::string& source, const LoadedNetwork& file) {
    for (const Task task : tasks_)
      record(compared(source, task, 0,
                      [&](double& seconds) { return timed(seconds, [&] { return solved(file, task); }); }));
  }

  // An entry that was altered shows here even where it hardly moves P(evidence).
  void test_given_file() {
    const auto test = [&](const char* source, const std::string& fault) {
      record({source, fault.empty() ? Outcome::agrees : Outcome::differs, {}, {}, 0, fault});
    };
    // A rescaled network's rows may have any sums, but its digest shows an altered entry too.
    if (loaded_->log_scale() == 0 || !loaded_->manifest->digest)
      test("sums of rows", row_sums(loaded_->network, 1e-10, loaded_->log_scale() != 0, resources_).fault);
    if (loaded_->manifest) test("its manifest", mismatch(loaded_->network, *loaded_->manifest, resources_));
  }

  // A solver that cannot take part is dropped from the run, unless it was asked for by name.
  void ask_solvers() {
    std::erase_if(run_.solvers, [&](const Solver& solver) {
      for (const Task task : tasks_) {
        // toulbar2's marginals are ratios of two totals.
        const double tolerance = solver.tolerance * (task == Task::marginals && solver.engine ? 2 : 1);
        const Finding finding = compared(solver.name, task, tolerance,
                                         [&](double& seconds) { return answer_of(solver, task, seconds); });
        const bool is_optional = solver.engine && !contains(run_.options.engines, solver.engine);
        if (is_optional &&
            (finding.outcome == Outcome::missing || (is_alone_ && finding.outcome == Outcome::skipped))) {
          run_.resources.note(fmt::format("{} is left out: {}", solver.name, finding.note));
          return true;
        }
        record(finding);
        if (!finding.difference) break;
      }
      return false;
    });
    if (run_.solvers.empty()) throw InputError("no outside solver for this task is installed");
  }

  // A user's solver gets a UAI file as it stands. The others get a copy that they read correctly.
  Solution answer_of(const Solver& solver, Task task, double& seconds) {
    const bool is_rescaled = solver.rescalable && loaded_->network.bayesian &&
                             reference(Task::probability).log_probability < least_plain_log;
    const bool takes_given = !solver.engine && case_.network.extension() == solver.extension;
    Solution found = ask(solver, task, takes_given ? case_.network : exported(solver.extension, is_rescaled),
                         *loaded_, run_.options.engine_seconds, seconds, resources_);
    found.log_probability += is_rescaled ? rescaled_by_ : loaded_->log_scale();
    return found;
  }

  // Returns the path of a copy in this format, which is written when it is first needed.
  std::filesystem::path exported(std::string_view extension, bool is_rescaled) {
    std::filesystem::path path =
        folder_.path() / fmt::format("{}{}", is_rescaled ? "rescaled" : "plain", extension);
    if (exists(path)) return path;
    LoadedNetwork content{loaded_->network, loaded_->manifest.value_or(Manifest())};
    if (loaded_->log_scale() != 0 && !required_format(path).takes_scaled_rows)
      throw NoAnswer(Outcome::skipped, "a rescaled network cannot be written in the format that it reads");
    if (is_rescaled)
      rescaled_by_ = content.manifest->log_scale =
          rescale(content.network, case_.problem && case_.problem->model.clusters().size() > 1,
                  [&] { return reference(Task::probability).log_probability; });
    content.network.bayesian = false;  // The header that export writes.
    OutputFiles files({}, false);
    for (const WrittenFile& file : stage_network(files, path, std::move(content), resources_))
      folder_.file(file.path);
    files.commit();
    return path;
  }

  CheckCase case_;
  CheckRun& run_;
  Resources resources_;
  std::vector<Task> tasks_;
  bool is_alone_ = false;
  bool reference_is_junction_tree_ = false;
  std::optional<LoadedNetwork> loaded_;
  std::map<Task, Solution> references_;
  ScratchFolder folder_;
  double rescaled_by_ = 0;
};

}  // namespace

std::string_view name_of(Outcome outcome) {
  constexpr std::array words{"reference", "agrees", "differs",      "missing",
                             "timed out", "failed", "out of reach", "skipped"};
  return words.at(static_cast<std::size_t>(outcome));
}

bool CheckSummary::has(Outcome outcome) const {
  return std::ranges::find(findings, outcome, &Finding::outcome) != findings.end();
}

bool CheckSummary::agree() const {
  return has(Outcome::agrees) && !has(Outcome::differs) && !has(Outcome::missing) &&
         !has(Outcome::timed_out) && !has(Outcome::failed) &&
         !(has(Outcome::reference) && has(Outcome::skipped));
}

CheckSummary check(const Problem& problem, const CheckOptions& options, const Resources& resources) {
  CheckRun run(options, resources);
  Checker({options.network, options.network, problem, options.compile}, run, resources).check_alone();
  return std::move(run.summary);
}

CheckSummary check(std::span<const CheckCase> cases, const CheckOptions& options,
                   const Resources& resources) {
  // One reference that takes an hour must not hold up a suite.
  const Cost limit{std::max(options.engine_seconds, CheckOptions().engine_seconds), HUGE_VAL};
  CheckRun run(options, resources);
  const Budget budget(resources, static_cast<double>(cases.size()));
  for (const CheckCase& subject : cases) {
    Checker(subject, run, budget.share(0, limit)).check_in_suite();
    budget.advance(1);
  }
  return std::move(run.summary);
}

}  // namespace mallownet
