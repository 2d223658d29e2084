#include <algorithm>

#include "numeric/q_numbers.hpp"
#include "ranking/graded.hpp"
#include "ranking/node_counts.hpp"

// With l_k and r_k items of grade k under its children, a node contributes q^v prod_k C(l_k, r_k) / C(l, r),
// where v counts the inversions that the grades force (Meila and Meek, Theorem 1).
namespace mallownet {
namespace {

double inversion_penalty(const Model& model, const Ranking& ranking) {
  const std::vector<double> inversions = node_inversions(model, ranking);
  double penalty = 0;
  for (int k = 0; k + 1 < model.size(); ++k) penalty += model.node(k).theta * inversions[k];
  return penalty;
}

// ln(C(part) / C(l, r)). Where the part is most of the node, as in a top-t list, the common factors cancel.
double log_share(const Model& model, const Tie& part) {
  const Model::Node& node = model.node(part.node);
  const int l = part.node + 1 - node.first;
  const int r = node.last - part.node;
  const int rest = l + r - part.left - part.right;
  if (rest > std::min(l, r))
    return log_interleavings(part.left, part.right, node.theta) - log_interleavings(l, r, node.theta);
  return log_q_falling(l, l - part.left, node.theta) + log_q_falling(r, r - part.right, node.theta) -
         log_q_falling(l + r, rest, node.theta);
}

double log_ties_over_normaliser(const Model& model, const std::vector<Tie>& ties) {
  std::vector<Tie> largest(model.size() - 1);
  for (int k = 0; k + 1 < model.size(); ++k) largest[k].node = k;
  double sum = 0;
  for (Tie tie : ties) {
    Tie& kept = largest[tie.node];
    if (tie.left + tie.right > kept.left + kept.right) std::swap(tie, kept);
    sum += log_interleavings(tie.left, tie.right, model.node(tie.node).theta);
  }
  for (const Tie& tie : largest) sum += log_share(model, tie);
  return sum;
}

// Under one q the nodes' factors telescope to prod_k [n_k]! / [m]!.
double log_ties_over_normaliser(int m, double theta, const Chain& grades) {
  const Group& largest = *std::ranges::max_element(grades, {}, &Group::size);
  double sum = -log_q_falling(m, m - static_cast<int>(largest.size()), theta);
  for (const Group& grade : grades)
    if (const int n = static_cast<int>(grade.size()); n > 1 && &grade != &largest)
      sum += log_q_falling(n, n, theta);
  return sum;
}

}  // namespace

Ranking graded_mode(const Chain& grades) {
  std::size_t items = 0;
  for (const Group& grade : grades) items += grade.size();
  Ranking ranking;
  ranking.reserve(items);
  for (const Group& grade : grades)
    for (const Item item : grade) ranking.push_back(item);
  return ranking;
}

double graded_log_probability(const Model& model, const Chain& grades) {
  if (grades.size() < 2) return 0;
  const double log_ratio = model.has_one_theta()
                               ? log_ties_over_normaliser(model.size(), model.node(0).theta, grades)
                               : log_ties_over_normaliser(model, find_ties(model, grades));
  return log_ratio - inversion_penalty(model, graded_mode(grades));
}

double ranking_log_probability(const Model& model, const Ranking& ranking) {
  return log_ties_over_normaliser(model, {}) - inversion_penalty(model, ranking);
}

}  // namespace mallownet
