#include "sweep/insertion/backward.hpp"

#include <utility>
#include <vector>

#include "sweep/insertion/moves.hpp"
#include "sweep/range.hpp"

namespace mallownet {
namespace {

// The moves out of each block, as linked lists that end in -1.
struct MovesBySource {
  std::vector<int> first;
  std::vector<int> next;

  explicit MovesBySource(const Transition& t) : first(t.source_widths.size(), -1), next(t.moves.size()) {
    for (int m = 0; m < std::ssize(next); ++m) next[m] = std::exchange(first[t.moves[m].source], m);
  }
};

}  // namespace

template <class S>
template <bool measures>
StageCounts<S> Backward<S>::apply(const Stage& stage, const S* after, const S* merged, const S* forward,
                                  S* behind_merged) {
  const Transition& t = *stage.transition;
  const int size = stage.size();
  const LayerLayout sources = stage.sources(simplex_);
  const LayerLayout targets = stage.targets(simplex_);
  S* to = make_room(spare_, sources.cells());
  sources.clear_margins(to);
  const SlotWeights<S>& weights = forward_.weights_for(stage);
  if constexpr (measures) inversions_.set(model_.node(stage.step->node).theta, stage);
  const MoveFactors<S> factors = forward_.factors_for(merged);

  const MovesBySource moves(t);
  std::vector<Traffic<S>> traffic(t.moves.size());  // Added in order, whichever thread finds it.
  share_out_blocks(stage, moves.first.size(), [&](std::size_t first, std::size_t stride) {
    MoveRunner<S, measures ? Pass::measuring : Pass::backward> runner(simplex_, weights, &inversions_);
    for (std::size_t block = first; block < moves.first.size(); block += stride) {
      const int width = t.source_widths[block];
      runner.space.aim_at({to + sources.start(block), size, width});
      for (int m = moves.first[block]; m >= 0; m = moves.next[m]) {
        const Move& move = t.moves[m];
        traffic[m] = runner.run(move, factors.of(move),
                                {measures ? forward + sources.start(block) : nullptr, size, width},
                                {after + targets.start(move.target), size + 1, t.target_widths[move.target]});
      }
      runner.space.finish();
    }
  });
  budget_.advance(stage.seconds * slowdown<S> * (measures ? costs::passes_to_measure : 1));

  StageCounts<S> counts;
  for (std::size_t m = 0; measures && m < traffic.size(); ++m) {
    const Move& move = t.moves[m];
    const S factor = factors.of(move);
    counts.inversions += traffic[m].inversions * factor;
    if (move.wrong_reports > 0) counts.wrong_reports += traffic[m].weight * factor * S(move.wrong_reports);
    if (move.factor != 0) behind_merged[move.factor] += traffic[m].weight * factors.of_reports(move);
  }
  return counts;
}

template <class S>
void Backward<S>::retreat(std::span<const Stage> stages, const Layer<S>& after, Ends<S> ends, Layer<S>& to) {
  const S* behind = after.data();
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    apply<false>(*stage, behind, merged_by(*stage, ends), nullptr, nullptr);
    std::swap(to, spare_);
    behind = to.data();
  }
}

template <class S>
void Backward<S>::measure(std::span<const Stage> stages, const Layer<S>& start, Ends<S> ends, double room,
                          Layer<S>& layer, std::span<Layer<S>> behind_ends,
                          const std::function<void(const Stage&, double, const StageCounts<S>&)>& visit) {
  const std::size_t peak = peak_cells(stages, simplex_);
  layer.reserve(peak);
  spare_.reserve(peak);
  forward_.retrace(stages, start, ends, room, [&](const Stage& stage, const S* forward) {
    const int branch = stage.step->branch;
    if (branch >= 0) behind_ends[branch].resize(ends[branch].size());
    const StageCounts<S> counts = apply<true>(stage, layer.data(), merged_by(stage, ends), forward,
                                              branch < 0 ? nullptr : behind_ends[branch].data());
    std::swap(layer, spare_);
    visit(stage, inversions_.prior, counts);
  });
}

template class Backward<double>;
template class Backward<Wide>;

}  // namespace mallownet
