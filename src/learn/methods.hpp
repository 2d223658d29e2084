#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "learn/candidate.hpp"
#include "learn/information.hpp"
#include "learn/rows.hpp"
#include "mallownet/fit.hpp"
#include "numeric/random.hpp"

namespace mallownet {

/// What either method of fitting comes to.
struct Estimated {
  Candidate best;
  FitOutcome outcome;
  Variances variances{};
  double standard_error = 0;  ///< An estimate of the log-likelihood has this error.
  std::optional<SearchSummary> search{};
};

/// Returns the options, with a shape's leaves as the reference. Throws unless they suit the data.
FitOptions checked(const Dataset& data, FitOptions options, const Resources& resources);

/// A model that has the data's names, over the data's items.
Candidate candidate_for(const Dataset& data, const Model& model);

/// The noise to start from.
inline double first_noise(const FitOptions& options) {
  if (!options.fits_noise) return options.noise;
  return options.start && options.start->noise() > 0 ? options.start->noise() : 0.1;
}

/// Direct maximum likelihood, from the statistics of partial rankings.
Estimated fit_directly(const Objective& objective, const std::optional<Candidate>& given,
                       const FitOptions& options, const Budget& budget);

/// The search for any partial orders. The first model is scored under `resources`, which no clock cuts short.
Estimated fit_by_search(const DistinctRows& rows, const Candidate& start, const FitOptions& options,
                        const Resources& resources, const Budget& budget);

/// Throws InputError if they are fewer than the clusters.
void require_rows_for(const DistinctRows& rows, int clusters);

/// A mixture, from the options' start or else from this Mallows model.
Estimated fit_mixture(const DistinctRows& rows, const Candidate& start, const FitOptions& options,
                      const Resources& resources, const Budget& budget);
/// The same, short of the true likelihood.
Candidate search_mixture(const DistinctRows& rows, const Candidate& start, const FitOptions& options,
                         const Budget& budget);

/// Fills in what the data leave open. `beats` counts the comparisons that the rows imply.
void note_open_order(Fit& fit, const Ranking& order, const Matrix& beats);

/// For each of the fit's items.
std::vector<RankInterval> bootstrap(const Dataset& data, const Fit& fit, const FitOptions& options,
                                    const Resources& resources);

struct Holdout {
  Dataset training;
  Dataset held_out;
};

/// Sets a random `share` of the voters aside. Voters who share a row can land on either side. Both parts
/// keep the rows' lines. Throws InputError if either would be empty.
Holdout hold_out(const Dataset& data, double share, std::uint64_t seed);

/// Draws as many voters as there are, with replacement, and returns the new count of each row.
std::vector<double> resample(std::span<const double> counts, Random& random);

/// Runs the bootstrap, if the options ask for it. `data` are those that it was fitted to.
void add_rank_intervals(Fit& fit, const Dataset& data, const FitOptions& options, const Resources& resources);

}  // namespace mallownet
