#pragma once

#include <cstdint>
#include <functional>

#include "learn/direct/search.hpp"
#include "learn/search/ascend.hpp"
#include "learn/search/stand_in.hpp"

// The search on the stand-in. Each function improves `current` in place, so that the clock can stop it, and
// leaves the stand-in's value in its log_likelihood.
namespace mallownet {

/// Borda's order or the options', and the theta at which Mallows inverts as large a share of the pairs as the
/// data do.
Candidate first_guess(const Matrix& beats, const FitOptions& options);

Ascent steer_thetas(const StandIn& stand_in, Candidate& current, Patience patience);

/// Under Mallows: gives each item a cost of its own, fits those, and sorts by them. The stand-in is concave
/// in the costs, so this forgets where it started.
void sort_by_free_costs(const StandIn& stand_in, Candidate& current);

/// Under Mallows: one round, which moves every item to where it gains most. Returns the gain.
double move_items(const StandIn& stand_in, Candidate& current, Random& random);

/// The whole search for a Mallows model.
void steer_centre(const StandIn& stand_in, Candidate& current, bool keeps_order, std::uint64_t seed);

/// A likelihood, as the search for a structure needs it. Each call takes what it spends off the seconds.
struct Judge {
  /// How much more often each item beats each other, given the rows, than under the candidate alone.
  std::function<Matrix(const Candidate&, double&)> surprises;
  /// Fits the thetas, and sets the log-likelihood if it can.
  std::function<void(Candidate&, double&)> refit;
};

/// For the wider families: proposes structures while the judge finds them better. Returns whether that ended
/// before the seconds did.
bool restructure(const StandIn& stand_in, Candidate& current, const SearchOptions& options,
                 const Judge& judge, double& seconds);

/// The whole search for a model of a wider family, from `current`, which is one.
bool steer_structure(const StandIn& stand_in, Candidate& current, const SearchOptions& options);

/// All of the above, from a Mallows model up to the options' family.
Candidate steer(const StandIn& stand_in, Candidate start, const FitOptions& options, const Cost& limit);

}  // namespace mallownet
