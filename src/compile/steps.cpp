#include "compile/steps.hpp"

#include <fmt/format.h>

namespace mallownet {

Label StepContext::position_label(const Bound& bound, int size) const {
  if (bound.item >= 0)
    return {"pos", fmt::format("the position of {} among {} items, counted from 0", names[bound.item], size)};
  return {"bound", fmt::format("the {} position of a group among {} items, counted from 0",
                               bound.worst ? "worst" : "best", size)};
}

std::vector<Quantity> StepContext::combine(const Step& step, const std::vector<Quantity>& moved) const {
  std::vector<Quantity> positions;
  for (const Bound& bound : step.bounds) {
    Parents members;
    for (const int source : bound.sources) members.push_back(moved[source]);
    if (bound.takes_item) members.push_back(moved.back());
    Quantity position = bound.low == bound.high ? Quantity::constant(bound.low) : members[0];
    for (std::size_t m = 1; m < members.size() && bound.low < bound.high; ++m) {
      const auto pick = [worst = bound.worst](int a, int b) {
        return worst ? std::max(a, b) : std::min(a, b);
      };
      const bool is_last = m + 1 == members.size();
      position = builder.compute(position_label(bound, step.size + step.count),
                                 is_last ? bound.low : pick(position.low, members[m].low),
                                 is_last ? bound.high : pick(position.high(), members[m].high()),
                                 {position, members[m]},
                                 [pick](Values values) { return pick(values[0], values[1]); });
    }
    positions.push_back(position);
  }
  return positions;
}

}  // namespace mallownet
