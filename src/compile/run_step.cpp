#include <bit>

#include "compile/odds.hpp"
#include "compile/steps.hpp"

// A run is a stretch of items that the evidence does not mention. It moves each tracked position down by the
// number of its items that land above that position. Given that count for one position, the parts of the list
// on either side of it are interleaved independently.
//
// So positions in a known order form a chain, in which each new position is drawn given the one before it,
// old and new. Two positions need no known order, and the second is drawn given the first one's count, which
// has fewer states than its new position. In any other case the items are inserted one by one.
namespace mallownet {
namespace {

// Orders the tracked bounds so that each depends only on the one before it. Empty if there is no such order.
std::vector<int> as_chain(const Step& step, const ListState& list) {
  std::vector<int> chain;
  for (const Bound& bound : step.bounds) chain.push_back(bound.sources[0]);
  if (chain.size() <= 2) {
    std::ranges::stable_sort(chain, {}, [&](int b) { return list.positions[b].size; });
    return chain;
  }
  std::ranges::stable_sort(chain, std::greater(),
                           [&](int b) { return std::popcount(list.bounds[b].precedes); });
  const bool ordered =
      std::ranges::adjacent_find(chain, [&](int a, int b) { return !list.precedes(a, b); }) == chain.end();
  return ordered ? chain : std::vector<int>();
}

// Whether no table of the chain is past the style's limit.
bool fits(const Style& style, const Step& run, const ListState& list, const std::vector<int>& chain) {
  for (std::size_t link = 1; link < chain.size(); ++link) {
    const double before = list.positions[chain[link - 1]].size;
    const double own = list.positions[chain[link]].size;
    const double moved_before = run.count + (chain.size() == 2 ? 1 : before);
    if (!style.counts_runs || before * moved_before * own * (own + run.count) > style.largest_table)
      return false;
  }
  return !chain.empty();
}

std::vector<Quantity> insert_each(const StepContext& context, const Step& run, const ListState& list) {
  // Each item shifts every position, and a position that can move needs a variable.
  context.builder.require_room(1.0 * run.count * list.positions.size());
  Step step = run;
  step.count = 1;
  ListState state = list;
  for (int added = 0; added < run.count; ++added) {
    step.first = run.first + (run.side == Side::right ? added : run.count - 1 - added);
    step.highest = step.size = run.size + added;
    step.landing.assign(state.bounds.size(), Landing::unknown);
    state = {compile_insert(context, step, state), run.bounds};
    for (int b = 0; b < std::ssize(step.bounds); ++b) step.bounds[b].sources = {b};
  }
  return state.positions;
}

// The table of a new position. Its parents are another old position, the count above that one or its new
// position, and its own old position.
auto count_given_another(const Interleaving& run, bool counts_are_positions) {
  return [=] {
    return [=, odds = CountOdds(run)](Values values, TableRow row) mutable {
      const int known = values[0];
      const int position = values[2];
      const int count = std::clamp(values[1] - (counts_are_positions ? known : 0), 0, run.count);
      if (position == known) return row.add(position + count, 1);
      if (position < known) return row.add_in_proportion(position, odds.above(position, known, count));
      row.add_in_proportion(position + count,
                            odds.above(position - known - 1, run.size - 1 - known, run.count - count));
    };
  };
}

}  // namespace

std::vector<Quantity> compile_run(const StepContext& context, const Step& step, const ListState& list) {
  if (step.bounds.empty()) return {};
  const std::vector<int> chain = as_chain(step, list);
  if (!fits(context.style, step, list, chain)) return insert_each(context, step, list);

  const Interleaving run{context.theta(step), step.side, step.size, step.count};
  const bool by_position = chain.size() != 2;
  std::vector<Quantity> moved = list.positions;
  const auto position_label = [&](int b) { return label::position(list.bounds[b], step); };
  const Quantity first = moved[chain[0]];
  const Label count_label = describe(states::counts, "count_{0}_above_{1}", "how many of {0} land above {1}",
                                     step.items(), Subject(list.bounds[chain[0]]));
  Quantity link =
      context.builder.draw(by_position ? position_label(chain[0]) : count_label, by_position ? first.low : 0,
                           (by_position ? first.high() : 0) + step.count, {first}, [=] {
                             return [=, odds = CountOdds(run)](Values values, TableRow row) mutable {
                               row.add_in_proportion(by_position ? values[0] : 0, odds.above(values[0]));
                             };
                           });
  moved[chain[0]] = by_position
                        ? link
                        : context.builder.compute(position_label(chain[0]), first.low,
                                                  first.high() + step.count, {first, link}, sum_of_parents);
  for (std::size_t next = 1; next < chain.size(); ++next) {
    Quantity& position = moved[chain[next]];
    link = position = context.builder.draw(
        position_label(chain[next]), position.low, position.high() + step.count,
        {list.positions[chain[next - 1]], link, position}, count_given_another(run, by_position));
  }
  return context.combine(step, moved);
}

}  // namespace mallownet
