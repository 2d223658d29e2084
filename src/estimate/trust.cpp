#include "estimate/trust.hpp"

#include <boost/math/special_functions/gamma.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "estimate/catalogue_sampler.hpp"
#include "numeric/q_numbers.hpp"
#include "ranking/groups.hpp"
#include "ranking/relations.hpp"
#include "ranking/reports.hpp"

namespace mallownet {
namespace {

constexpr double shortfall_by_chance = 15;  // This is t.
constexpr double flatter = 3;
constexpr double widest_range = 500;  // The logistic proposal cannot follow evidence that is less likely.

double log_factorial(std::size_t n) { return boost::math::lgamma(n + 1.0); }

// ln N. A chain could have put its items into its groups in any way, and a report could have been reversed.
double log_possible_answers(const PartialOrder& evidence, std::size_t named) {
  double sum = 0;
  for (const Chain& chain : evidence.chains()) {
    sum += log_factorial(mentions_in(chain));
    for (const Group& group : chain) sum -= log_factorial(group.size());
  }
  return std::min(sum, log_factorial(named)) + count_of(evidence.reports()) * std::numbers::ln2;
}

// The Kullback-Leibler divergence of the model from one with every theta divided by `flatter`.
double divergence_from_flatter(const Model& model) {
  double sum = 0;
  for (int k = 0; const Model::Node& node : model.nodes()) {
    const int left = ++k - node.first;
    const int right = node.last + 1 - k;
    const double flat = node.theta / flatter;
    sum += (node.theta - flat) * mean_inversions(left, right, flat) +
           log_interleavings(left, right, node.theta) - log_interleavings(left, right, flat);
  }
  return sum;
}

// Separate peaks take two groups of items that each move as one body, or reports that contradict each other.
bool has_one_peak(const Model& model, const PartialOrder& evidence) {
  constexpr double steepest = 1;  // Under a larger theta, even a pair is such a body.
  constexpr std::size_t half_a_long_chain = 4;
  constexpr std::size_t sparse = 3;  // Ordered pairs for each named item.
  if (!evidence.reports().empty()) return false;
  // Logistic densities are log-concave, and certain comparisons cut out a convex set.
  if (as_catalogue(model, evidence) == Catalogue::smooth) return true;
  if (std::ranges::max(model.nodes(), {}, &Model::Node::theta).theta > steepest) return false;
  const Relations relations(evidence);
  const std::size_t named = relations.linked.size();
  std::size_t pairs = 0;
  std::size_t deepest = 0;
  for (std::size_t i = 0; i < named; ++i) {
    const std::size_t losers = relations.losers[i].all.count();
    pairs += losers;
    deepest = std::max(deepest, std::min(losers, relations.winners[i].all.count()));
  }
  const bool is_one_chain = pairs == named * (named - 1) / 2;
  return is_one_chain || (pairs <= sparse * named && deepest < half_a_long_chain);
}

}  // namespace

Doubt doubt_about(const Runs& runs, const Model& model, const PartialOrder& evidence) {
  const RunWeights weights(runs.logs);
  const std::size_t named = items_named_by(evidence).size();
  const double shortfall = -log_possible_answers(evidence, named) - weights.estimate(0).log_probability;
  if (shortfall > shortfall_by_chance &&
      shortfall > shortfall_by_chance + divergence_from_flatter(model) * named / model.size() &&
      (shortfall > widest_range || !has_one_peak(model, evidence)))
    return Doubt::implausible_evidence;
  return weights.are_even() ? Doubt::none : Doubt::uneven_runs;
}

}  // namespace mallownet
