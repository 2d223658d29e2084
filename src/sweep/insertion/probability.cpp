#include <numeric>
#include <optional>

#include "sweep/insertion/forward.hpp"
#include "sweep/insertion/insertion.hpp"

namespace mallownet {
namespace {

// The weights of the last layer, which has a single block.
template <class S>
std::optional<std::vector<Wide>> last_weights(const Model& model, const Program& program,
                                              const Budget& budget) {
  const Simplex simplex(model.size(), program.tally.widest());
  const Layer<S> last = std::move(Forward<S>(model, simplex, budget).ends_of(program).back());
  const auto first = last.begin() + LayerLayout::margin;
  const auto end = first + (program.ends.back()[0].width == 0 ? 1 : model.size());
  if (!is_safe(program.plan, std::accumulate(first, end, S{}))) return std::nullopt;
  return std::vector<Wide>(first, end);
}

Wide sum_of(const std::vector<Wide>& weights) {
  return std::accumulate(weights.begin(), weights.end(), Wide{});
}

// A job that reads its answer off the last weights.
template <class Answer>
Job<Answer> sweep_to_the_end(const std::shared_ptr<const Program>& program,
                             Answer (*read)(const std::vector<Wide>&)) {
  const auto run = [program, read](const Model& model, const Budget& budget) {
    return read(in_doubles_or_wide([&]<class S>(S) { return last_weights<S>(model, *program, budget); }));
  };
  return {program->tally.cost(), run, program->tally.plan_bytes()};
}

double log_total(const std::vector<Wide>& weights) { return log(sum_of(weights)); }

std::vector<double> shares(const std::vector<Wide>& weights) {
  const Wide total = sum_of(weights);
  std::vector<double> result(weights.size());
  std::ranges::transform(weights, result.begin(),
                         [&](Wide weight) { return static_cast<double>(weight / total); });
  return result;
}

}  // namespace

Job<double> insertion_probability(const Model& model, const Relations& relations, const Cost& limit) {
  return sweep_to_the_end(make_program(model, relations, {}, limit), log_total);
}

Job<std::vector<double>> insertion_rank(const Model& model, const Relations& relations, Item item,
                                        const Cost& limit) {
  return sweep_to_the_end(make_program(model, relations, {.ranks = {item}}, limit), shares);
}

}  // namespace mallownet
