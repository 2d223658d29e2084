#pragma once

#include <cstdint>
#include <functional>

#include "learn/direct/search.hpp"
#include "learn/search/ascend.hpp"
#include "learn/search/surrogate.hpp"

// The search on the surrogate. Each function improves `current` in place, so that the clock can stop it, and
// leaves the surrogate's value in its log_likelihood.
namespace mallownet {

/// Borda's order or the options', and the theta at which Mallows inverts as large a share of the pairs as the
/// data do.
Candidate first_guess(const Matrix& beats, const FitOptions& options);

Ascent fit_surrogate_thetas(const Surrogate& surrogate, Candidate& current, StoppingRule stopping);

/// Under Mallows: one round, which moves every item to where it gains most. Returns the gain.
double move_items(const Surrogate& surrogate, Candidate& current, Random& random);

/// The whole search for a Mallows model.
void search_centre(const Surrogate& surrogate, Candidate& current, bool keeps_order, std::uint64_t seed);

/// A likelihood, as the search for a structure needs it. Each call takes what it spends off the seconds.
struct StructureLikelihood {
  /// How much more often each item beats each other, given the rows, than under the candidate alone.
  std::function<Matrix(const Candidate&, double&)> residuals;
  /// Fits the thetas, and sets the log-likelihood if it can.
  std::function<void(Candidate&, double&)> refit;
};

/// For the wider families: proposes structures while the likelihood finds them better. Returns whether that
/// ended before the seconds did.
bool restructure(const Surrogate& surrogate, Candidate& current, const SearchOptions& options,
                 const StructureLikelihood& likelihood, double& seconds);

/// The whole search for a model of a wider family, from `current`, which is one.
bool search_structure(const Surrogate& surrogate, Candidate& current, const SearchOptions& options);

/// All of the above, from a Mallows model up to the options' family.
Candidate search_surrogate(const Surrogate& surrogate, Candidate start, const FitOptions& options,
                           const Cost& limit);

}  // namespace mallownet
