#include "compile/steps.hpp"

namespace mallownet {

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
      position = builder.compute(is_last ? label::position(bound, step)
                                         : label::partial_position(bound, step, static_cast<int>(m) + 1),
                                 is_last ? bound.low : pick(position.low, members[m].low),
                                 is_last ? bound.high : pick(position.high(), members[m].high()),
                                 {position, members[m]},
                                 [pick](Values values) { return pick(values[0], values[1]); });
    }
    positions.push_back(position);
  }
  return positions;
}

void StepContext::add_report(const Step& insert, const SettledReport& report, Item rival,
                             Quantity flag) const {
  const bool wins = report.winner == SettledReport::new_item;
  builder.add_report({wins ? insert.first : rival, wins ? rival : insert.first, report.count}, model.noise(),
                     flag, wins);
}

}  // namespace mallownet
