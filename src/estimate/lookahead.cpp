#include "estimate/samplers.hpp"

#include <algorithm>

#include "numeric/q_table.hpp"

// Belief propagation along the sweep, backwards: each bound's message sums over the slots of each later item.
namespace mallownet {
namespace {

using Message = std::vector<Wide>;  // By position.

void multiply(Message& into, const Message& by) {
  std::ranges::transform(into, by, into.begin(), std::multiplies());
}

std::vector<GuidedStep> item_by_item(const Model& model, const Branch& branch) {
  std::vector<GuidedStep> steps;
  for (const Step& step : branch)
    for (int added = 0; added < step.count && (step.size > 0 || step.kind == Step::Kind::insert); ++added) {
      steps.push_back({step, model.node(step.node).theta});
      steps.back().step.size += added;
    }
  return steps;
}

// The message to the old bound `source`. If the item lands above it, a new bound that is made of it follows
// either the item or the shifted position, and likewise below.
Message message_to(int source, const Step& step, const Message& slots, const std::vector<Message>& later) {
  Message slot_above = slots;
  Message slot_below = slots;
  Message position_above(slots.size(), Wide(1));
  Message position_below(slots.size(), Wide(1));
  for (std::size_t b = 0; b < step.bounds.size(); ++b) {
    const Bound& bound = step.bounds[b];
    if (std::ranges::count(bound.sources, source) == 0) continue;
    multiply(bound.takes_item && !bound.worst ? slot_above : position_above, later[b]);
    multiply(bound.takes_item && bound.worst ? slot_below : position_below, later[b]);
  }
  Message message(step.size);
  Wide sum;
  if (std::ranges::count(step.after, source) == 0)
    for (int p = 0; p < step.size; ++p) message[p] += (sum += slot_above[p]) * position_above[p + 1];
  sum = {};
  if (std::ranges::count(step.before, source) == 0)
    for (int p = step.size - 1; p >= 0; --p) message[p] += (sum += slot_below[p + 1]) * position_below[p];
  return message;
}

}  // namespace

std::vector<GuidedStep> look_ahead(const Model& model, const Branch& branch) {
  std::vector<GuidedStep> steps = item_by_item(model, branch);
  std::vector<Message> later;
  for (std::size_t s = steps.size(); s-- > 1;) {
    const Step& step = steps[s].step;
    Message slots = QTable<Wide>(steps[s].theta, step.size).power;
    if (step.side == Side::right) std::ranges::reverse(slots);
    for (std::size_t b = 0; b < step.bounds.size(); ++b)
      if (step.bounds[b].sources.empty()) multiply(slots, later[b]);

    std::vector<Message> earlier;
    for (int source = 0; source < std::ssize(steps[s - 1].step.bounds); ++source) {
      Message& message = earlier.emplace_back(message_to(source, step, slots, later));
      const Wide top = std::ranges::max(message);
      std::vector<float>& promise = steps[s - 1].promise.emplace_back();
      for (Wide& value : message) promise.push_back(static_cast<float>(log(value /= top)));
    }
    later = std::move(earlier);
  }
  return steps;
}

}  // namespace mallownet
