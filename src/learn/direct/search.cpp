#include "learn/direct/search.hpp"

#include <algorithm>
#include <cmath>

#include "learn/direct/steps.hpp"
#include "learn/methods.hpp"
#include "ranking/graded.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

constexpr int tree_passes = 6;
constexpr int most_stage_passes = 3;

/// The steps of SASearch for one family: from a model to an order, and from an order to a good model.
/// Any thread may take them.
class Proposals {
 public:
  /// `limit` is for one call of StructByDP, and narrows it if need be.
  Proposals(const Objective& objective, Family family, const Cost& limit, const Budget& budget)
      : objective_(objective),
        family_(family),
        budget_(budget),
        margins_(margins_of(objective.beats())),
        widest_(widest_within(objective, limit)) {}

  const Matrix& margins() const { return margins_; }

  /// A random order near the model's own.
  // A draw from the model with its thetas scaled at random: down to escape, or up to refine a long order, of
  // which a plain draw would keep too little.
  Ranking draw(const Candidate& current, Random& random) const {
    const int m = objective_.items();
    const double scale = std::pow(m, random.uniform()) / 2;
    std::vector<double> thetas = current.model.thetas();
    for (double& theta : thetas) theta = std::min(theta, 2.0) * scale;
    Ranking order =
        graded_sample(current.model.with_thetas(thetas), {all_items(m)}, 1, random.bits()).front();
    order = looked_up(current.order, order);
    const int from = random.below(m);
    move_item(order, from, random.below(m));
    return order;
  }

  /// For a tree, an order over which the same tree can be built. Otherwise a draw.
  // Swaps children at random, which gives subtrees new neighbours. A child that is too wide goes last.
  Ranking rearrange(const Candidate& current, Random& random) const {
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

  Candidate improve(Ranking order, Random& random) const {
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

  double improve_seconds() const {
    if (family_ == Family::tree) return tree_passes * struct_by_dp_cost(objective_, widest_).seconds;
    if (family_ == Family::mallows)
      return costs::descent + costs::descent_pair * std::pow(objective_.items(), 2);
    return most_stage_passes * move_stages_seconds(objective_);
  }

 private:
  const Objective& objective_;
  Family family_;
  const Budget& budget_;
  Matrix margins_;
  int widest_;
};

constexpr int proposals_per_round = 4;

// Holds the best model so far, so that the clock can stop any step.
class Search {
 public:
  Search(const Objective& objective, const Candidate& start, const SearchOptions& options,
         const Budget& budget)
      : objective_(objective),
        options_(options),
        budget_(budget),
        random_(options.seed),
        best_(fit_parameters(objective, start.order, start.model)) {}

  const Candidate& best() const { return best_; }
  double seconds() const { return seconds_; }

  FitOutcome run() {
    if (options_.keeps_shape) return FitOutcome::optimal;
    if (options_.keeps_order) return options_.family == Family::tree ? shape_tree() : FitOutcome::optimal;
    constexpr double proposal_share = 1.0 / 600;  // It leaves time for over a hundred rounds.
    const Cost one_step{options_.limit.seconds * proposal_share,
                        options_.limit.memory_bytes / proposals_per_round};
    const Proposals proposals(objective_, options_.family, one_step, budget_);
    Ranking order = best_.order;
    descend_by_insertions(proposals.margins(), order, budget_);
    offer(fit_parameters(objective_, order, best_.model));
    if (options_.family == Family::mallows) return search_centre(proposals);

    offer(proposals.improve(best_.order, random_));
    seconds_ = proposals.improve_seconds() +
               std::min(subset_cost(objective_, options_.family).seconds, options_.limit.seconds);
    if (auto optimum = best_over_subsets(objective_, options_.family, options_.limit, budget_)) {
      offer(std::move(*optimum));
      return FitOutcome::optimal;
    }
    return anneal(proposals);
  }

 private:
  // Returns whether it gains more than rounding.
  bool offer(Candidate candidate) {
    const double gain = candidate.log_likelihood - best_.log_likelihood;
    if (gain > 0) best_ = std::move(candidate);
    return gain > tolerance();
  }

  double tolerance() const { return 1e-6 - 1e-12 * best_.log_likelihood; }

  FitOutcome shape_tree() {
    const int widest = widest_within(objective_, options_.limit);
    seconds_ = struct_by_dp_cost(objective_, widest).seconds;
    offer(struct_by_dp(objective_, best_.order, {.widest = widest}, budget_));
    return widest == objective_.items() ? FitOutcome::optimal : FitOutcome::out_of_work;
  }

  FitOutcome search_centre(const Proposals& proposals) {
    const auto solve = [&] {
      Ranking order = best_.order;
      const bool is_solved = solve_segments(proposals.margins(), order, options_.limit, budget_);
      offer(fit_parameters(objective_, order, best_.model));
      return is_solved;
    };
    if (solve()) return FitOutcome::optimal;
    const double before = best_.log_likelihood;
    const FitOutcome outcome = anneal(proposals);
    return best_.log_likelihood > before && solve() ? FitOutcome::optimal : outcome;
  }

  // The best of a few proposals. Many lead back to the current model, and would hide every step downhill.
  std::optional<Candidate> propose(const Proposals& proposals, const Candidate& current) {
    std::vector found(proposals_per_round, current);
    const std::uint64_t seed = random_.bits();
    parallel_for(found.size(), [&](std::size_t p) {
      Random random(seed, p);
      found[p] = proposals.improve(
          p == 0 ? proposals.rearrange(current, random) : proposals.draw(current, random), random);
    });
    std::erase_if(found, [&](const Candidate& candidate) {
      return candidate.order == current.order &&
             candidate.log_likelihood < current.log_likelihood + tolerance();
    });
    if (found.empty()) return std::nullopt;
    return *std::ranges::max_element(found, {}, &Candidate::log_likelihood);
  }

  // SASearch (Meek and Meila).
  FitOutcome anneal(const Proposals& proposals) {
    const double rounds = options_.limit.seconds / (proposals_per_round * proposals.improve_seconds());
    const int patience = (options_.family == Family::mallows ? 20 : 2) * objective_.items();
    const double temperature = std::sqrt(objective_.statistics().voters) / 10;
    Candidate current = best_;
    for (int round = 1, last_gain = 0; round <= rounds; ++round) {
      if (std::optional<Candidate> next = propose(proposals, current)) {
        if (offer(*next)) last_gain = round;
        if (random_.uniform() < std::exp((next->log_likelihood - current.log_likelihood) / temperature))
          current = std::move(*next);
      }
      if (round - last_gain >= patience) return FitOutcome::converged;
    }
    return FitOutcome::out_of_work;
  }

  const Objective& objective_;
  const SearchOptions& options_;
  const Budget& budget_;
  Random random_;
  Candidate best_;
  double seconds_ = 0;
};

}  // namespace

SearchResult search_structure(const Objective& objective, const Candidate& start,
                              const SearchOptions& options, const Budget& budget) {
  Search search(objective, start, options, budget);
  try {
    const FitOutcome outcome = search.run();
    return {search.best(), outcome, search.seconds()};
  } catch (const OutOfTime&) {
    return {search.best(), FitOutcome::out_of_time, search.seconds()};
  }
}

Estimated fit_directly(const Objective& objective, const std::optional<Candidate>& given,
                       const FitOptions& options, const Budget& budget) {
  const Model shape = given ? given->model : options.shape.value_or(Model::mallows(objective.items(), 0));
  const Ranking& order = given ? given->order : options.reference;
  const Candidate start{order.empty() ? borda_order(objective.beats()) : order,
                        as_family(shape, options.family)};
  const SearchOptions search{options.family, !options.reference.empty(), options.shape.has_value(),
                             Cost{options.seconds() * planned_share, budget.limit().memory_bytes},
                             options.seed};
  const auto [found, outcome, seconds] = search_structure(objective, start, search, budget);

  // Each theta has a factor of the likelihood to itself, so the information matrix is diagonal.
  Estimated result{fit_parameters(objective, found.order, found.model), outcome};
  for (const NodeFit& node : fit_thetas(objective, found.order, found.model))
    result.variances.push_back(node.is_identified ? 1 / node.information : 0);
  return result;
}

}  // namespace mallownet
