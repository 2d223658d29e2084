#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/direct/search.hpp"
#include "learn/em/steps.hpp"
#include "learn/methods.hpp"
#include "mallownet/error.hpp"
#include "numeric/random.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

// Borda's order, and the theta at which Mallows inverts as large a share of the pairs as the data do.
Candidate starting_model(const Matrix& beats, const FitOptions& options) {
  const int m = beats.rows();
  Ranking order = options.reference.empty() ? borda_order(beats) : options.reference;
  const double inverted = inversions_by_theta(Model::mallows(m, 0), order, beats).front();
  const double share = (inverted + 1) / (std::reduce(beats.cells().begin(), beats.cells().end()) + 2);
  const double theta = Objective({1, Matrix(m, m)}).fit_mallows(share * m * (m - 1) / 2).theta;
  return {std::move(order),
          options.shape ? options.shape->with_thetas(std::vector(m - 1, theta)) : Model::mallows(m, theta)};
}

// Restates a > b, a > c as a > {b, c}. Small rows spend most of their time on planning, which goes by chains.
Dataset with_pairs_grouped(Dataset data) {
  for (Row& row : data.rows) {
    std::vector<Chain> chains;
    for (const Chain& chain : row.order.chains()) {
      if (chain.size() == 2 && !chains.empty() && chains.back().size() == 2 && chains.back()[0] == chain[0]) {
        chains.back()[1].insert(chains.back()[1].end(), chain[1].begin(), chain[1].end());
      } else {
        chains.push_back(chain);
      }
    }
    row.order = PartialOrder(row.order.size(), std::move(chains));
  }
  return data;
}

bool has_same_structure(const Candidate& a, const Candidate& b) {
  return a.order == b.order && has_same_shape(a.model, b.model);
}

class Em {
 public:
  Em(const Dataset& data, const Matrix& beats, const FitOptions& options, const Resources& resources,
     const Budget& budget)
      : options_(options),

        budget_(budget),
        random_(options.seed),
        ascent_(data, starting_model(beats, options), options.time_limit * costs::likelihood_share, resources,
                budget) {}

  Estimated run() {
    try {
      // Each family goes on from the best of the narrower one, so it never ends below it.
      for (climb(); family() != options_.family; climb())
        ascent_.widen_to(family() == Family::mallows ? Family::generalized_mallows : Family::tree);
      const Matrix spread = finish_thetas();
      std::vector<double> variances = ascent_.best().model.thetas();
      for (int t = 0; t < std::ssize(variances); ++t)
        variances[t] = is_on_bound(variances[t]) || spread.rows() == 0 ? NAN : spread[t][t];
      return {ascent_.best(), FitOutcome::converged, std::move(variances), ascent_.summary()};
    } catch (const OutOfTime&) {
      if (family() != options_.family) ascent_.widen_to(options_.family);
      const std::vector<double> unknown(ascent_.best().model.thetas().size(), NAN);
      return {ascent_.best(), FitOutcome::out_of_time, unknown, ascent_.summary()};
    }
  }

 private:
  Family family() const { return ascent_.best().model.family(); }

  // A gain that is not worth another E step. A lone theta is cheap to finish without one.
  double tolerance() {
    return family() == Family::mallows ? 0.2 : ascent_.summary().sampled_rows > 0 ? 0.05 : 0.005;
  }

  void climb() {
    iterate();
    while (move_structure() && iterate() > tolerance()) continue;
  }

  bool move_structure() {
    if (options_.shape) return false;
    bool moved = false;
    if (options_.reference.empty()) {
      moved = move_items(ascent_, 0);
      // Longer walks take up to about ten likelihoods an item.
      if (10 * ascent_.best().model.size() * ascent_.seconds() <
          options_.time_limit * costs::long_walks_share)
        moved |= move_items(ascent_, 1);
    }
    if (family() == Family::tree) moved |= rotate_nodes(ascent_);
    return moved;
  }

  // Returns the gain.
  double iterate() {
    const double start = ascent_.best().log_likelihood;
    while (std::optional<Expectation> expectation = expect_at_best()) {
      const Candidate from = ascent_.best();
      maximise(*expectation, from);
      if (has_same_structure(ascent_.best(), from))
        search_line(ascent_, from, scoring_step(expectation->scores, ascent_.rows().voters));
      if (ascent_.best().log_likelihood < from.log_likelihood + tolerance()) break;
    }
    return ascent_.best().log_likelihood - start;
  }

  // The M step, and then bolder ones for as long as they do better.
  void maximise(const Expectation& expectation, const Candidate& from) {
    for (double factor = 1; factor < 100; factor *= 2.5) {
      const SearchOptions search{
          family(), !options_.reference.empty(), options_.shape.has_value(),
          Cost{options_.time_limit * costs::m_step_share, budget_.limit().memory_bytes}, random_.bits()};
      const Candidate next =
          search_structure(Objective(expectation.amplified(factor)), from, search, budget_).best;
      if (factor > 1 && has_same_structure(next, ascent_.best()))
        continue;  // The line search does that better.
      if (ascent_.offer(next.order, next.model) <= 0) return;
    }
  }

  // None if even draws are out of reach, as they can be for a model whose likelihood is not.
  std::optional<Expectation> expect_at_best() {
    try {
      Expectation expectation = expect(ascent_.rows(), ascent_.best(),
                                       options_.time_limit * costs::e_step_share, random_.bits(), budget_);
      ascent_.summary().sampled_rows = std::max(ascent_.summary().sampled_rows, expectation.sampled_rows);
      return expectation;
    } catch (const LimitError&) {
      ++ascent_.summary().models_out_of_reach;
      return std::nullopt;
    }
  }

  // Newton's method on the exact likelihood, where that is affordable. Returns the thetas' covariance, if
  // any.
  Matrix finish_thetas() {
    settle_on_bounds(ascent_);
    while (const std::optional<Curvature> curvature =
               exact_curvature(ascent_, options_.time_limit * costs::curvature_share)) {
      const Candidate from = ascent_.best();
      Matrix spread = covariance(curvature->information, from.model.thetas());
      search_line(ascent_, from, newton_step(curvature->gradient, spread));
      settle_on_bounds(ascent_);
      if (ascent_.best().log_likelihood < from.log_likelihood + 1e-4) return spread;
    }
    const std::optional<Expectation> expectation = expect_at_best();
    if (!expectation) return {};
    ascent_.summary().errors_from_scores = true;
    return covariance(empirical_information(expectation->scores, ascent_.rows().voters),
                      ascent_.best().model.thetas());
  }

  const FitOptions& options_;

  const Budget& budget_;
  Random random_;
  Ascent ascent_;
};

}  // namespace

Estimated fit_by_em(const Dataset& data, const Matrix& beats, const FitOptions& options,
                    const Resources& resources, const Budget& budget) {
  const Dataset grouped = with_pairs_grouped(data);
  return Em(grouped, beats, options, resources, budget).run();
}

}  // namespace mallownet
