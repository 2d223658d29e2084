#include "learn/em/steps.hpp"

#include <utility>

namespace mallownet {
namespace {

// Above rounding, so that equally good structures do not take turns.
double least_gain(const Ascent& ascent) { return 1e-7 - 1e-11 * ascent.best().log_likelihood; }

bool walk(Ascent& ascent, int from, int step, double patience) {
  Ranking order = ascent.best().order;
  const Model model = ascent.best().model;
  const double least = least_gain(ascent);
  bool moved = false;
  for (int to = from + step; to >= 0 && to < model.size(); to += step) {
    std::swap(order[to], order[to - step]);
    const double gain = ascent.offer(order, model, least);
    moved |= gain >= least;
    if (gain < least - patience) break;
  }
  return moved;
}

Model rotated(const Model& tree, int parent, int child, bool swaps_thetas) {
  std::vector<Model::Node> nodes(tree.nodes().begin(), tree.nodes().end());
  nodes[child].first = nodes[parent].first;
  nodes[child].last = nodes[parent].last;
  child < parent ? nodes[parent].first = child + 1 : nodes[parent].last = child;
  if (swaps_thetas) std::swap(nodes[child].theta, nodes[parent].theta);
  return Model::tree(std::move(nodes));
}

bool rotate_below(Ascent& ascent, int parent) {
  const Candidate start = ascent.best();
  const double least = least_gain(ascent);
  bool moved = false;
  for (const int child : {start.model.node(parent).left, start.model.node(parent).right})
    for (const bool swaps_thetas : {false, true})
      if (child != Model::leaf)
        moved |= ascent.offer(start.order, rotated(start.model, parent, child, swaps_thetas), least) >= least;
  return moved;
}

template <class Move>
bool repeat_everywhere(int places, Move move) {
  bool moved = false;
  for (int place = 0, quiet = 0; quiet < places; place = (place + 1) % places) {
    quiet = move(place) ? 0 : quiet + 1;
    moved |= quiet == 0;
  }
  return moved;
}

}  // namespace

bool move_items(Ascent& ascent, double patience) {
  return repeat_everywhere(ascent.best().model.size(), [&](int from) {
    return walk(ascent, from, -1, patience) || walk(ascent, from, +1, patience);
  });
}

bool rotate_nodes(Ascent& ascent) {
  return repeat_everywhere(ascent.best().model.size() - 1,
                           [&](int node) { return rotate_below(ascent, node); });
}

}  // namespace mallownet
