#include "mallownet/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <limits>
#include <map>

#include "exporters/binding.hpp"
#include "exporters/exporter.hpp"
#include "mallownet/error.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/manifest.hpp"
#include "network/arcs.hpp"
#include "network/tables.hpp"
#include "support/transient_path.hpp"
#include "verify/ask.hpp"
#include "verify/enumerate.hpp"

namespace mallownet {
namespace {

constexpr int most_items_enumerated = 10;
constexpr double rounding = 1e-11;        // Allowed between two exact methods, relative to max(1, |ln P|).
constexpr double least_plain_log = -300;  // Below it, a solver's partial products may leave a double's range.

template <class Work>
Finding timed(std::string source, Work work) {
  const auto start = std::chrono::steady_clock::now();
  Finding finding{std::move(source), Outcome::reference};
  work(finding);
  finding.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return finding;
}

/// A test that gives no value. It passes if find_fault() is empty.
template <class FindFault>
Finding tested(std::string source, const FindFault& find_fault) {
  return timed(std::move(source), [&](Finding& finding) {
    finding.note = find_fault();
    finding.outcome = finding.note.empty() ? Outcome::agrees : Outcome::differs;
  });
}

std::string difference_in_tables(const Network& ours, const Network& theirs) {
  if (!std::ranges::equal(ours.variables, theirs.variables, {}, &Variable::size, &Variable::size) ||
      !std::ranges::equal(ours.factors, theirs.factors, {}, &Factor::scope, &Factor::scope))
    return "it has other variables or arcs";
  std::vector<double> expected;
  std::vector<double> found;
  for (std::size_t f = 0; f < ours.factors.size(); ++f) {
    fill_table(ours, ours.factors[f], expected);
    fill_table(theirs, theirs.factors[f], found);
    const auto close = [](double a, double b) {
      return std::abs(a - b) <= rounding * a + std::numeric_limits<double>::min();
    };
    if (!std::ranges::equal(expected, found, close))
      return fmt::format("it has another table for {}", ours.variables[f].name);
  }
  return "";
}

class Checker {
 public:
  Checker(const Problem& problem, const CheckOptions& options, const Resources& resources)
      : problem_(problem), options_(options), resources_(resources) {}

  CheckSummary run() && {
    if (!options_.network.empty()) {
      given_ = load_on_trust(options_.network, {}, resources_);
    } else {
      compiled_ = for_outside_solvers(compile(problem_, options_.compile, resources_));
      require_size(table_entries(compiled_.network), options_.compile);
    }
    find_references();
    if (given_) {
      solve_file(options_.network.string(), *given_);
      check_given();
    } else {
      for (const Format& format : formats())
        if (format.write_network != nullptr)
          solve_file(fmt::format("the {} file", format.name),
                     load_network(exported(format.extensions[0], false), {}, resources_));
    }
    ask_engines();
    summary_.bare_product =
        (!given_ || given_->manifest) && is_bare_product(given_ ? given_->network : compiled_.network);
    return std::move(summary_);
  }

 private:
  void ask_engines() {
    std::vector<Finding> absent;
    for (const Engine engine : all_engines) {
      const bool is_named = std::ranges::count(options_.engines, engine) > 0;
      if (!is_named && !options_.asks_installed) continue;
      for (const std::string_view extension : traits_of(engine).extensions)
        if (!ask(engine, extension)) break;
      if (is_named || summary_.findings.back().outcome != Outcome::missing) continue;
      resources_.note(fmt::format("{} is missing, so it was not asked", name_of(engine)));
      absent.push_back(std::move(summary_.findings.back()));
      summary_.findings.pop_back();
    }
    // If none is installed, the request has not been met.
    if (absent.size() == std::size(all_engines))
      std::ranges::move(absent, std::back_inserter(summary_.findings));
  }

  void find_references() {
    const Model& model = problem_.model;
    summary_.findings.push_back(timed("direct sweep", [&](Finding& finding) {
      finding.log_probability = reference_ = log_probability(model, problem_.evidence, resources_);
    }));
    if (model.size() > most_items_enumerated) return;
    compare(timed("enumeration", [&](Finding& finding) {
      finding.log_probability = enumerated_log_probability(model, problem_.evidence);
    }));
  }

  void compare(Finding finding, double tolerance = 0) {
    if (finding.log_probability) {
      finding.difference = *finding.log_probability - reference_;
      const bool close = std::abs(*finding.difference) <= tolerance + rounding * std::max(1.0, -reference_);
      finding.outcome = close ? Outcome::agrees : Outcome::differs;
    }
    summary_.findings.push_back(std::move(finding));
  }

  // An entry that was altered shows here even where it hardly moves P(evidence).
  void check_given() {
    const Network& network = given_->network;
    // A rescaled network's rows may have any sums, but its digest shows an altered entry too.
    if (given_->log_scale() == 0 || !given_->manifest->digest)
      summary_.findings.push_back(tested("sums of rows", [&] {
        return row_sums(network, 1e-10, given_->log_scale() != 0, resources_).fault;
      }));
    if (given_->manifest)
      summary_.findings.push_back(
          tested("its manifest", [&] { return mismatch(network, *given_->manifest, resources_); }));
  }

  std::span<const Query> queries() const {
    if (!given_) return compiled_.queries;
    return given_->manifest && given_->manifest->items == problem_.names().all() ? given_->manifest->queries
                                                                                 : std::span<const Query>();
  }

  void solve_file(const std::string& name, const LoadedNetwork& loaded, double tolerance = 0) {
    Solution solution;
    compare(timed("junction tree on " + name,
                  [&](Finding& finding) {
                    try {
                      solution =
                          solve(loaded.network, queries().empty() ? Task::probability : Task::marginals,
                                resources_, loaded.sweep_order());
                      finding.log_probability = solution.log_probability + loaded.log_scale();
                    } catch (const LimitError& error) {
                      if (options_.engines.empty() && !options_.asks_installed) throw;
                      finding.outcome = Outcome::out_of_reach;
                      finding.note = error.what();
                    }
                  }),
            tolerance);
    std::vector<std::vector<double>> found;
    for (const Query& query : solution.marginals.empty() ? std::span<const Query>() : queries())
      found.push_back(solution.marginals[query.variable]);
    check_queries(name, found, tolerance);
  }

  // Returns whether the engine ran.
  bool ask(Engine engine, std::string_view extension) {
    const EngineTraits& traits = traits_of(engine);
    const std::filesystem::path& file =
        exported(extension, traits.rescalable && reference_ < least_plain_log);
    EngineAnswer answer = ask_engine(engine, file, options_.engine_seconds, Budget(resources_));
    if (!answer.network) {
      compare(answer.finding, traits.tolerance);
      check_queries(answer.finding.source, answer.queries, 2 * traits.tolerance);
      return answer.finding.log_probability.has_value();
    }
    LoadedNetwork loaded = load_network(file, {}, resources_);
    const std::string name = fmt::format("{}'s tables from {}", traits.name, required_format(file).name);
    summary_.findings.push_back(
        tested(name, [&] { return difference_in_tables(loaded.network, *answer.network); }));
    summary_.findings.back().seconds += answer.finding.seconds;
    if (summary_.findings.back().outcome == Outcome::differs) return true;
    loaded.network.factors = std::move(answer.network->factors);
    solve_file(name, loaded, traits.tolerance);
    return true;
  }

  void check_queries(const std::string& name, std::span<const std::vector<double>> found, double tolerance) {
    if (found.empty()) return;
    summary_.findings.push_back(timed("queries in " + name, [&](Finding& finding) {
      if (query_answers_.empty()) query_answers_ = answer_queries(problem_, queries(), resources_);
      double worst = 0;
      for (std::size_t q = 0; q < found.size(); ++q)
        for (std::size_t s = 0; s < query_answers_[q].size(); ++s) {
          const double difference = s < found[q].size() ? std::abs(query_answers_[q][s] - found[q][s]) : NAN;
          worst = std::isnan(difference) ? HUGE_VAL : std::max(worst, difference);
        }
      finding.difference = worst;
      finding.outcome = worst < 1e-9 + tolerance ? Outcome::agrees : Outcome::differs;
    }));
  }

  /// Written when it is first needed. A given network is copied, since an engine may need another format.
  const std::filesystem::path& exported(std::string_view extension, bool rescaled) {
    const std::string name = fmt::format("{}{}", rescaled ? "rescaled" : "plain", extension);
    std::filesystem::path& path = files_[name];
    if (!path.empty()) return path;
    path = folder_.file(name);
    folder_.file(evidence_path(name));
    folder_.file(manifest_path(name));

    NetworkFile content = given_ ? NetworkFile{given_->network,
                                               {problem_.names().all(),
                                                "",
                                                {},
                                                {queries().begin(), queries().end()},
                                                {},
                                                given_->log_scale()}}
                                 : network_file(problem_, compiled_, resources_);
    if (content.manifest.log_scale != 0 && !required_format(path).takes_scaled_rows)
      throw InputError(fmt::format("{} is rescaled, so it cannot be written as {}", options_.network.string(),
                                   required_format(path).name));
    if (rescaled && content.network.bayesian)
      content.manifest.log_scale += rescale(content.network, problem_.model.clusters().size() > 1,
                                            [&] { return reference_ - content.manifest.log_scale; });
    content.network.bayesian = false;  // The header that export writes.
    OutputFiles files({}, false);
    stage_network(files, path, std::move(content), resources_);
    files.commit();
    return path;
  }

  const Problem& problem_;
  const CheckOptions& options_;
  const Resources& resources_;
  std::optional<LoadedNetwork> given_;
  Compiled compiled_;
  double reference_ = 0;
  ScratchFolder folder_;
  std::map<std::string, std::filesystem::path> files_;
  std::vector<std::vector<double>> query_answers_;
  CheckSummary summary_;
};

}  // namespace

std::string_view name_of(Outcome outcome) {
  constexpr std::array words{"reference", "agrees", "differs",     "missing",
                             "timed out", "failed", "out of reach"};
  return words.at(static_cast<std::size_t>(outcome));
}

bool CheckSummary::has(Outcome outcome) const {
  return std::ranges::find(findings, outcome, &Finding::outcome) != findings.end();
}

bool CheckSummary::agree() const {
  return !has(Outcome::differs) && !has(Outcome::missing) && !has(Outcome::timed_out) &&
         !has(Outcome::failed);
}

CheckSummary check(const Problem& problem, const CheckOptions& options, const Resources& resources) {
  return Checker(problem, options, resources).run();
}

}  // namespace mallownet
