#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "learn/candidate.hpp"
#include "learn/clock.hpp"
#include "learn/rows.hpp"
#include "mallownet/fit.hpp"
#include "numeric/random.hpp"

namespace mallownet {

struct TrainingData;

/// The variances of the thetas, then of the weights, and then of a fitted noise. Each is 0 where the data do
/// not identify the parameter, and NaN or left off where it is unknown. A single model has one weight.
using Variances = std::vector<double>;

/// The result of either method of fitting.
struct Estimated {
  Candidate best;
  FitOutcome outcome;
  Variances variances{};
  double standard_error = 0;  ///< An estimate of the log-likelihood has this error.
  std::optional<SearchSummary> search{};
  std::optional<Shrinkage> shrinkage{};
};

/// Returns the options, with a shape's leaves as the reference and with `started` set. Throws unless they
/// suit the data.
FitOptions checked(const Dataset& data, FitOptions options);

/// Matches a model to the data's items by name.
Candidate candidate_for(const Dataset& data, const Model& model);

/// The noise to start from.
inline double first_noise(const FitOptions& options) {
  if (!options.fits_noise) return options.noise;
  return options.start && options.start->noise() > 0 ? options.start->noise() : 0.1;
}

/// Direct maximum likelihood, from the statistics of partial rankings.
Estimated fit_directly(const Objective& objective, const std::optional<Candidate>& given,
                       const FitOptions& options, const Budget& budget);

/// The search. It fits a mixture of partial rankings if `is_graded`, and else any model to any rows.
Estimated fit_by_search(const Dataset& data, bool is_graded, const FitOptions& options,
                        const Resources& resources);
/// A quick search for other weights of the rows, which stops short of the true likelihood.
Candidate refit_by_search(const TrainingData& data, Voters voters, const FitOptions& options,
                          const std::optional<Shrinkage>& shrinkage, const Clock& clock);

inline constexpr int cross_validation_folds = 5;

/// Only the order of a single Mallows model is ever shrunk.
inline bool can_shrink(const FitOptions& options) {
  return options.family == Family::mallows && options.clusters == 1 && options.reference.empty() &&
         !options.start && options.method != FitMethod::direct;
}

/// Throws InputError if there are fewer distinct rows than clusters.
void require_rows_for(const DistinctRows& rows, int clusters);

/// Fills in the items that the rows leave unconnected, and those that only win or lose.
void note_open_order(Fit& fit, const Ranking& order, const Dataset& data);
/// Fills in the neighbours that can swap at no cost, given the pairwise counts of partial rankings.
void note_even_neighbours(Fit& fit, const Ranking& order, const Matrix& beats);

struct Holdout {
  Dataset training;
  Dataset held_out;
};

/// Sets a random `share` of the voters aside. Voters who share a row can land on either side. Both parts
/// keep the rows' lines. Throws InputError if either would be empty.
Holdout hold_out(const Dataset& data, double share, std::uint64_t seed);

/// Picks a random `share` of the voters, and returns how much of each count they make up.
std::vector<double> pick_voters(std::span<const double> counts, double share, Random& random);

/// Draws as many voters as there are, with replacement, and returns the new count of each row.
std::vector<double> resample(std::span<const double> counts, Random& random);

/// Runs the bootstrap, if the options ask for it. `data` are those that it was fitted to.
void add_rank_intervals(Fit& fit, const Dataset& data, FitOptions options, const Resources& resources);

}  // namespace mallownet
