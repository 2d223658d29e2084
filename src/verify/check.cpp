#include "mallownet/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <numeric>

#include "exporters/exporter.hpp"
#include "mallownet/error.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/manifest.hpp"
#include "network/tables.hpp"
#include "support/transient_path.hpp"
#include "verify/engines.hpp"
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

/// An entry that was altered shows here even where it hardly moves P(evidence).
Finding check_rows(const LoadedNetwork& loaded) {
  return timed("sums of rows", [&](Finding& finding) {
    const Network& network = loaded.network;
    finding.outcome = Outcome::agrees;
    std::vector<double> table;
    for (const Factor& factor : network.factors) {
      if (factor.scope.empty()) continue;
      const Variable& variable = network.variables[factor.scope.back()];
      fill_table(network, factor, table);
      double expected = 1;
      for (auto row = table.begin(); row != table.end(); row += variable.size) {
        const double sum = std::accumulate(row, row + variable.size, 0.0);
        if (row == table.begin() && loaded.log_scale() != 0) expected = std::exp2(std::round(std::log2(sum)));
        if (std::abs(sum / expected - 1) < 1e-10) continue;
        finding.outcome = Outcome::differs;
        finding.note = fmt::format("row {} of {} sums to {:.12g}", (row - table.begin()) / variable.size,
                                   variable.name, sum);
        return;
      }
    }
  });
}

class Checker {
 public:
  Checker(const Problem& problem, const CheckOptions& options, const Resources& resources)
      : problem_(problem), options_(options), resources_(resources) {}

  CheckSummary run() && {
    if (!options_.network.empty()) {
      given_ = load_network(options_.network, {}, resources_);
    } else {
      compiled_ = for_outside_solvers(compile(problem_, options_.compile, resources_));
      require_size(table_entries(compiled_.network), options_.compile);
    }
    find_references();
    if (given_) {
      solve_file(options_.network.string(), *given_);
      summary_.findings.push_back(check_rows(*given_));
    } else {
      for (const Format& format : formats())
        if (format.write_network != nullptr)
          solve_file(fmt::format("the {} file", format.name),
                     load_network(exported(format.extensions[0], false).path, {}, resources_));
    }
    for (Engine engine : options_.engines) {
      const EngineTraits& traits = traits_of(engine);
      const File& file = exported(traits.extension, traits.rescalable && reference_ < least_plain_log);
      compare(ask_engine(engine, file.path, file.log_scale, options_.engine_seconds, Budget(resources_)),
              traits.tolerance);
    }
    return std::move(summary_);
  }

 private:
  struct File {
    std::filesystem::path path;
    double log_scale = 0;
  };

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

  void solve_file(std::string_view name, const LoadedNetwork& loaded) {
    const bool has_queries = loaded.manifest && !loaded.manifest->queries.empty() &&
                             loaded.manifest->items == problem_.names().all();
    Solution solution;
    compare(timed(fmt::format("junction tree on {}", name), [&](Finding& finding) {
      try {
        solution = solve(loaded.network, has_queries ? Task::marginals : Task::probability, resources_,
                         compiled_.sweep_order);
        finding.log_probability = solution.log_probability + loaded.log_scale();
      } catch (const LimitError& error) {
        if (options_.engines.empty()) throw;
        finding.outcome = Outcome::out_of_reach;
        finding.note = error.what();
      }
    }));
    if (!solution.marginals.empty())
      summary_.findings.push_back(check_queries(name, loaded.manifest->queries, solution));
  }

  Finding check_queries(std::string_view name, std::span<const Query> queries,
                        const Solution& solution) const {
    return timed(fmt::format("queries in {}", name), [&](Finding& finding) {
      double worst = 0;
      for (const auto& [variable, item, rival] : queries) {
        const MarginalQuery asked{rival < 0 ? std::vector{item} : std::vector{item, rival}, rival < 0,
                                  rival >= 0};
        const Marginals truth = marginals(problem_.model, problem_.evidence, asked, resources_);
        const std::span<const double> expected =
            rival < 0 ? truth.rank[0] : truth.pairwise[item < rival ? 0 : 1].subspan(item < rival ? 1 : 0, 1);
        const std::vector<double>& found = solution.marginals[variable];
        for (std::size_t s = 0; s < expected.size(); ++s) {
          const double difference = std::abs(expected[s] - (s < found.size() ? found[s] : 0));
          worst = std::isnan(difference) ? HUGE_VAL : std::max(worst, difference);
        }
      }
      finding.difference = worst;
      finding.outcome = worst < 1e-9 ? Outcome::agrees : Outcome::differs;
    });
  }

  /// Written when it is first needed. A given network is copied, since an engine may need another format.
  const File& exported(std::string_view extension, bool rescaled) {
    const std::string name = fmt::format("{}{}", rescaled ? "rescaled" : "plain", extension);
    File& file = files_[name];
    if (!file.path.empty()) return file;
    file.path = folder_.file(name);
    folder_.file(evidence_path(name));
    folder_.file(manifest_path(name));

    NetworkFile content =
        given_ ? NetworkFile{given_->network, {}} : network_file(problem_, compiled_, resources_);
    if (given_) content.manifest.log_scale = given_->log_scale();
    if (rescaled && content.network.bayesian)
      content.manifest.log_scale +=
          rescale(content.network, [&] { return reference_ - content.manifest.log_scale; });
    OutputFiles files({}, false);
    stage_network(files, file.path, content, resources_);
    files.commit();
    file.log_scale = content.manifest.log_scale;
    return file;
  }

  const Problem& problem_;
  const CheckOptions& options_;
  const Resources& resources_;
  std::optional<LoadedNetwork> given_;
  Compiled compiled_;
  double reference_ = 0;
  ScratchFolder folder_;
  std::map<std::string, File> files_;
  CheckSummary summary_;
};

}  // namespace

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
