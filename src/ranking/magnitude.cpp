#include "ranking/magnitude.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/q_numbers.hpp"
#include "ranking/groups.hpp"
#include "ranking/node_counts.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

// Lowers a ranking's penalty by moving one item at a time, along with the items that must stay ahead of it.
class Descent {
 public:
  Descent(const Model& model, Ranking ranking, const Group& linked)
      : model_(model),
        linked_(linked),
        ranking_(std::move(ranking)),
        is_dragged_(model.size()),
        pulls_(model.size()) {}

  double steps() const { return steps_; }

  /// Moves `item` to its best place in one direction, -1 or 1, and returns the change in the penalty. `ahead`
  /// lists, for each linked item, those that it may not pass in that direction.
  double move(Item item, int direction, const std::vector<Group>& ahead) {
    is_dragged_.assign(model_.size(), false);
    std::ranges::fill(pulls_, 0);
    is_dragged_[item] = true;
    const int from = index_in(ranking_, item);
    int best = from;
    double change = 0;
    double least = 0;
    for (int rank = from; rank >= 0 && rank < model_.size(); rank += direction) {
      const Item here = ranking_[rank];
      if (is_dragged_[here]) {
        drag(here, ahead);
      } else if ((change += direction * pulls_[here]) < least) {
        least = change, best = rank;
      }
    }
    std::stable_partition(ranking_.begin() + std::min(from, best),
                          ranking_.begin() + std::max(from, best) + 1,
                          [&](Item other) { return is_dragged_[other] == (direction < 0); });
    return least;
  }

 private:
  void drag(Item item, const std::vector<Group>& ahead) {
    for (const Item other : ahead[count_less(linked_, item)]) is_dragged_[other] = true;
    const auto pull = [&](double sign) {
      return [this, sign](Item first, Item last, double theta) {
        for (Item other = first; other <= last; ++other) pulls_[other] += sign * theta;
      };
    };
    model_.for_each_earlier(item, pull(-1));
    model_.for_each_later(item, pull(1));
    steps_ += model_.size();
  }

  const Model& model_;
  const Group& linked_;
  Ranking ranking_;
  std::vector<bool> is_dragged_;
  std::vector<double> pulls_;  // By item: what it costs that all the dragged items fall behind it.
  double steps_ = 0;
};

}  // namespace

// Each item starts midway between the last in the reference that must beat it and the first that it must
// beat.
MagnitudeGuess::MagnitudeGuess(const Relations& relations)
    : linked_(relations.linked),
      winners_(linked_.size()),
      losers_(linked_.size()),
      start_(all_items(int_size(relations.index))),
      reports_(count_of(relations.reports)) {
  for (const auto& [winner, loser] : relations.hasse_diagram()) {
    winners_[relations.index[loser]].push_back(winner);
    losers_[relations.index[winner]].push_back(loser);
  }
  std::vector<std::pair<int, int>> places(start_.size());
  for (const Item item : start_) places[item].first = 2 * item;
  for (std::size_t l = 0; l < linked_.size(); ++l) {
    std::size_t last = l;
    for_each_bit(relations.winners[l].all, [&](int winner) { last = std::max<std::size_t>(last, winner); });
    winner_counts_.push_back(static_cast<int>(relations.winners[l].all.count()));
    places[linked_[l]] = {linked_[last] + linked_[std::min(l, relations.losers[l].all.find_first())],
                          winner_counts_[l]};
  }
  std::ranges::stable_sort(start_, {}, [&](Item item) { return places[item]; });
}

Magnitude MagnitudeGuess::under(const Model& model, double enough, double seconds) const {
  const std::vector<double> inversions = node_inversions(model, start_);
  double penalty = 0;
  for (int k = 0; k + 1 < model.size(); ++k) penalty += model.node(k).theta * inversions[k];
  const double least_theta = std::ranges::min(model.nodes(), {}, &Model::Node::theta).theta;
  double doubt = reports_ == 0 ? 0 : -reports_ * log_wrong_odds(model.noise());
  const bool one_theta = model.has_one_theta();
  for (const int winners : winner_counts_)
    doubt += std::log(q_number(one_theta ? winners + 1 : model.size(), least_theta));

  Descent descent(model, start_, linked_);
  for (double before = HUGE_VAL; penalty < before - 1;) {
    before = penalty;
    for (const Item item : linked_) {
      if (-penalty - doubt > enough || descent.steps() * costs::descent_step > seconds) break;
      penalty += descent.move(item, -1, winners_);
      penalty += descent.move(item, 1, losers_);
    }
  }
  return {-penalty - doubt, -penalty};
}

}  // namespace mallownet
