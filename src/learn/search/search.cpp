#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "learn/methods.hpp"
#include "learn/search/incumbent.hpp"
#include "learn/search/surrogate_search.hpp"
#include "mallownet/error.hpp"
#include "work/costs.hpp"

// The search for any partial orders. For each family in turn, from Mallows up, the surrogate finds a model
// and the true likelihood finishes it.
namespace mallownet {
namespace {

// The families after `narrower`, up to the one that is asked for.
std::vector<Family> wider_families(Family narrower, const FitOptions& options) {
  std::vector<Family> families;
  for (const Family family : {Family::generalized_mallows, Family::tree})
    if (family > narrower && family <= options.family && (family == Family::tree || !options.shape))
      families.push_back(family);
  return families;
}

// The same distribution. Only Mallows is ever widened to a fixed shape.
Model widened(const Model& model, Family family, const FitOptions& options) {
  if (!options.shape) return as_family(model, family);
  return options.shape->with_thetas(std::vector(model.size() - 1, model.node(0).theta))
      .with_noise(model.noise());
}

SearchOptions search_options(const FitOptions& options, Family family, const Cost& limit) {
  return {family, !options.reference.empty(), options.shape.has_value(), limit, options.seed};
}

class Search {
 public:
  Search(const DistinctRows& rows, const FitOptions& options, const Resources& resources,
         const Budget& budget)
      : options_(options),
        resources_(resources),
        surrogate_(rows, budget, options.fits_noise),
        incumbent_(rows, scoring_for(options, rows.size()).approximate, budget) {}

  Estimated run(Candidate start) {
    try {
      const Family first = start.model.family();
      if (options_.start) score_first(start);
      if (!options_.start || first == options_.family)
        first == Family::mallows ? fit_mallows(start) : finish();
      for (const Family family : wider_families(first, options_))
        if (!widen(family)) break;
      if (options_.fits_noise || incumbent_.best().model.family() != Family::mallows)
        std::tie(variances_, errors_) =
            variances_of(incumbent_, options_.fits_noise, share(costs::errors_share));
    } catch (const OutOfTime&) {
      outcome_ = FitOutcome::out_of_time;
      if (incumbent_.trace().empty()) score_first(start);
    }
    return result();
  }

 private:
  double share(double of_limit) const { return of_limit * options_.time_limit; }

  // No clock cuts this short.
  void score_first(const Candidate& candidate) {
    incumbent_.offer(candidate, incumbent_.plan(candidate, resources_).solve(resources_));
  }

  void fit_mallows(Candidate& current) {
    search_centre(surrogate_, current, !options_.reference.empty(), options_.seed);
    if (options_.fits_noise) return finish_noisy(current);
    double information = guess_information(surrogate_, current);
    RowPlan plan = incumbent_.plan(current, resources_);
    if (const std::optional<EstimateOptions> rough = rough_estimates(plan))
      return fit_slow_theta(current, information, *rough);
    incumbent_.offer(current, std::move(plan).solve(resources_));
    double seconds = share(costs::polish_share);
    const bool is_cheap = 8 * incumbent_.scores().seconds < seconds;
    variances_ = {{1 / (information = finish_theta(incumbent_, information, false))}};
    if (polish(incumbent_, options_.reference.empty(), seconds) > 0 || is_cheap)
      information = finish_theta(incumbent_, information, is_cheap);
    variances_ = {{information > 1e-3 ? 1 / information : 0}};
  }

  // Theta and the noise stand in for each other in part, so they move together, by their gradients.
  void finish_noisy(const Candidate& surrogate_best) {
    const double allowed = share(costs::finishing_share);
    score_first(surrogate_best);
    const bool is_cheap = 300 * incumbent_.scores().seconds < allowed;
    double seconds = share(costs::polish_share);
    Refitted last = refit_best(allowed, is_cheap ? 1e-7 : 0.05);
    if (polish(incumbent_, options_.reference.empty(), seconds) > 0)
      last = refit_best(allowed, is_cheap ? 1e-7 : 0.05);
    conclude(last, is_cheap);
  }

  // Those to fit theta on, if they would save much.
  std::optional<EstimateOptions> rough_estimates(const RowPlan& plan) const {
    FitOptions estimating = options_;
    estimating.approximate = options_.approximate.value_or(EstimateOptions{options_.seed});
    EstimateOptions rough = *scoring_for(estimating, incumbent_.rows().size()).approximate;
    rough = {~rough.seed, rough.effort / 5};
    double seconds = 0;
    for (const Cost& cost : plan.costs()) seconds += std::min(cost.seconds, rough.effort);
    const bool saves = total_cost(plan.costs()).seconds > std::max(5 * seconds, share(costs::polish_share));
    return plan.has_estimates() || saves ? std::optional(rough) : std::nullopt;
  }

  void fit_slow_theta(Candidate& current, double guess, const EstimateOptions& rough) {
    const auto bracket = unless_refused([&] { return bracket_theta(incumbent_, current, guess, rough); });
    score_first(current);
    if (!bracket && incumbent_.scores().standard_error == 0) {
      variances_ = {{1 / finish_theta(incumbent_, guess, false)}};
      return;
    }
    const double theta = current.model.node(0).theta;
    const auto information = bracket ? bracket->information(theta, incumbent_.scores()) : std::nullopt;
    variances_ = {{1 / information.value_or(guess)}};
    if (!information) errors_ = ErrorSource::stand_in;
    has_stand_in_thetas_ = !bracket;
  }

  // Returns whether there was time to fit a model of the family.
  bool widen(Family family) {
    const double seconds = share(costs::finishing_share);
    const Candidate narrower = incumbent_.best();
    Candidate surrogate_best{narrower.order, widened(narrower.model, family, options_)};
    if (!is_in_reach(surrogate_best, 2 * seconds)) return false;
    const Cost limit{share(costs::surrogate_share), resources_.memory_bytes};
    const bool has_converged =
        search_structure(surrogate_, surrogate_best, search_options(options_, family, limit));
    if (incumbent_.offer(surrogate_best, 2 * seconds) < 0) {
      const Model same = widened(narrower.model, family, options_);
      if (!Gradients::plan(incumbent_, {narrower.order, same}, seconds / 3)) return false;
      refit(surrogate_best, seconds / 4, 0.01);
      if (incumbent_.offer(surrogate_best, 2 * seconds) < 0)
        incumbent_.offer({narrower.order, same}, incumbent_.scores());
    }
    variances_ = {};
    outcome_ = has_converged ? FitOutcome::converged : FitOutcome::out_of_work;
    finish();
    return true;
  }

  // Whether it still could be scored once its thetas differ.
  bool is_in_reach(Candidate candidate, double seconds) const {
    std::vector<double> thetas = candidate.model.thetas();
    for (std::size_t t = 0; t < thetas.size(); ++t) thetas[t] += 1e-9 * (t + 1);
    candidate.model = candidate.model.with_thetas(thetas);
    const auto plan = unless_refused([&] {
      return incumbent_.plan(candidate, incumbent_.budget().share(0, {seconds, HUGE_VAL}));
    });
    return plan && total_cost(plan->costs()).seconds <= seconds;
  }

  struct Refitted {
    double seconds;
    bool converged;
  };

  // By exact gradients. Nothing if the seconds allow for no step.
  std::optional<Refitted> refit(Candidate& candidate, double seconds, double tolerance) const {
    const std::optional<Gradients> gradients = Gradients::plan(incumbent_, candidate, seconds / 3);
    if (!gradients) return std::nullopt;
    const Ascent ascent = ascend_thetas(
        candidate, [&](const Candidate& trial) { return gradients->total(trial.model); }, surrogate_,
        max_fitted_theta, {tolerance * surrogate_.unit(), seconds / gradients->seconds()});
    return Refitted{ascent.evaluations * gradients->seconds() + incumbent_.scores().seconds,
                    ascent.converged};
  }

  // Finishes a model of a wider family: first its structure, if the true likelihood is cheap, and then its
  // thetas.
  void finish() {
    const double allowed = share(costs::finishing_share);
    const bool is_cheap = 300 * incumbent_.scores().seconds < allowed;
    for (double seconds = allowed / 2; is_cheap && !options_.shape && seconds > 0;) {
      const double before = incumbent_.best().log_likelihood;
      seconds -= refit_best(seconds, 0.01).seconds;
      restructure_exactly(seconds);
      polish(incumbent_, options_.reference.empty(), seconds);
      if (incumbent_.best().log_likelihood < before + 0.05 * surrogate_.unit()) break;
    }
    conclude(refit_best(allowed, is_cheap ? 1e-7 : 0.05), is_cheap);
  }

  void conclude(const Refitted& last, bool is_cheap) {
    if (is_cheap) settle_on_bounds(incumbent_, share(costs::errors_share));
    has_stand_in_thetas_ = last.seconds == 0;
    if (!last.converged && incumbent_.scores().standard_error == 0) outcome_ = FitOutcome::out_of_work;
  }

  Refitted refit_best(double seconds, double tolerance) {
    Candidate candidate = incumbent_.best();
    const std::optional<Refitted> refitted = refit(candidate, seconds, tolerance);
    if (refitted && candidate.log_likelihood > incumbent_.best().log_likelihood)
      incumbent_.offer(candidate, HUGE_VAL);
    return refitted.value_or(Refitted{0, false});
  }

  void restructure_exactly(double& seconds) {
    const auto on_likelihood = [&](Candidate& trial, double& left) {
      left -= refit(trial, left, 0.01).value_or(Refitted{incumbent_.scores().seconds, false}).seconds;
    };
    Candidate current = incumbent_.best();
    const Cost limit{seconds, resources_.memory_bytes};
    restructure(surrogate_, current, search_options(options_, current.model.family(), limit),
                {std::bind_front(exact_residuals, std::cref(incumbent_)), on_likelihood}, seconds);
    if (current.log_likelihood > incumbent_.best().log_likelihood) incumbent_.offer(current, HUGE_VAL);
  }

  Estimated result() {
    const Candidate& best = incumbent_.best();
    if (best.model.family() != options_.family && outcome_ == FitOutcome::converged)
      outcome_ = FitOutcome::out_of_work;
    variances_.of_thetas.resize(best.model.thetas().size(), NAN);
    return {best, outcome_, variances_, incumbent_.scores().standard_error,
            SearchSummary{incumbent_.trace(), errors_, has_stand_in_thetas_,
                          estimated_rows(incumbent_.rows(), incumbent_.scores())}};
  }

  const FitOptions& options_;
  const Resources& resources_;
  Surrogate surrogate_;
  Incumbent incumbent_;
  FitOutcome outcome_ = FitOutcome::converged;
  Variances variances_;
  ErrorSource errors_ = ErrorSource::curvature;
  bool has_stand_in_thetas_ = false;
};

}  // namespace

Estimated fit_by_search(const DistinctRows& rows, const Candidate& start, const FitOptions& options,
                        const Resources& resources, const Budget& budget) {
  return Search(rows, options, resources, budget).run(start);
}

Candidate search_surrogate(const Surrogate& surrogate, Candidate start, const FitOptions& options,
                           const Cost& limit) {
  search_centre(surrogate, start, !options.reference.empty(), options.seed);
  for (const Family family : wider_families(Family::mallows, options)) {
    start.model = widened(start.model, family, options);
    search_structure(surrogate, start,
                     search_options(options, family, {limit.seconds / 2, limit.memory_bytes}));
  }
  return start;
}

}  // namespace mallownet
