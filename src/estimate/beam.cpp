#include "estimate/beam.hpp"

#include <bit>
#include <numeric>

namespace mallownet {
namespace {

// The value t at which the sum of min(1, priority / t) is nearly `particles`, approached from above.
double threshold_for(const std::vector<double>& priorities, std::size_t particles) {
  double threshold = HUGE_VAL;
  for (double expected = 0; expected < 0.9 * particles;) {
    double rest = 0;
    std::size_t certain = 0;
    for (const double priority : priorities) {
      rest += priority < threshold ? priority : 0;
      certain += priority >= threshold;
    }
    expected = certain + rest / threshold;
    if (certain < particles) threshold = rest / (particles - certain);
  }
  return threshold;
}

}  // namespace

template <class Number>
void Beam<Number>::reset(std::size_t width, std::size_t room) {
  width_ = width;
  keys_.clear();
  weights_.clear();
  index_.assign(std::bit_ceil(room + room / 2 + 1), 0);
}

template <class Number>
std::vector<std::size_t> Beam<Number>::thin(std::vector<double> promise, std::size_t particles,
                                            Random& random) {
  std::vector<std::size_t> kept(size() <= particles ? size() : 0);
  std::iota(kept.begin(), kept.end(), 0);
  if (!kept.empty()) return kept;

  constexpr double flattening = 0.8;  // The promise is only a guess, so more of the tails are kept.
  std::vector<double> priorities = std::move(promise);
  for (std::size_t state = 0; state < size(); ++state) priorities[state] += log(weights_[state]);
  const double top = std::ranges::max(priorities);
  for (double& priority : priorities) priority = std::exp(std::max(flattening * (priority - top), -600.0));
  const double threshold = threshold_for(priorities, particles);

  double credit = random.uniform();  // Systematic sampling.
  for (std::size_t state = 0; state < size(); ++state) {
    if (const double chance = priorities[state] / threshold; chance < 1) {
      if ((credit += chance) < 1) continue;
      credit -= 1;
      weights_[state] /= chance;
    }
    kept.push_back(state);
  }
  return kept;
}

template class Beam<std::uint16_t>;
template class Beam<std::uint64_t>;

}  // namespace mallownet
