#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "mallownet/matrix.hpp"

// From information to standard errors.
namespace mallownet {

/// Each is 0 where the data do not identify the parameter, and NaN where it is unknown.
struct Variances {
  std::vector<double> of_thetas{};
  double of_noise = NAN;
  std::vector<double> of_weights{};
};

/// Summed over voters, the outer product of their gradients tends to the information.
void add_outer_product(Matrix& sum, double voters, std::span<const double> gradient);

/// The inverse over the parameters that are off their bounds and identified. The rest is zeros, but for NaN
/// as the variance of one on a bound.
Matrix covariance_of(Matrix information, const std::vector<bool>& is_on_bound);

}  // namespace mallownet
