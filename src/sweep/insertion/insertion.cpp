#include <utility>
#include <vector>

#include "sweep/insertion/backward.hpp"
#include "sweep/insertion/forward.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/range.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

// `room` is the memory for forward layers, in cells.
template <class S>
Gradient sweep_both_ways(const Attempt<S>& attempt, const Program& program, double room) {
  const Model& model = attempt.model;
  const Simplex simplex(model.size(), program.tally.widest());
  const std::size_t last = program.branches.size() - 1;
  const std::vector<Layer<S>> ends =
      Forward<S>(model, simplex, attempt.budget).ends_of(std::span(program.branches).first(last));
  const Layer<S> unit = Forward<S>::unit_layer();
  std::vector<Layer<S>> behind(last + 1);
  behind[last] = unit;

  struct Share {
    int parameter;
    double prior;
    S inversions;
  };
  std::vector<Share> shares;
  S total{};
  S wrong_reports{};
  Backward<S> backward(model, simplex, attempt.budget);
  for (std::size_t b = last + 1; b-- > 0;) {
    Layer<S> layer = std::move(behind[b]);
    backward.measure(program.branches[b], unit, ends, room, layer, behind,
                     [&](const Stage& stage, double prior, const StageCounts<S>& counts) {
                       shares.push_back({model.node(stage.step->node).parameter, prior, counts.inversions});
                       wrong_reports += counts.wrong_reports;
                     });
    if (b == last) total = layer[LayerLayout::margin];
    attempt.checked(log(total));
  }

  // The order within a run is independent of the evidence, so its own nodes have no derivative.
  Gradient result{log(total), std::vector<double>(model.thetas().size()),
                  static_cast<double>(wrong_reports / total)};
  for (const Share& share : shares)
    if (share.parameter != Model::fixed_at_zero)
      result.slopes[share.parameter] += share.prior - static_cast<double>(share.inversions / total);
  return result;
}

}  // namespace

Job<double> insertion_probability(const SweepInput& input) {
  const auto program = make_program(input);
  const auto sweep = [program]<class S>(const Attempt<S>& attempt) {
    const Simplex simplex(attempt.model.size(), program->tally.widest());
    Forward<S> forward(attempt.model, simplex, attempt.budget);
    return attempt.checked(log(forward.ends_of(program->branches).back()[LayerLayout::margin]));
  };
  return job_in_range<double>(input, program->priced_at(program->tally.cost()), sweep);
}

Job<Gradient> insertion_gradient(const SweepInput& input) {
  const auto program = make_program(input);
  const Tally& tally = program->tally;
  const double working_bytes = 2 * tally.cost().memory_bytes - tally.plan_bytes();  // For both directions.
  const Cost cost{tally.cost().seconds + tally.pass_seconds() * costs::passes_to_measure,
                  working_bytes + tally.checkpoint_bytes()};
  const auto sweep = [program, working_bytes]<class S>(const Attempt<S>& attempt) {
    return sweep_both_ways(attempt, *program, spare_cells<S>(attempt.budget, working_bytes));
  };
  return job_in_range<Gradient>(input, program->priced_at(cost), sweep);
}

}  // namespace mallownet
