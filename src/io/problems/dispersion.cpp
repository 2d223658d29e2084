#include "mallownet/problem_keys.hpp"

#include <fmt/format.h>
#include <boost/math/tools/roots.hpp>

#include <cmath>
#include <functional>

#include "numeric/q_numbers.hpp"

namespace mallownet {
namespace {

// The theta at which stages with `fewest` to `most` slots stray `share` as far as uniform ones do.
double theta_of_share(double share, int fewest, int most) {
  if (share == 1 || most < fewest) return 0;
  const double target = share * (fewest + most - 2) * (most - fewest + 1) / 4;
  // The mean falls as theta rises. Only the sign counts, so that bisection goes on to the last bit.
  const auto excess = [&](double theta) {
    double mean = 0;
    for (int slots = fewest; slots <= most; ++slots) mean += q_mean(slots, theta);
    return theta == 0 || mean > target ? 1.0 : -1.0;
  };
  const auto [low, high] = excess(1) > 0 ? std::pair(1.0, 750.0) : std::pair(0.0, 1.0);
  return boost::math::tools::bisect(excess, low, high, std::equal_to()).second;
}

double to_theta(const Dispersion& dispersion, double value, int fewest_slots, int most_slots) {
  if (dispersion.scale == Scale::theta) {
    if (!(value >= 0 && value <= max_theta))
      dispersion.place.fail(fmt::format("theta is {}, but must be from 0 to {}", value, max_theta));
    return std::abs(value);
  }
  if (!(value > 0 && value <= 1))
    dispersion.place.fail(fmt::format("{} is {}, but must be in (0, 1]", key_of(dispersion.scale), value));
  return dispersion.scale == Scale::phi ? std::abs(std::log(value))
                                        : theta_of_share(value, fewest_slots, most_slots);
}

}  // namespace

std::string_view key_of(Scale scale) {
  return scale == Scale::phi ? "phi" : scale == Scale::theta ? "theta" : "norm_phi";
}

Model Dispersion::to_model(int items) const {
  if (!is_list) return Model::mallows(items, to_theta(*this, values.front(), 2, items));
  if (std::ssize(values) != items - 1)
    place.fail(fmt::format("{} has {} values, but {} items need one value or a list of {}", key_of(scale),
                           values.size(), items, items - 1));
  std::vector<double> thetas(values.size());
  for (int j = 0; j < items - 1; ++j) thetas[j] = to_theta(*this, values[j], items - j, items - j);
  return Model::generalized_mallows(thetas);
}

}  // namespace mallownet
