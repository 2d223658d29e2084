#include "verify/enumerate.hpp"

#include <bit>
#include <cmath>

#include "mallownet/matrix.hpp"
#include "numeric/wide.hpp"
#include "support/contract.hpp"

// A ranking has the weight exp(-penalty), where it pays penalties[a][b] for each a that it puts above b. The
// model charges a node's theta for each pair that is reversed there. The evidence charges -ln P(the reports
// on the pair), or infinity for a pair that breaks a chain.
namespace mallownet {
namespace {

// Sums the weights of all the ways to rank the items of the set `unranked`, below those that have `paid`.
Wide total_weight(const Matrix& penalties, unsigned unranked, double paid = 0) {
  if (unranked == 0) return Wide::exp(-paid);
  Wide total;
  for (unsigned choices = unranked; choices != 0; choices &= choices - 1) {
    const Item next = std::countr_zero(choices);
    const unsigned below = unranked ^ (1U << next);
    double penalty = paid;
    for (unsigned rest = below; rest != 0; rest &= rest - 1)
      penalty += penalties[next][std::countr_zero(rest)];
    if (penalty < HUGE_VAL) total += total_weight(penalties, below, penalty);
  }
  return total;
}

Wide enumerated_probability(const Model& model, const PartialOrder& evidence) {
  Matrix penalties(model.size(), model.size());
  for (int k = 0; k + 1 < model.size(); ++k)
    for (Item early = model.node(k).first; early <= k; ++early)
      for (Item late = k + 1; late <= model.node(k).last; ++late)
        penalties[late][early] = model.node(k).theta;
  const unsigned all = (1U << model.size()) - 1;
  const Wide normaliser = total_weight(penalties, all);

  for (const auto& [winner, loser, count] : evidence.reports()) {
    penalties[winner][loser] -= count * std::log1p(-model.noise());
    penalties[loser][winner] -= count * std::log(model.noise());
  }
  for (const Chain& chain : evidence.chains())
    for (std::size_t g = 1; g < chain.size(); ++g)
      for (const Item winner : chain[g - 1])
        for (const Item loser : chain[g]) penalties[loser][winner] = HUGE_VAL;
  return total_weight(penalties, all) / normaliser;
}

}  // namespace

double enumerated_log_probability(const Model& model, const PartialOrder& evidence) {
  misuse_if(model.size() > 12, "too many items to enumerate");
  if (!model.is_mixture()) return log(enumerated_probability(model, evidence));
  Wide sum;
  for (const auto& [weight, tree, places] : model.clusters())
    sum += weight * enumerated_probability(tree, evidence.relabelled(places, tree.size()));
  return log(sum);
}

}  // namespace mallownet
