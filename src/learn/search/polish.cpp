#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "learn/search/incumbent.hpp"
#include "mallownet/error.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

Model rotated(const Model& tree, int parent, int child, bool swaps_thetas) {
  std::vector<Model::Node> nodes(tree.nodes().begin(), tree.nodes().end());
  nodes[child].first = nodes[parent].first;
  nodes[child].last = nodes[parent].last;
  child < parent ? nodes[parent].first = child + 1 : nodes[parent].last = child;
  if (swaps_thetas) std::swap(nodes[child].theta, nodes[parent].theta);
  return Model::tree(std::move(nodes)).with_noise(tree.noise());
}

class Polisher {
 public:
  Polisher(Incumbent& incumbent, double& seconds)
      : incumbent_(incumbent), seconds_(seconds), rows_naming_(incumbent.best().order.size()) {
    for (std::size_t i = 0; i < incumbent.rows().size(); ++i)
      for (const Item item : items_named_by(incumbent.rows().rows[i]->order)) rows_naming_[item].push_back(i);
  }

  // What it takes to try every two neighbours.
  double sweep_seconds() const {
    double mentions = 0;
    for (const std::vector<std::size_t>& rows : rows_naming_) mentions += rows.size();
    const double rows = incumbent_.rows().size();
    return incumbent_.scores().seconds *
           std::min(2 * mentions / rows, static_cast<double>(rows_naming_.size()));
  }

  template <class Move>
  void repeat_everywhere(int places, Move move) {
    for (int place = 0, quiet = 0; quiet < places && seconds_ > 0; place = (place + 1) % places)
      quiet = move(place) ? 0 : quiet + 1;
  }

  // The item walks on until it has lost `most_loss`. Returns whether it moved.
  bool walk(int from, int step, double most_loss) {
    Candidate trial = incumbent_.best();
    RowScores scores = incumbent_.scores();
    bool moved = false;
    for (int to = from + step; to >= 0 && to < trial.model.size() && seconds_ > 0; to += step) {
      if (!swap(trial, scores, to, to - step)) break;
      const double gain = scores.log_likelihood - incumbent_.best().log_likelihood;
      if (gain >= least_gain()) moved = incumbent_.offer(trial, scores) > 0;
      if (gain < least_gain() - most_loss) break;
    }
    return moved;
  }

  bool rotate_below(int parent) {
    const Candidate start = incumbent_.best();
    bool moved = false;
    for (const int child : {start.model.node(parent).left, start.model.node(parent).right})
      for (const bool swaps_thetas : {false, true}) {
        if (child == Model::leaf) continue;
        const Candidate trial{start.order, rotated(start.model, parent, child, swaps_thetas)};
        const std::optional<RowScores> scores = incumbent_.score(trial, seconds_);
        seconds_ -= (scores ? *scores : incumbent_.scores()).seconds;
        if (scores && scores->log_likelihood >= incumbent_.best().log_likelihood + least_gain())
          moved = incumbent_.offer(trial, *scores) > 0;
      }
    return moved;
  }

 private:
  // Above rounding, so that equally good structures do not take turns.
  double least_gain() const { return 1e-7 - 1e-11 * incumbent_.best().log_likelihood; }

  // A row that names neither item reads as it did. Returns whether the others are in reach.
  bool swap(Candidate& trial, RowScores& scores, int place, int other) try {
    std::swap(trial.order[place], trial.order[other]);
    std::vector<std::size_t> changed;
    std::ranges::set_union(rows_naming_[trial.order[place]], rows_naming_[trial.order[other]],
                           std::back_inserter(changed));
    const DistinctRows rows = incumbent_.rows().only(changed);
    const Resources resources = incumbent_.budget().share(0, {seconds_, HUGE_VAL});
    const RowScores now = RowPlan(trial.model, places_in(trial.order), rows, {}, resources).solve(resources);
    seconds_ -= now.seconds + costs::row_plan + costs::row_plan_item * trial.model.size();
    for (std::size_t j = 0; j < changed.size(); ++j)
      scores.log_likelihood +=
          rows.voters[j] *
          (now.rows[j].log_probability - std::exchange(scores.rows[changed[j]], now.rows[j]).log_probability);
    return true;
  } catch (const LimitError&) {
    seconds_ -= incumbent_.scores().seconds;
    return false;
  }

  Incumbent& incumbent_;
  double& seconds_;
  std::vector<std::vector<std::size_t>> rows_naming_;
};

}  // namespace

double polish(Incumbent& incumbent, bool moves_items, double& seconds) {
  const double before = incumbent.best().log_likelihood;
  const int m = incumbent.best().model.size();
  if (incumbent.scores().standard_error > 0 || incumbent.scores().seconds > seconds) return 0;
  Polisher polisher(incumbent, seconds);
  if (moves_items && polisher.sweep_seconds() < seconds)
    for (int from = 0; from + 1 < m && seconds > 0;)  // A swap opens the one before it.
      from = polisher.walk(from, +1, 0) ? std::max(from - 1, 0) : from + 1;
  if (incumbent.best().model.family() == Family::tree && 2 * m * incumbent.scores().seconds < seconds)
    polisher.repeat_everywhere(m - 1, [&](int node) { return polisher.rotate_below(node); });
  if (moves_items && 8 * polisher.sweep_seconds() < seconds)
    polisher.repeat_everywhere(
        m, [&](int from) { return polisher.walk(from, -1, 0.5) || polisher.walk(from, +1, 0.5); });
  return incumbent.best().log_likelihood - before;
}

}  // namespace mallownet
