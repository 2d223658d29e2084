#include <numeric>

#include "sweep/insertion/forward.hpp"
#include "sweep/insertion/insertion.hpp"

namespace mallownet {
namespace {

// The weights of the last layer, which has a single block.
template <class S>
std::vector<Wide> last_weights(const Model& model, const Program& program, Meter& meter) {
  const Simplex simplex(model.size(), program.tally.widest());
  const Layer<S> last = std::move(Forward<S>(model, simplex, meter).ends_of(program).back());
  const auto first = last.begin() + LayerLayout::margin;
  return {first, first + (program.ends.back()[0].width == 0 ? 1 : model.size())};
}

Wide sum_of(const std::vector<Wide>& weights) {
  return std::accumulate(weights.begin(), weights.end(), Wide{});
}

Job<std::vector<Wide>> sweep_to_the_end(const Model& model, const Relations& relations,
                                        const PlanOptions& options, const Cost& limit) {
  const auto program = make_program(model, relations, options, limit);
  return {program->tally.cost(), [&model, program](Meter& meter) {
            std::vector<Wide> weights = last_weights<double>(model, *program, meter);
            if (log(sum_of(weights)) > least_safe_log_for(program->plan)) return weights;
            return last_weights<Wide>(model, *program, meter);
          }};
}

}  // namespace

Job<double> insertion_probability(const Model& model, const Relations& relations, const Cost& limit) {
  auto sweep = sweep_to_the_end(model, relations, {}, limit);
  return {sweep.cost, [run = std::move(sweep.run)](Meter& meter) { return log(sum_of(run(meter))); }};
}

Job<std::vector<double>> insertion_rank(const Model& model, const Relations& relations, Item item,
                                        const Cost& limit) {
  auto sweep = sweep_to_the_end(model, relations, {.ranks = {item}}, limit);
  return {sweep.cost, [run = std::move(sweep.run)](Meter& meter) {
            const std::vector<Wide> weights = run(meter);
            const Wide total = sum_of(weights);
            std::vector<double> rank(weights.size());
            std::ranges::transform(weights, rank.begin(),
                                   [&](Wide weight) { return static_cast<double>(weight / total); });
            return rank;
          }};
}

}  // namespace mallownet
