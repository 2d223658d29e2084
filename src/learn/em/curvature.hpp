#pragma once

#include <optional>
#include <span>
#include <vector>

#include "learn/em/ascent.hpp"

namespace mallownet {

inline bool is_on_bound(double theta) { return theta == 0 || theta >= max_fitted_theta; }

/// The exact log-likelihood to second order in the thetas, which are not independent under partial orders.
struct Curvature {
  std::vector<double> gradient;
  Matrix information;
};

/// By finite differences at the best model, with zeros for the thetas on a bound. None if that is predicted
/// to take over `seconds`.
std::optional<Curvature> exact_curvature(Ascent& ascent, double seconds);

/// The outer product of the rows' scores, which tends to the same as voters grow.
Matrix empirical_information(const Matrix& scores, std::span<const double> voters);

/// The inverse over the thetas that are off the bounds and identified, with zeros for the rest.
Matrix covariance(Matrix information, std::span<const double> thetas);

}  // namespace mallownet
