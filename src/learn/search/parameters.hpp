#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "learn/candidate.hpp"
#include "learn/methods.hpp"
#include "learn/search/ascend.hpp"

// The continuous parameters of a mixture: the thetas of each cluster in turn, the weights, and the noise.
//
// The weights are not tied to sum to 1. Instead the log-likelihood of N voters is charged N times their sum,
// as if the number of voters were Poisson. That has the same peak, and treats all the weights alike.
namespace mallownet {

/// A smooth function of the parameters, and what it takes to find its peak.
struct Criterion {
  std::function<Evaluation(const Mixture&)> evaluate;
  std::vector<double> information;  ///< A guess at minus the second derivative in each parameter.
  bool fits_noise;
  double highest_theta;
  double tolerance;  ///< A gain that is not worth a step.
};

/// Moves the parameters uphill, and sets the log-likelihood. Returns whether they got to the peak.
bool tune(Mixture& mixture, const Criterion& criterion, const Clock& stage);

/// Minus the Hessian, from differences of gradients. It has zeros for a parameter that is on a bound.
Matrix observed_information(const Mixture& mixture, const Criterion& criterion);

/// The diagonal of that matrix's inverse.
Variances variances_of(const Mixture& mixture, const Criterion& criterion, double voters);

}  // namespace mallownet
