#include "estimate/samplers.hpp"

#include <algorithm>
#include <cstdint>

#include "estimate/beam.hpp"
#include "plan/odds.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

using Position = std::uint16_t;

bool tracks_item(const Step& step) { return std::ranges::any_of(step.bounds, &Bound::takes_item); }

// Slots between the same two positions lead to one state, unless the item is tracked.
std::size_t most_successors(const Step& step, std::size_t old_width) {
  return 1 + (tracks_item(step) ? step.size : old_width);
}

void expand(const Step& step, const SlotOdds& odds, std::span<const Position> old, Wide weight,
            std::vector<Position>& next, Beam<Position>& into) {
  Slots open{0, step.size};
  for (const int bound : step.after) open = open.from(old[bound] + 1);
  for (const int bound : step.before) open = open.up_to(old[bound]);
  const bool tracked = tracks_item(step);
  for (int slot = open.first; slot <= open.last;) {
    int last = tracked ? slot : open.last;
    for (std::size_t b = 0; b < old.size() && !tracked; ++b)
      last = old[b] >= slot ? std::min<int>(last, old[b]) : last;
    const auto shifted = [&](int bound) { return old[bound] + (slot <= old[bound]); };
    for (std::size_t b = 0; b < next.size(); ++b)
      next[b] = static_cast<Position>(step.bounds[b].position(slot, shifted));
    into.add(next, weight * odds.of({slot, last}));
    slot = last + 1;
  }
}

}  // namespace

InsertionBeam::InsertionBeam(const Model& model, const Branch& branch) : steps_(look_ahead(model, branch)) {
  std::size_t width = 0;
  for (const GuidedStep& guide : steps_) {
    const double successors = most_successors(guide.step, width);
    width = guide.step.bounds.size();
    seconds_per_particle_ += successors * (costs::beam_successor + costs::beam_bound * width);
    bytes_per_particle_ =
        std::max(bytes_per_particle_, 4 * successors * (sizeof(Position) * width + 2 * sizeof(Wide)));
  }
}

double InsertionBeam::run(std::size_t particles, Random& random) const {
  Beam<Position> beam;
  Beam<Position> next;
  beam.reset(0, 1);
  beam.add({}, 1);
  std::vector<std::size_t> alive{0};
  for (const GuidedStep& guide : steps_) {
    const Step& step = guide.step;
    const SlotOdds odds({guide.theta, step.side, step.size, {0, step.size}});
    std::vector<Position> positions(step.bounds.size());
    next.reset(positions.size(), alive.size() * most_successors(step, beam.key(0).size()));
    for (const std::size_t state : alive)
      expand(step, odds, beam.key(state), beam.weight(state), positions, next);
    std::swap(beam, next);
    std::vector<double> promise(beam.size());
    for (std::size_t state = 0; state < beam.size(); ++state)
      for (std::size_t b = 0; b < guide.promise.size(); ++b)
        promise[state] += guide.promise[b][beam.key(state)[b]];
    alive = beam.thin(std::move(promise), particles, random);
  }
  return log(beam.weight(0));
}

}  // namespace mallownet
