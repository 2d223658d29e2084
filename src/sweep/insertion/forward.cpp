#include "sweep/insertion/forward.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

#include "sweep/insertion/moves.hpp"
#include "sweep/range.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

// Where successive layers lie in one buffer. Stretches of them take turns in its first `shared` cells, and
// the layer that each stretch starts from is a checkpoint, with a place of its own.
struct Stretches {
  Stretches(std::span<const std::size_t> sizes, std::size_t shared) : cells(shared) {
    for (std::size_t used = 0; const std::size_t size : sizes) {
      const bool is_checkpoint = used + size > shared;
      places.push_back(is_checkpoint ? cells : used);
      if (is_checkpoint) firsts.push_back(places.size()), cells += size;
      used = is_checkpoint ? 0 : used + size;
    }
  }

  std::size_t cells;
  std::vector<std::size_t> places;
  std::vector<std::size_t> firsts{0};  // The stage that begins each stretch.
};

// A layer of c cells becomes a checkpoint about c / shared of the time, so the buffer takes
// shared + Σ c² / shared. That is least at the root of Σ c².
std::size_t balanced_stretch(std::span<const std::size_t> sizes) {
  double squares = 0;
  for (const std::size_t size : sizes) squares += std::pow(size, 2);
  return static_cast<std::size_t>(std::ceil(std::sqrt(squares) / lanes)) * lanes;
}

}  // namespace

template <class S>
Layer<S> Forward<S>::unit_layer() {
  Layer<S> layer(2 * LayerLayout::margin + lanes, S{});
  layer[LayerLayout::margin] = from_log<S>(0);
  return layer;
}

template <class S>
const SlotWeights<S>& Forward<S>::weights_for(const Stage& stage) {
  weights_.set(model_.node(stage.step->node).theta, stage);
  return weights_;
}

template <class S>
void Forward<S>::apply(const Stage& stage, const S* from, Ends<S> ends, S* to) {
  assert(from != to);
  const MoveRunner<S, Pass::forward> runner(simplex_, weights_for(stage));
  run_stage<S>(stage, simplex_, runner, factors_for(merged_by(stage, ends)), from, nullptr, to);
  budget_.advance(stage.seconds * slowdown<S>);
}

template <class S>
void Forward<S>::advance(std::span<const Stage> stages, const Layer<S>& from, Ends<S> ends, Layer<S>& to) {
  const S* before = from.data();
  for (const Stage& stage : stages) {
    apply(stage, before, ends, make_room(spare_, stage.target_cells(simplex_)));
    std::swap(to, spare_);
    before = to.data();
  }
}

template <class S>
Layer<S> Forward<S>::through(std::span<const Stage> stages, const Layer<S>& from, Ends<S> ends) {
  if (stages.empty()) return from;
  const ReuseBlocks reuse;
  Layer<S> layer;
  for (Layer<S>* buffer : {&layer, &spare_}) buffer->reserve(peak_cells(stages, simplex_));
  advance(stages, from, ends, layer);
  spare_ = Layer<S>();
  if (stages.size() == 1) return layer;  // It has no stale cells.
  return trimmed(layer, stages.back().targets(simplex_));
}

template <class S>
std::vector<Layer<S>> Forward<S>::ends_of(std::span<const std::vector<Stage>> branches) {
  std::vector<Layer<S>> ends;
  for (const auto& stages : branches) ends.push_back(through(stages, unit_layer(), ends));
  return ends;
}

template <class S>
void Forward<S>::retrace(std::span<const Stage> stages, const Layer<S>& start, Ends<S> ends, double room,
                         const std::function<void(const Stage&, const S*)>& visit) {
  if (stages.empty()) return;
  std::vector<std::size_t> sizes;  // The layer after each stage but the last has so many cells.
  for (const Stage& stage : stages.first(stages.size() - 1)) sizes.push_back(stage.target_cells(simplex_));
  const std::size_t total = std::reduce(sizes.begin(), sizes.end());
  // The first touch of a page takes longer than a pass over it in doubles.
  const bool is_worth_a_pass = std::is_same_v<S, double> && total * sizeof(S) > costs::worth_checkpoints;
  const Stretches kept(sizes, total > room || is_worth_a_pass ? balanced_stretch(sizes) : total);
  if (kept.cells > room && stages.size() > 1) {
    const std::size_t half = stages.size() / 2;
    retrace(stages.subspan(half), through(stages.first(half), start, ends), ends, room - sizes[half - 1],
            visit);
    return retrace(stages.first(half), start, ends, room, visit);
  }
  Buffer<S> cells(kept.cells);  // One buffer for all gets large pages.
  const auto before = [&](std::size_t s) { return s == 0 ? start.data() : &cells[kept.places[s - 1]]; };
  const auto fill = [&](std::size_t first, std::size_t end) {
    for (std::size_t s = first; s + 1 < end; ++s) apply(stages[s], before(s), ends, &cells[kept.places[s]]);
  };
  fill(0, stages.size());
  for (std::size_t end = stages.size(), k = kept.firsts.size(); k-- > 0; end = kept.firsts[k]) {
    if (end < stages.size()) fill(kept.firsts[k], end);
    for (std::size_t s = end; s-- > kept.firsts[k];) visit(stages[s], before(s));
  }
}

template class Forward<double>;
template class Forward<Wide>;
template class Forward<Best>;

}  // namespace mallownet
