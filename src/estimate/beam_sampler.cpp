#include "estimate/beam_sampler.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>

#include "plan/odds.hpp"

namespace mallownet {
namespace {

using Position = std::uint16_t;

// Tuples of positions with weights. Adding one that is there already adds to its weight.
class Beam {
 public:
  void reset(std::size_t width, std::size_t expected) {
    width_ = width;
    positions_.clear();
    weights_.clear();
    index_.assign(std::bit_ceil(2 * expected + 1), 0);
  }

  std::size_t size() const { return weights_.size(); }
  std::span<const Position> positions(std::size_t state) const { return std::span(positions_).subspan(state * width_, width_); }
  std::vector<Wide>& weights() { return weights_; }

  void add(std::span<const Position> state, Wide weight) {
    std::uint64_t hash = 0;
    for (const Position position : state) hash = (hash + position) * 0x9E3779B97F4A7C15U;
    for (std::size_t at = hash >> 32;; ++at) {
      std::uint32_t& entry = index_[at & (index_.size() - 1)];
      if (entry == 0) {
        for (const Position position : state) positions_.push_back(position);
        weights_.push_back(weight);
        entry = static_cast<std::uint32_t>(size());
        return;
      }
      if (std::ranges::equal(state, positions(entry - 1), [](Position a, Position b) { return a == b; })) return void(weights_[entry - 1] += weight);
    }
  }

 private:
  std::size_t width_ = 0;
  std::vector<Position> positions_;
  std::vector<Wide> weights_;
  std::vector<std::uint32_t> index_;  // Open addressing, with room for every successor.
};

bool tracks_item(const Step& step) { return std::ranges::any_of(step.bounds, &Bound::takes_item); }

// Slots between the same two positions lead to one state, unless the item is tracked.
std::size_t most_successors(const Step& step, std::size_t old_width) { return 1 + (tracks_item(step) ? step.size : old_width); }

void expand(const Step& step, const SlotOdds& odds, std::span<const Position> old, Wide weight, std::vector<Position>& next, Beam& into) {
  Slots open{0, step.size};
  for (const int bound : step.after) open = open.from(old[bound] + 1);
  for (const int bound : step.before) open = open.up_to(old[bound]);
  const bool tracked = tracks_item(step);
  for (int slot = open.first; slot <= open.last;) {
    int last = tracked ? slot : open.last;
    for (std::size_t b = 0; b < old.size() && !tracked; ++b) last = old[b] >= slot ? std::min<int>(last, old[b]) : last;
    for (std::size_t b = 0; b < next.size(); ++b) {
      const Bound& bound = step.bounds[b];
      int position = bound.sources.empty() ? slot : old[bound.sources[0]] + (slot <= old[bound.sources[0]]);
      if (bound.takes_item) position = bound.worst ? std::max(position, slot) : std::min(position, slot);
      next[b] = static_cast<Position>(position);
    }
    into.add(next, weight * odds.of({slot, last}));
    slot = last + 1;
  }
}

// Keeps each state with probability min(1, priority / threshold), about `particles` in all; the rest get weight 0.
// The promise is only a guess, so priorities are flattened, which keeps more of the tails.
std::size_t thin(Beam& beam, const GuidedStep& guide, std::size_t particles, Random& random) {
  constexpr double flattening = 0.6;
  if (beam.size() <= particles) return beam.size();
  std::vector<double> priority(beam.size());
  for (std::size_t state = 0; state < beam.size(); ++state) {
    priority[state] = log(beam.weights()[state]);
    for (std::size_t b = 0; b < guide.promise.size(); ++b) priority[state] += guide.promise[b][beam.positions(state)[b]];
  }
  const double top = std::ranges::max(priority);
  for (double& value : priority) value = std::exp(std::max(flattening * (value - top), -600.0));

  double threshold = HUGE_VAL;
  for (double expected = 0; expected < 0.9 * particles;) {
    double rest = 0;
    std::size_t certain = 0;
    for (const double value : priority) rest += value < threshold ? value : 0, certain += value >= threshold;
    expected = certain + rest / threshold;
    if (certain < particles) threshold = rest / (particles - certain);
  }

  std::size_t kept = 0;
  double credit = random.uniform();
  for (std::size_t state = 0; state < beam.size(); ++state) {
    const double chance = std::min(priority[state] / threshold, 1.0);
    const bool keep = chance == 1 || (credit += chance) >= 1;
    if (keep && chance < 1) credit -= 1;
    beam.weights()[state] = keep ? beam.weights()[state] / chance : Wide{};
    kept += keep;
  }
  return kept;
}

}  // namespace

BeamSampler::BeamSampler(const Model& model, const Branch& branch) : steps_(look_ahead(model, branch)) {
  std::size_t width = 0;
  for (const GuidedStep& guide : steps_) {
    const double successors = most_successors(guide.step, width);
    width = guide.step.bounds.size();
    seconds_per_particle_ += successors * (15e-9 + 3e-9 * width) * (guide.step.after.empty() ? 1 : 0.6) * (guide.step.before.empty() ? 1 : 0.6);
    bytes_per_particle_ = std::max(bytes_per_particle_, 4 * successors * (sizeof(Position) * width + 2 * sizeof(Wide)));
  }
}

double BeamSampler::run(std::size_t particles, Random& random) const {
  Beam beam;
  Beam next;
  beam.reset(0, 1);
  beam.add({}, 1);
  std::size_t alive = 1;
  for (const GuidedStep& guide : steps_) {
    const Step& step = guide.step;
    const SlotOdds odds({guide.theta, step.side, step.size, {0, step.size}});
    std::vector<Position> positions(step.bounds.size());
    next.reset(positions.size(), alive * most_successors(step, beam.positions(0).size()));
    for (std::size_t state = 0; state < beam.size(); ++state)
      if (beam.weights()[state] > Wide{}) expand(step, odds, beam.positions(state), beam.weights()[state], positions, next);
    std::swap(beam, next);
    alive = thin(beam, guide, particles, random);
  }
  return log(beam.weights()[0]);
}

}  // namespace mallownet
