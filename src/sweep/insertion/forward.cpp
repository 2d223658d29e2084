#include "sweep/insertion/forward.hpp"

#include <algorithm>
#include <cassert>

#include "numeric/q_numbers.hpp"
#include "sweep/insertion/mark_kernels.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

// Runs the moves into one block, each as a short series of kernels.
template <class S>
class MoveRunner {
 public:
  MoveRunner(const Simplex& simplex, const SlotWeights<S>& weights) : simplex_(simplex), weights_(weights) {}

  void aim_at(Slab<S> target) { target_ = target, fresh_ = true; }
  void finish() { clear_target(); }

  void run(const Move& move, Slab<const S> from, S factor) {
    const auto is_dropped = [&, width = from.width](int mark) {
      return mark >= 0 && mark < width && (move.kept >> mark & 1) == 0;
    };
    bool drop_lower = is_dropped(move.first_gap - 1);  // The two marks that limit the item's slots.
    bool drop_upper = is_dropped(move.last_gap);
    int first_gap = move.first_gap;
    int last_gap = move.last_gap;
    assert(first_gap <= last_gap && last_gap <= from.width && (!move.marks_item || first_gap == last_gap));
    const MarkKernels<S> kernels{simplex_, weights_, factor};
    const auto drop = [&](int mark) {
      const Slab<S> to = output(from.size, from.width - 1, true);
      vectorised([&] { kernels.drop(from, mark, to.cells); });
      from = {to.cells, to.size, to.width};
      first_gap -= mark < first_gap;
      last_gap -= mark < last_gap;
    };
    for (int mark = from.width - 1; mark >= 0; --mark)
      if (is_dropped(mark) && mark != move.first_gap - 1 && mark != move.last_gap) drop(mark);

    const bool slides = move.marks_item && (drop_lower || drop_upper);
    const Slab<S> to = output(from.size + 1, from.width + (move.marks_item && !slides), move.marks_item);
    if (slides) {
      const int mark = drop_lower ? first_gap - 1 : first_gap;
      const Landing landing = drop_lower ? Landing::after : Landing::before;
      S* sums = mark > 0 ? reserve(sums_, simplex_.cells(from.size, from.width)) : nullptr;
      vectorised([&] { kernels.slide(from, mark, landing, sums, to.cells); });
      drop_upper =
          drop_upper && drop_lower;  // The mark that slid is gone: the lower one, if there was a choice.
      drop_lower = false;
    } else if (move.marks_item) {
      vectorised([&] { kernels.insert(from, first_gap, to.cells); });
    } else {
      const bool overwrite = to.cells != target_.cells || std::exchange(fresh_, false);
      Stencil<S>{simplex_, weights_, from.cells, to, first_gap, last_gap, factor, overwrite}.run();
    }
    from = {to.cells, to.size, to.width};
    if (drop_upper) drop(last_gap);
    if (drop_lower) drop(first_gap - 1);
  }

 private:
  static S* reserve(Layer<S>& scratch, std::size_t cells) {
    if (scratch.size() < cells + 2 * LayerLayout::margin) scratch = Layer<S>(cells + 2 * LayerLayout::margin);
    return scratch.data() + LayerLayout::margin;
  }

  void clear_target() {
    if (std::exchange(fresh_, false))
      std::fill_n(target_.cells, simplex_.cells(target_.size, target_.width), S{});
  }

  // Only a move's last kernel has the target's shape.
  Slab<S> output(int size, int width, bool cleared) {
    if (size == target_.size && width == target_.width) {
      if (cleared) clear_target();
      return target_;
    }
    std::swap(scratch_[0], scratch_[1]);
    S* cells = reserve(scratch_[0], simplex_.cells(size, width));
    if (cleared) std::fill_n(cells, simplex_.cells(size, width), S{});
    return {cells, size, width};
  }

  const Simplex& simplex_;
  const SlotWeights<S>& weights_;
  Slab<S> target_{};
  bool fresh_ = true;
  std::array<Layer<S>, 2> scratch_;
  Layer<S> sums_;
};

}  // namespace

template <class S>
Layer<S> Forward<S>::opening_layer() {
  Layer<S> layer(2 * LayerLayout::margin + lanes);
  layer[LayerLayout::margin] = from_log<S>(0);
  return layer;
}

template <class S>
const SlotWeights<S>& Forward<S>::weights_for(const Stage& stage) {
  weights_.set(model_.node(stage.step->node).theta, stage.step->side, stage.size() + 1, stage.merged());
  return weights_;
}

template <class S>
void Forward<S>::apply(const Stage& stage, const Layer<S>& from, const Layer<S>* merged, Layer<S>& to) {
  const Transition& t = *stage.transition;
  const int size = stage.size();
  const LayerLayout sources(simplex_, t.source_widths, size);
  const LayerLayout targets(simplex_, t.target_widths, size + 1);
  assert(&from != &to && from.size() >= sources.cells());
  if (to.capacity() < targets.cells()) to = Layer<S>();
  if (to.size() < targets.cells()) to.resize(targets.cells());
  weights_for(stage);

  const std::size_t blocks = t.target_widths.size();
  const std::size_t tasks =
      stage.seconds < costs::worth_splitting ? 1 : std::min<std::size_t>(blocks, 8 * thread_count());
  parallel_for(tasks, [&](std::size_t task) {
    MoveRunner<S> runner(simplex_, weights_);
    for (std::size_t block = task; block < blocks; block += tasks) {
      runner.aim_at({&to[targets.start(block)], size + 1, t.target_widths[block]});
      for (int m = t.first_move[block]; m < t.first_move[block + 1]; ++m) {
        const Move& move = t.moves[m];
        runner.run(move, {&from[sources.start(move.source)], size, t.source_widths[move.source]},
                   move.factor == 0 ? from_log<S>(0) : (*merged)[move.factor]);
      }
      runner.finish();
    }
  });
  budget_.advance(stage.seconds);
}

template <class S>
Layer<S> Forward<S>::through(std::span<const Stage> stages, Layer<S> layer,
                             const std::vector<Layer<S>>& ends) {
  // Two buffers of the peak size take turns, so that each page is first touched only once.
  std::size_t peak = 0;
  for (const Stage& stage : stages)
    peak = std::max(peak, LayerLayout(simplex_, stage.transition->target_widths, stage.size() + 1).cells());
  Layer<S> next;
  next.reserve(peak);
  layer.reserve(peak);
  for (const Stage& stage : stages) {
    apply(stage, layer, merged_by(stage, ends), next);
    std::swap(layer, next);
  }
  next = Layer<S>();
  if (stages.empty()) return layer;
  const LayerLayout layout(simplex_, stages.back().transition->target_widths, stages.back().size() + 1);
  return {layer.begin(), layer.begin() + layout.cells()};
}

template <class S>
std::vector<Layer<S>> Forward<S>::ends_of(const Program& program) {
  budget_.require_memory(program.tally.cost().memory_bytes / sizeof(double) * sizeof(S));
  std::vector<Layer<S>> ends;
  for (const auto& stages : program.branches) ends.push_back(through(stages, opening_layer(), ends));
  return ends;
}

// Within a merge, the steps to come can multiply a weight by as much as the number of interleavings.
double least_safe_log_for(const Plan& plan) {
  double gain = 0;
  for (const Branch& branch : plan)
    for (const Step& step : branch)
      if (step.kind == Step::Kind::merge) gain = std::max(gain, log_interleavings(step.size, step.count, 0));
  return least_safe_log + gain;
}

template class Forward<double>;
template class Forward<Wide>;
template class Forward<Best>;

}  // namespace mallownet
