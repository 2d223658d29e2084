#include "sweep/insertion/backward.hpp"

#include <utility>
#include <vector>

#include "sweep/insertion/moves.hpp"
#include "sweep/range.hpp"

namespace mallownet {

template <class S>
template <bool measures>
StageCounts<S> Backward<S>::apply(const Stage& stage, const S* after, const S* merged, const S* forward,
                                  S* behind_merged) {
  if constexpr (measures) inversions_.set(model_.node(stage.step->node).theta, stage);
  const MoveRunner<S, measures ? Pass::measuring : Pass::backward> runner(
      simplex_, forward_.weights_for(stage), &inversions_);
  const MoveFactors<S> factors = forward_.factors_for(merged);
  const std::vector<Traffic<S>> traffic = run_stage(stage, simplex_, runner, factors, forward, after,
                                                    make_room(spare_, stage.sources(simplex_).cells()));
  budget_.advance(stage.seconds * slowdown<S> * (measures ? costs::passes_to_measure : 1));

  StageCounts<S> counts;
  for (std::size_t m = 0; m < traffic.size(); ++m) {
    const Move& move = stage.transition->moves[m];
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
  for (Layer<S>* buffer : {&layer, &spare_}) buffer->reserve(peak_cells(stages, simplex_));
  forward_.retrace(stages, start, ends, room, [&](const Stage& stage, const S* forward) {
    const int branch = stage.step->branch;
    if (branch >= 0) behind_ends[branch].resize(ends[branch].size(), S{});
    const StageCounts<S> counts = apply<true>(stage, layer.data(), merged_by(stage, ends), forward,
                                              branch < 0 ? nullptr : behind_ends[branch].data());
    std::swap(layer, spare_);
    visit(stage, inversions_.prior, counts);
  });
}

template class Backward<double>;
template class Backward<Wide>;

}  // namespace mallownet
