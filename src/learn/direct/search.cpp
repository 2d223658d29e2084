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
constexpr int proposals_per_round = 4;

// It holds the best model so far, so that the clock can stop any step. Any thread may call its const members.
class Search {
 public:
  Search(const Objective& objective, const Candidate& start, const SearchOptions& options,
         const Budget& budget)
      : objective_(objective),
        options_(options),
        family_(options.family),
        budget_(budget),
        random_(options.seed),
        best_(fit_parameters(objective, start.order, start.model)) {}

  SearchResult run() try {
    const FitOutcome outcome = options_.keeps_order ? search_shapes() : search_orders();
    return {best_, outcome, seconds_};
  } catch (const OutOfTime&) {
    return {best_, FitOutcome::out_of_time, seconds_};
  }

 private:
  // Returns whether it gains more than rounding.
  bool offer(Candidate candidate) {
    const double gain = candidate.log_likelihood - best_.log_likelihood;
    if (gain > 0) best_ = std::move(candidate);
    return gain > tolerance();
  }
  double tolerance() const { return 1e-6 - 1e-12 * best_.log_likelihood; }

  FitOutcome search_shapes() {
    if (options_.keeps_shape || family_ != Family::tree) return FitOutcome::optimal;
    const int widest = widest_within(objective_, options_.limit);
    seconds_ = struct_by_dp_cost(objective_, widest).seconds;
    offer(struct_by_dp(objective_, best_.order, {.widest = widest}, budget_));
    return widest == objective_.items() ? FitOutcome::optimal : FitOutcome::out_of_work;
  }

  FitOutcome search_orders() {
    constexpr double proposal_share = 1.0 / 600;  // It leaves time for over a hundred rounds.
    const Cost& limit = options_.limit;
    margins_ = margins_of(objective_.beats());
    widest_ =
        widest_within(objective_, {limit.seconds * proposal_share, limit.memory_bytes / proposals_per_round});
    offer(improve(best_.order, random_));
    seconds_ = improve_seconds() + std::min(subset_cost(objective_, family_).seconds, limit.seconds);
    if (solve_exactly()) return FitOutcome::optimal;

    // A better Mallows centre may split into shorter segments, so the proof is then tried again.
    const double before = best_.log_likelihood;
    const FitOutcome outcome = anneal();
    return best_.log_likelihood > before && solve_exactly() ? FitOutcome::optimal : outcome;
  }

  // Returns whether the limit allowed for it.
  bool solve_exactly() {
    if (family_ != Family::mallows) {
      const std::optional<Candidate> optimum =
          best_over_subsets(objective_, family_, options_.limit, budget_);
      if (optimum) offer(*optimum);
      return optimum.has_value();
    }
    Ranking order = best_.order;
    const bool is_solved = solve_segments(margins_, order, options_.limit, budget_);
    offer(fit_parameters(objective_, order, best_.model));
    return is_solved;
  }

  // SASearch (Meek and Meila). Each round proposes a few models near the current one, and goes to the best of
  // them by the Metropolis rule. Those that lead back to the current model are dropped, since they would
  // hide every step downhill.
  FitOutcome anneal() {
    const double rounds = options_.limit.seconds / (proposals_per_round * improve_seconds());
    const int patience = (family_ == Family::mallows ? 20 : 2) * objective_.items();
    const double temperature = std::sqrt(objective_.statistics().voters) / 10;
    Candidate current = best_;
    for (int round = 1, last_gain = 0; round <= rounds; ++round) {
      if (round - last_gain > patience) return FitOutcome::converged;
      std::vector found(proposals_per_round, current);
      parallel_for(found.size(), [&, seed = random_.bits()](std::size_t p) {
        Random random(seed, p);
        found[p] = improve(draw(current, random), random);
      });
      std::erase_if(found, [&](const Candidate& other) {
        return other.order == current.order && other.log_likelihood < current.log_likelihood + tolerance();
      });
      if (found.empty()) continue;
      const Candidate& next = *std::ranges::max_element(found, {}, &Candidate::log_likelihood);
      if (offer(next)) last_gain = round;
      if (random_.uniform() < std::exp((next.log_likelihood - current.log_likelihood) / temperature))
        current = next;
    }
    return FitOutcome::out_of_work;
  }

  // A draw from the model, with one item moved at random. The thetas are first scaled by a random factor:
  // down to escape a local optimum, or up to refine a long order, of which a plain draw would keep too
  // little.
  Ranking draw(const Candidate& current, Random& random) const {
    const int m = objective_.items();
    const double scale = std::pow(m, random.uniform()) / 2;
    std::vector<double> thetas = current.model.thetas();
    for (double& theta : thetas) theta = std::min(theta, 2.0) * scale;
    Ranking order = looked_up(
        current.order, graded_sample(current.model.with_thetas(thetas), {all_items(m)}, 1, random.bits())[0]);
    const int from = random.below(m);
    move_item(order, from, random.below(m));
    return order;
  }

  // Swaps the children of nodes at random. The same tree can be built over the new order, but its subtrees
  // have new neighbours. A child that is too wide for StructByDP goes last.
  Ranking rearranged(const Candidate& tree, Random& random) const {
    const int m = objective_.items();
    Ranking order;
    for (std::vector open{tree.model.root()}; !open.empty();) {
      const int k = open.back();
      open.pop_back();
      if (k >= m) {
        order.push_back(tree.order[k - m]);
        continue;
      }
      const int on_left = k + 1 - tree.model.node(k).first;
      const int on_right = tree.model.node(k).last - k;
      auto [left, right] = children_of(tree.model, k);
      if (std::max(on_left, on_right) > widest_ ? on_left > on_right : random.below(2) == 0)
        std::swap(left, right);
      open.insert(open.end(), {right, left});
    }
    return order;
  }

  // A good model near this order, by the family's local search.
  Candidate improve(Ranking order, Random& random) const {
    if (family_ == Family::tree) {
      const IntervalOptions with_swaps{.may_swap = true, .widest = widest_};
      Candidate tree = struct_by_dp(objective_, order, with_swaps, budget_);
      for (int pass = 1; pass < tree_passes; ++pass)  // Each pass can rebuild the last tree, so none loses.
        tree = struct_by_dp(objective_, rearranged(tree, random), with_swaps, budget_);
      return tree;
    }
    if (family_ == Family::mallows) {
      descend_by_insertions(margins_, order, budget_);
    } else {
      for (int pass = 0; pass < most_stage_passes; ++pass)
        if (!move_stages(objective_, order, budget_)) break;
    }
    return fit_parameters(objective_, std::move(order), best_.model);
  }

  double improve_seconds() const {
    if (family_ == Family::tree) return tree_passes * struct_by_dp_cost(objective_, widest_).seconds;
    if (family_ == Family::mallows)
      return costs::descent + costs::descent_pair * std::pow(objective_.items(), 2);
    return most_stage_passes * move_stages_seconds(objective_);
  }

  const Objective& objective_;
  const SearchOptions& options_;
  Family family_;
  const Budget& budget_;
  Random random_;
  Candidate best_;
  double seconds_ = 0;
  Matrix margins_;
  int widest_ = 0;  // For each call of StructByDP.
};

}  // namespace

SearchResult search_structure(const Objective& objective, const Candidate& start,
                              const SearchOptions& options, const Budget& budget) {
  return Search(objective, start, options, budget).run();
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
