#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "mallownet/matrix.hpp"
#include "mallownet/model.hpp"
#include "mallownet/partial_order.hpp"
#include "mallownet/resources.hpp"

// Exact answers about a ranking drawn from `model`, given that it obeys the chains of `evidence` and that
// its reports were made. Under a model without noise, reports that contradict each other throw CycleError.
namespace mallownet {

/// ln P(evidence). Of reports, that is the probability of the answers, given the questions.
double log_probability(const Model& model, const PartialOrder& evidence, const Resources& resources = {});
/// The same, or nothing where that is past `resources`.
std::optional<double> try_log_probability(const Model& model, const PartialOrder& evidence,
                                          const Resources& resources);

/// ln P(evidence | given), which is -infinity where the two contradict each other.
double log_conditional(const Model& model, const PartialOrder& evidence, const PartialOrder& given,
                       const Resources& resources = {});

struct Memberships {
  double log_probability;
  std::vector<double> clusters{};  ///< P(cluster | evidence). Here and below, empty unless it is a mixture.
};

Memberships memberships(const Model& model, const PartialOrder& evidence, const Resources& resources = {});

struct Gradient {
  double log_probability;
  /// d ln P(evidence) / d theta for each of model.thetas(): the expected inversions at its nodes, less their
  /// expectation given the evidence.
  std::vector<double> slopes;
  /// How many reports are wrong, in expectation. Of n, the slope in the noise e is wrong / e - (n - wrong) /
  /// (1 - e).
  double wrong_reports = 0;
  std::vector<double> clusters{};  ///< The memberships.
};

/// Equal thetas and zeros keep their own slopes, so they do not make this cheaper as they do the other
/// queries.
Gradient gradient(const Model& model, const PartialOrder& evidence, const Resources& resources = {});

struct MarginalQuery {
  std::vector<Item> items{};  ///< Empty means all.
  bool rank = true;
  bool pairwise = true;
};

struct Marginals {
  std::vector<Item> items;  ///< Ascending. Rows of both matrices, and columns of `pairwise`, follow it.
  Matrix rank;              ///< rank[i][r] = P(items[i] has rank r), counted from 0. Empty if not asked.
  Matrix pairwise;          ///< pairwise[i][j] = P(items[i] beats items[j]). Empty if not asked.
  std::vector<double> clusters{};  ///< The memberships.
};

Marginals marginals(const Model& model, const PartialOrder& evidence, const MarginalQuery& query = {},
                    const Resources& resources = {});

/// Independent draws.
std::vector<Ranking> sample(const Model& model, const PartialOrder& evidence, std::size_t count,
                            std::uint64_t seed, const Resources& resources = {});

/// The same draws, one after another, as many as fill `cells`.
void sample_into(std::span<Item> cells, const Model& model, const PartialOrder& evidence, std::uint64_t seed,
                 const Resources& resources = {});

/// Of a mixture, it is the likeliest pair of a cluster and a ranking.
struct Mode {
  Ranking ranking;
  double log_probability;  ///< Given the evidence.
  int cluster = 0;
  std::vector<double> clusters{};  ///< The memberships.
};

Mode mode(const Model& model, const PartialOrder& evidence, const Resources& resources = {});

/// One run of a prepared query: the values of the model's parameters, and what it may spend.
struct QueryRun {
  std::span<const double> thetas;
  double noise;
  const Budget& budget;
};

/// A query that is planned once, tells its cost, and runs any number of times, from any thread. It owns all
/// that it needs. Each function above prepares one and runs it: for `model.tied()`, except in `gradient`.
template <class Answer>
class Prepared {
 public:
  using Run = std::function<Answer(const QueryRun&)>;
  Prepared(const Model& model, Cost cost, double plan_bytes, Run work, const Resources& planned_for)
      : thetas_(model.thetas()),
        noise_(model.noise()),
        cost_(cost),
        plan_bytes_(plan_bytes),
        run_(std::move(work)),
        planned_for_{planned_for.memory_bytes, planned_for.seconds} {}

  /// Past the resources that it was prepared under, planning stops. This is then a lower bound, and no run
  /// starts.
  const Cost& cost() const { return cost_; }
  /// Roughly the memory that keeping it takes.
  double plan_bytes() const { return plan_bytes_; }

  Answer run(const Resources& resources = {}) const { return run_with(thetas_, resources); }
  /// Under `model.with_thetas(thetas)`, at the same cost. But if comparisons were dropped because they could
  /// not fail, and now they can, the query is planned again with all of them.
  Answer run_with(std::span<const double> thetas, const Resources& resources = {}) const {
    return run_with_noise(thetas, noise_, resources);
  }
  /// And under another noise. Plans treat reports without noise as chains, so both are 0, or neither.
  Answer run_with_noise(std::span<const double> thetas, double noise, const Resources& resources = {}) const {
    if ((noise > 0) != (noise_ > 0)) throw std::invalid_argument("a plan is either for noise or for none");
    for (const Resources* limit : {&planned_for_, &resources}) limit->require(cost_, "the exact answer");
    const Budget budget(resources, cost_.seconds);
    Answer answer = run_({thetas, noise, budget});
    budget.advance(cost_.seconds);
    return answer;
  }
  /// As one part of another query's run.
  Answer run_within(const QueryRun& outer) const {
    return run_with_noise(outer.thetas, outer.noise, outer.budget.share(cost_.seconds));
  }

 private:
  std::vector<double> thetas_;
  double noise_;
  Cost cost_;
  double plan_bytes_;
  Run run_;
  Resources planned_for_;
};

Prepared<double> prepare_probability(const Model& model, const PartialOrder& evidence,
                                     const Resources& resources = {});
Prepared<Memberships> prepare_memberships(const Model& model, const PartialOrder& evidence,
                                          const Resources& resources = {});
Prepared<Gradient> prepare_gradient(const Model& model, const PartialOrder& evidence,
                                    const Resources& resources = {});
Prepared<Marginals> prepare_marginals(const Model& model, const PartialOrder& evidence,
                                      const MarginalQuery& query = {}, const Resources& resources = {});
Prepared<std::vector<Ranking>> prepare_sample(const Model& model, const PartialOrder& evidence,
                                              std::size_t count, std::uint64_t seed,
                                              const Resources& resources = {});
Prepared<Mode> prepare_mode(const Model& model, const PartialOrder& evidence,
                            const Resources& resources = {});

/// What log_probability and marginals would take.
inline Cost probability_cost(const Model& model, const PartialOrder& evidence,
                             const Resources& resources = {}) {
  return prepare_probability(model.tied(), evidence, resources).cost();
}
inline Cost marginals_cost(const Model& model, const PartialOrder& evidence, const MarginalQuery& query = {},
                           const Resources& resources = {}) {
  return prepare_marginals(model.tied(), evidence, query, resources).cost();
}

}  // namespace mallownet
