#include <array>
#include <map>
#include <memory>
#include <numeric>
#include <utility>

#include "compile/odds.hpp"
#include "compile/steps.hpp"
#include "numeric/q_numbers.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"

// Two lists are merged rank by rank. With l and r items left, the next comes from the left with probability
// [l] / [l + r]. A tracked position starts as the rank in its own list, and gains one whenever the other list
// fills a rank at or above it.
//
// That keeps every table small, but carries all tracked positions through every rank. Reports track many. So
// where two lists are short, one variable holds the whole interleaving instead, with the weight q^inversions.
namespace mallownet {
namespace {

struct RankDraw {
  double theta;
  int left_size;
  int right_size;
  int rank;
  std::pair<int, int> corridor;

  // The probabilities of the right and the left side, or 0 for one that would leave the corridor.
  std::array<Wide, 2> sides(int left_used) const {
    const int l = left_size - left_used;
    const int r = right_size - (rank - left_used);
    const auto inside = [&](int used) { return used >= corridor.first && used <= corridor.second; };
    const Wide all = q_number(l + r, theta);
    return {inside(left_used) ? Wide::exp(-theta * l) * q_number(r, theta) / all : Wide{},
            inside(left_used + 1) ? q_number(l, theta) / all : Wide{}};
  }

  bool can_leave_corridor(Quantity left_used) const {
    return std::max(left_used.low, rank + 1 - right_size) < corridor.first ||
           std::min(left_used.high() + 1, left_size) > corridor.second;
  }
};

struct Interleavings {
  Interleavings(int left_size, int right_size, double theta) {
    std::string way = std::string(left_size, 'L') + std::string(right_size, 'R');
    do {
      std::vector<int>& places = ranks.emplace_back(all_items(left_size + right_size));
      std::stable_partition(places.begin(), places.end(), [&](int rank) { return way[rank] == 'L'; });
      int inversions = 0;
      for (int position = 0; position < left_size; ++position) inversions += places[position] - position;
      weights.push_back(Wide::exp(-theta * inversions));
      sides.push_back(way);
    } while (std::ranges::next_permutation(way).found);
  }

  std::vector<std::string> sides;       // Such as LRRL.
  std::vector<std::vector<int>> ranks;  // Those of the left list's items, and then of the right's.
  std::vector<Wide> weights;
};

class MergeCompiler {
 public:
  MergeCompiler(const StepContext& context, const Step& step, const ListState& list, const ListState& other)
      : context_(context), step_(step), own_(int_size(list.positions)), all_(list), corridor_(step.corridor) {
    append(all_.positions, other.positions);
    append(all_.bounds, other.bounds);
    is_needed_.resize(all_.positions.size());
    for (const Bound& bound : step.bounds)
      for (const int source : bound.sources)
        is_needed_[source] = is_needed_[source] || bound.low < bound.high;
  }

  std::vector<Quantity> run() {
    constexpr double most_interleavings = 1000;
    if (context_.style.lists_interleavings && step_.checks.empty() && corridor_is_open() &&
        log_interleavings(step_.size, step_.count, 0) < std::log(most_interleavings)) {
      draw_interleaving();
      return context_.combine(step_, all_.positions);
    }
    for (const SettledReport& report : step_.reports)
      is_needed_[report.winner] = is_needed_[report.loser] = true;
    const bool just_compares = step_.checks.size() == 1 && !context_.style.keeps_slots &&
                               context_.style.folds_steps && !contains(is_needed_, true) &&
                               corridor_is_open();
    if (just_compares && !all_.positions[step_.checks[0].first].is_constant()) {
      compare(step_.checks[0].first, step_.checks[0].second);
      return context_.combine(step_, all_.positions);
    }
    std::vector<std::pair<int, int>> checks;
    for (const auto& [early, late] : step_.checks) {
      if (all_.positions[early].is_constant() && all_.positions[late].is_constant()) {
        narrow_corridor(early, late);
      } else {
        checks.emplace_back(early, late);
        is_needed_[early] = is_needed_[late] = true;
      }
    }
    draw_ranks();
    for (const auto& [early, late] : checks)
      context_.builder.require_order(order_label(early, late), all_.positions[early], all_.positions[late]);
    add_reports([&](const Label& label, int first, int second) {
      return context_.builder.compute(label, 0, 1, {all_.positions[first], all_.positions[second]},
                                      is_ascending);
    });
    return context_.combine(step_, all_.positions);
  }

 private:
  bool is_left(int bound) const { return (bound < own_) == (step_.side == Side::right); }
  int size_of(bool left) const { return left == (step_.side == Side::right) ? step_.size : step_.count; }

  Label order_label(int early, int late) const {
    return describe(states::named_elsewhere, "check_{0}_above_{1}", "{0} ends up above {1}",
                    Subject(all_.bounds[early]), Subject(all_.bounds[late]));
  }

  void add_reports(const auto& add_flag) {
    std::map<std::pair<int, int>, Quantity> flags;  // Whether the first bound ends up above the second.
    for (const auto& [winner, loser, count] : step_.reports) {
      const auto [own, other] = std::minmax(winner, loser);
      const auto [entry, is_new] = flags.try_emplace({own, other});
      if (is_new)
        entry->second = add_flag(describe(states::no_yes, "{0}_above_{1}", "whether {0} ends up above {1}",
                                          all_.bounds[own].item, all_.bounds[other].item),
                                 own, other);
      context_.builder.add_report({all_.bounds[winner].item, all_.bounds[loser].item, count},
                                  context_.model.noise(), entry->second, winner == own);
    }
  }

  void draw_interleaving() {
    NetworkBuilder& builder = context_.builder;
    const auto all =
        std::make_shared<const Interleavings>(size_of(true), size_of(false), context_.theta(step_));
    const Label label =
        amended(describe(states::named_elsewhere, "sides_of_{0}", "which subtree gives each rank among {0}",
                         step_.list()),
                [all](Variable& variable, const Vocabulary&) { variable.states = all->sides; });
    const Quantity way = builder.draw(label, 0, int_size(all->sides) - 1, {}, [all] {
      return [all](Values, TableRow row) { row.add_in_proportion(0, all->weights); };
    });
    const auto rank_of = [&](int bound) {
      return [all, first = is_left(bound) ? 0 : size_of(true)](int in, int position) {
        return all->ranks[in][first + position];
      };
    };
    add_reports([&](const Label& flag, int first, int second) {
      return builder.compute(flag, 0, 1, {way, all_.positions[first], all_.positions[second]},
                             [early = rank_of(first), late = rank_of(second)](Values values) {
                               return early(values[0], values[1]) < late(values[0], values[2]);
                             });
    });
    for (int b = 0; b < std::ssize(all_.positions); ++b) {
      Quantity& position = all_.positions[b];
      if (is_needed_[b])
        position = builder.compute(label::position(all_.bounds[b], step_), position.low,
                                   position.high() + size_of(!is_left(b)), {way, position},
                                   [rank = rank_of(b)](Values values) { return rank(values[0], values[1]); });
    }
  }

  bool corridor_is_open() const {
    for (int taken = 1; taken <= std::ssize(corridor_); ++taken)
      if (corridor_[taken - 1] !=
          std::pair(std::max(0, taken - size_of(false)), std::min(taken, size_of(true))))
        return false;
    return true;
  }

  // If nothing else is tracked, one table is enough for a comparison. With `late` at position p in its list,
  // at most p items of that list may land above `early`.
  void compare(int early, int late) {
    const bool left = is_left(early);
    const Interleaving lists{context_.theta(step_), left ? Side::right : Side::left, size_of(left),
                             size_of(!left)};
    context_.builder.require(
        order_label(early, late), {all_.positions[early], all_.positions[late]}, [lists] {
          return
              [odds = CountOdds(lists), at_most = std::vector<Wide>(), position = -1](Values values) mutable {
                if (std::exchange(position, values[0]) != values[0]) {
                  at_most = odds.above(position);
                  std::partial_sum(at_most.begin(), at_most.end(), at_most.begin());
                }
                return at_most[values[1]] / at_most.back();
              };
        });
  }

  // The corridor is the range of how many of the first t items can come from the left list. A comparison of
  // two constant positions only narrows it, so neither needs to be tracked.
  void narrow_corridor(int early, int late) {
    for (int taken = 1; taken <= std::ssize(corridor_); ++taken) {
      const int at_least = std::min(all_.positions[early].low + 1, taken - all_.positions[late].low);
      auto& [fewest, most] = corridor_[taken - 1];
      if (is_left(early)) fewest = std::max(fewest, at_least);
      if (!is_left(early)) most = std::min(most, taken - at_least);
    }
  }

  void draw_ranks() {
    NetworkBuilder& builder = context_.builder;
    const int total = step_.size + step_.count;
    const bool tracks = contains(is_needed_, true);
    Placement placement{Placement::Kind::interleave};
    Quantity left_used = Quantity::constant(0);
    for (int rank = 0; rank < total; ++rank) {
      const RankDraw draw{context_.theta(step_), size_of(true), size_of(false), rank, corridor_[rank]};
      const auto side_table = [draw](bool adds_used) {
        return [=] {
          return [=](Values values, TableRow row) {
            row.add_in_proportion(adds_used ? values[0] : 0, draw.sides(values[0]));
          };
        };
      };
      const Label used_label = describe(states::counts, "left_in_top_{0}_of_{1}",
                                        "how many of the top {0} of {1} come from the left subtree",
                                        Number{rank + 1}, step_.list());
      const auto [fewest, most] = corridor_[rank];
      Quantity next;
      if (tracks) {
        const Quantity side =
            builder.draw(describe(states::right_left, "side_{0}_of_{1}",
                                  "which subtree gives rank {0} among {1}", Number{rank + 1}, step_.list()),
                         0, 1, {left_used}, side_table(false));
        next = builder.compute(used_label, fewest, most, {left_used, side}, sum_of_parents);
        shift_positions(side, rank);
      } else {
        next = builder.draw(used_label, fewest, most, {left_used}, side_table(true));
      }
      if (draw.can_leave_corridor(left_used))
        builder.require(
            describe(states::named_elsewhere, "check_side_{0}_of_{1}",
                     "the evidence allows the subtree that gives rank {0} among {1}", Number{rank + 1},
                     step_.list()),
            {left_used},
            [draw] {
              return [draw](Values values) { return draw.sides(values[0])[0] + draw.sides(values[0])[1]; };
            },
            next.is_constant());
      left_used = next;
      placement.readings.push_back({next.variable, next.low});
    }
    if (context_.style.keeps_slots) builder.compiled.placements.push_back(std::move(placement));
  }

  void shift_positions(Quantity side, int rank) {
    for (int b = 0; b < std::ssize(all_.positions); ++b) {
      Quantity& position = all_.positions[b];
      if (!is_needed_[b] || position.high() < rank) continue;
      const int other_side = is_left(b) ? 0 : 1;
      const int furthest = std::min(position.high() + 1, all_.bounds[b].high + size_of(!is_left(b)));
      position = context_.builder.compute(
          describe(states::positions, "pos_{0}_among_{2}_at_{3}",
                   "the position of {0} among {1}, counting only those of the other subtree that are in the "
                   "top {3}",
                   Subject(all_.bounds[b]), step_.list(), Number{step_.size + step_.count}, Number{rank + 1}),
          position.low, furthest, {position, side},
          [=](Values values) { return values[0] + (values[1] == other_side && values[0] >= rank); });
    }
  }

  const StepContext& context_;
  const Step& step_;
  int own_;
  ListState all_;
  std::vector<std::pair<int, int>> corridor_;
  std::vector<bool> is_needed_;
};

}  // namespace

std::vector<Quantity> compile_merge(const StepContext& context, const Step& step, const ListState& list,
                                    const ListState& other) {
  return MergeCompiler(context, step, list, other).run();
}

}  // namespace mallownet
