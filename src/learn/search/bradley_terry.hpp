#pragma once

#include <vector>

#include "learn/search/likelihood.hpp"

// Where a search starts. Each row is broken into the pairs that it compares, and those are fitted as if they
// were independent games under the Bradley-Terry model: a beats b with the log odds s[a] - s[b]. The
// likelihood is concave in these strengths, so one model has no local optima, and it is far quicker than the
// surrogate. A ridge r charges r s^2 / 2, which draws a rarely seen item towards the middle.
namespace mallownet {

/// A ridge that does little more than keep the strength of an unbeaten item finite.
inline constexpr double weakest_ridge = 0.01;

/// The log-likelihood of the pairs, and its gradient in the strengths.
Evaluation pairs_likelihood(const TrainingData& data, Voters voters, std::span<const double> strengths,
                            const Clock& clock);

/// Moves the strengths towards the peak of that likelihood, less the ridge penalty. Returns the Mallows model
/// that has the items in order of strength, and about the same spread.
Candidate fit_strengths(std::vector<double>& strengths, const TrainingData& data, Voters voters, double ridge,
                        const FitOptions& options, const Clock& stage);

}  // namespace mallownet
