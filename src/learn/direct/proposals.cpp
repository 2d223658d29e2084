#include "learn/direct/search.hpp"

#include <algorithm>
#include <cmath>

#include "learn/direct/steps.hpp"
#include "ranking/graded.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

constexpr int tree_passes = 6;
constexpr int most_stage_passes = 3;

}  // namespace

Proposals::Proposals(const Objective& objective, Family family, const Cost& limit, const Budget& budget)
    : objective_(objective),
      family_(family),
      budget_(budget),
      margins_(margins_of(objective.beats())),
      widest_(widest_within(objective, limit)) {}

// A draw from the model with its thetas scaled at random: down to escape, or up to refine a long order, of
// which a plain draw would keep too little.
Ranking Proposals::draw(const Candidate& current, Random& random) const {
  const int m = objective_.items();
  const double scale = std::pow(m, random.uniform()) / 2;
  std::vector<double> thetas = current.model.thetas();
  for (double& theta : thetas) theta = std::min(theta, 2.0) * scale;
  Ranking order = graded_sample(current.model.with_thetas(thetas), {all_items(m)}, 1, random.bits()).front();
  for (Item& item : order) item = current.order[item];
  const int from = random.below(m);
  move_item(order, from, random.below(m));
  return order;
}

// Swaps children at random, which gives subtrees new neighbours. A child that is too wide goes last.
Ranking Proposals::rearrange(const Candidate& current, Random& random) const {
  if (family_ != Family::tree) return draw(current, random);
  const int m = objective_.items();
  const auto branch = [&](int k) {  // Item i has the id m + i.
    const Model::Node& node = current.model.node(k);
    const int left = node.left == Model::leaf ? m + node.first : node.left;
    const int right = node.right == Model::leaf ? m + node.last : node.right;
    const int left_size = k + 1 - node.first;
    const int right_size = node.last - k;
    const bool swaps =
        std::max(left_size, right_size) > widest_ ? left_size > right_size : random.below(2) == 0;
    return swaps ? Branching{right, left, right_size, 0} : Branching{left, right, left_size, 0};
  };
  return unfold(m, current.model.root(), 0, branch, [&](int id) { return current.order[id - m]; }).order;
}

Candidate Proposals::improve(Ranking order, Random& random) const {
  if (family_ == Family::tree) {
    const IntervalOptions with_swaps{.may_swap = true, .widest = widest_};
    Candidate tree = struct_by_dp(objective_, order, with_swaps, budget_);
    for (int pass = 1; pass < tree_passes; ++pass)  // Each pass can rebuild the last tree, so none loses.
      tree = struct_by_dp(objective_, rearrange(tree, random), with_swaps, budget_);
    return tree;
  }
  if (family_ == Family::mallows) {
    descend_by_insertions(margins_, order, budget_);
  } else {
    for (int pass = 0; pass < most_stage_passes; ++pass)
      if (!move_stages(objective_, order, budget_)) break;
  }
  return fit_parameters(objective_, std::move(order),
                        as_family(Model::mallows(objective_.items(), 0), family_));
}

double Proposals::improve_seconds() const {
  if (family_ == Family::tree) return tree_passes * struct_by_dp_cost(objective_, widest_).seconds;
  if (family_ == Family::mallows)
    return costs::descent + costs::descent_pair * std::pow(objective_.items(), 2);
  return most_stage_passes * move_stages_seconds(objective_);
}

}  // namespace mallownet
