#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "learn/methods.hpp"
#include "learn/mixture/em.hpp"
#include "learn/search/bradley_terry.hpp"
#include "learn/search/shrinkage.hpp"
#include "learn/search/true_likelihood.hpp"
#include "mallownet/error.hpp"
#include "support/text.hpp"

// The search, which fits every mixture, and single models wherever the rows are not all partial rankings. It
// takes each family in turn, from Mallows up to the one that is asked for.
//
//  1. Explore: find a structure by quick means. Bradley-Terry strengths give the starts, and the surrogate
//     improves them. Mixtures on partial rankings take EM in closed form instead.
//  2. Finish: climb the true likelihood from there, as far as the time allows.
//
// Cross-validation may first prefer the shrunk model, which then takes the place of both steps.
namespace mallownet {
namespace {

// A step that others follow takes this share of the time that is left. What it does not use goes to them.
constexpr double step_share = 0.4;

// Step 1. A refit for the bootstrap does no more than this.
class Explorer {
 public:
  Explorer(const TrainingData& data, Voters voters, const FitOptions& options, const Clock& clock)
      : data_(data), voters_(voters), options_(options), clock_(clock), surrogate_(data, options, clock) {}

  Candidate refit(const std::optional<Shrinkage>& shrinkage) {
    start(shrinkage ? shrinkage->ridge : weakest_ridge);
    for (; current_.family() < options_.family; current_ = widened(current_))
      explore(clock_.share(step_share));
    if (!shrinkage) explore(clock_);
    return joined(*data_.rows.data, current_);
  }

 protected:
  // Sets `current_` to a single Mallows model.
  void start(double ridge) {
    std::vector<double> strengths(data_.items());
    current_ = {{fit_strengths(strengths, data_, voters_, ridge, options_, clock_.share(step_share))}};
    if (!options_.reference.empty()) current_.clusters[0].order = options_.reference;
  }

  // Returns whether it stopped gaining before the stage ended.
  bool explore(const Clock& stage) {
    if (data_.graphs.empty()) return search_clusters(data_.rows, voters_, current_, options_, stage);
    if (current_.size() < options_.clusters) return try_starts(stage);
    surrogate_.climb(current_, voters_, stage, stage);
    const bool moves = current_.family() == Family::mallows && options_.reference.empty();
    return stage.left() > (moves ? surrogate_.move_seconds(voters_) : 0);
  }

  // The same distribution in the next family. A fixed tree follows Mallows at once.
  Mixture widened(Mixture mixture) const {
    const Family wider = mixture.family() == Family::mallows ? Family::generalized_mallows : Family::tree;
    for (Candidate& cluster : mixture.clusters) {
      const Model& model = cluster.model;
      cluster.model = options_.shape
                          ? options_.shape->with_thetas(std::vector(model.size() - 1, model.node(0).theta))
                                .with_noise(model.noise())
                          : as_family(model, wider);
    }
    return mixture;
  }

  const TrainingData& data_;
  Voters voters_;
  const FitOptions& options_;
  Clock clock_;
  Surrogate surrogate_;
  Mixture current_;

 private:
  // A mixture has many peaks. So it climbs from fresh starts until several in a row find no higher one.
  bool try_starts(const Clock& stage) {
    constexpr int fewest_failures = 3;
    constexpr int most_failures = 20;
    constexpr double patience_share = 0.005;  // Of the time limit. Quick starts get more tries.
    constexpr double higher_peak = 0.5;
    Random random(options_.seed);
    Clock patience = stage;
    int failures = 0;
    do {
      Mixture trial = random_start(random, stage.share(step_share));
      const bool is_first = current_.size() < options_.clusters;
      if (is_first) current_ = trial;
      surrogate_.climb(trial, voters_, stage, stage);
      const double gain = trial.log_likelihood - surrogate_.evaluate(current_, voters_).value;
      if (gain > 0) current_ = std::move(trial);
      failures = is_first || gain > higher_peak ? 0 : failures + 1;
      if (failures == 0) patience = stage.within(patience_share * options_.seconds());
    } while (stage.left() > 0 && failures < (patience.left() > 0 ? most_failures : fewest_failures));
    return failures > 0;
  }

  // Starts from random orders, and takes a few steps of EM. Each sorts a cluster's items by their
  // Bradley-Terry strengths among its members, which moves them further and sooner than the surrogate would.
  Mixture random_start(Random& random, const Clock& stage) {
    constexpr int steps = 10;
    constexpr double ridge = 0.3;       // It keeps a small cluster from collapsing onto a few voters.
    constexpr double usual_spread = 5;  // This is theta times the number of items.
    const int m = data_.items();
    std::vector<double> strengths(m);
    Mixture mixture;
    while (mixture.size() < options_.clusters) {
      for (double& strength : strengths) strength = random.uniform();
      mixture.clusters.push_back({by_score(strengths),
                                  Model::mallows(m, usual_spread / m).with_noise(first_noise(options_)), 0,
                                  1.0 / options_.clusters});
    }
    for (int step = 0; step < steps && stage.left() > 0; ++step)
      surrogate_.improve_each(mixture, voters_, [&](Candidate& cluster, Voters members) {
        cluster = fit_strengths(strengths, data_, members, ridge, options_, stage);
        cluster.weight = sum_of(members) / sum_of(voters_);
        return 0.0;
      });
    return mixture;
  }
};

// It adds step 2, and holds the best model so far.
class Learner : Explorer {
 public:
  Learner(const TrainingData& data, const FitOptions& options, const Resources& resources,
          const Budget& grace)
      : Explorer(data, data.rows.voters, options, Clock(grace, planned_share * options.seconds())),
        resources_(resources),
        grace_(grace),
        truth_(data, options, clock_) {}

  Estimated run() try {
    const double kept_for_scoring = prepare();
    const Budget guard = guard_until(options_.seconds() - kept_for_scoring, options_, resources_);
    clock_.guard_by(guard);
    try {
      clock_.spend(planned_share * kept_for_scoring);
      if (!shrink()) maximise();
    } catch (const OutOfTime&) {
      result_.outcome = FitOutcome::out_of_time;
    }
    for (; current_.size() < options_.clusters; current_.clusters.push_back(current_.clusters[0]))
      current_.clusters[0].weight /= 2;
    if (!best_ || (result_.outcome == FitOutcome::out_of_time && current_.family() == Family::mallows))
      offer(score_current());
    clock_.guard_by(grace_);
    try {
      if (!result_.shrinkage) find_variances();
    } catch (const OutOfTime&) {  // The errors are left out.
    }
    return result();
  } catch (LimitError& error) {
    clock_.guard_by(grace_);
    error.has_estimate = !options_.approximate && !data_.graphs.empty() && truth_.is_estimable(current_);
    throw;
  }

 private:
  // The time for the reported likelihood. Without `approximate`, every row must be scored.
  double scoring_seconds() const {
    return options_.approximate ? estimate_share * with_grace(options_.seconds()) : HUGE_VAL;
  }

  // Finds a first model, refuses the fit if that one cannot be scored in time, and returns the seconds to
  // keep for scoring the last.
  double prepare() {
    constexpr double usual_ridge = 1;  // If the clock stops the search, this start predicts fairly well.
    constexpr double most_kept = 0.8;
    start(usual_ridge);
    if (options_.start)
      current_ = {{candidate_for(*data_.rows.data, options_.start->with_noise(first_noise(options_)))}};
    const double seconds = truth_.price(current_, resources_.seconds);
    if (!options_.approximate && seconds > with_grace(options_.seconds()))
      throw LimitError(
          fmt::format(
              "{}: one exact likelihood is predicted to take {}, which is more than the time limit of {}",
              data_.rows.data->source, show_seconds(seconds), show_seconds(options_.seconds())),
          Setting::time_limit, seconds, options_.seconds());
    if (options_.start) offer(score_current());
    return std::min({seconds, scoring_seconds(), most_kept * options_.seconds()});
  }

  // Returns whether the model is a shrunk one.
  bool shrink() {
    constexpr double fewest_mentions = 40;  // Twenty games. On fewer, cross-validation tells nothing.
    const double voters = sum_of(voters_);
    if (options_.shrink == Shrink::no || !can_shrink(options_) ||
        (options_.shrink == Shrink::automatic &&
         (voters < cross_validation_folds || voters * sum_of(data_.named) < fewest_mentions)))
      return false;
    const CrossValidation found = cross_validate(data_, surrogate_, options_, clock_.share(1 - step_share));
    if (options_.shrink == Shrink::automatic && !found.prefers_shrinking) return false;
    start(found.shrinkage.ridge);
    current_.clusters[0].model = found.model;
    result_.shrinkage = found.shrinkage;
    return true;
  }

  void maximise() {
    if (!options_.start && options_.clusters == 1) start(weakest_ridge);
    if (!options_.start || current_.family() == options_.family) fit_family();
    while (best_->family() < options_.family && best_->family() == current_.family()) {
      current_ = widened(*best_);
      if (is_in_reach(current_)) fit_family();
    }
    if (best_->family() != options_.family) result_.outcome = FitOutcome::out_of_work;
  }

  // Returns whether the model could be scored in the time left. Equal thetas make inference far quicker, so
  // they are first set slightly apart.
  bool is_in_reach(Mixture mixture) {
    constexpr double apart = 1e-9;
    std::vector<double> thetas = mixture.clusters[0].model.thetas();
    for (std::size_t t = 0; t < thetas.size(); ++t) thetas[t] += apart * (t + 1);
    mixture.clusters[0].model = mixture.clusters[0].model.with_thetas(thetas);
    const double seconds = clock_.left() / 2;
    return unless_refused([&] { return truth_.price(mixture, seconds); }).value_or(HUGE_VAL) < seconds;
  }

  void fit_family() {
    const bool has_settled =
        explore(clock_.share(current_.family() == Family::mallows ? step_share : step_share / 2));
    const Clock stage = clock_.share(current_.family() == options_.family ? 1 : step_share);
    const std::optional<bool> is_at_peak =
        unless_refused([&] { return finish(stage); }).value_or(std::nullopt);
    const bool is_exact = is_at_peak && !truth_.is_rough();
    const bool is_taken = offer(is_exact ? Score{current_.log_likelihood} : score_current());
    if (!is_taken && current_.family() != best_->family()) return;
    summary_.has_stand_in_thetas = !is_at_peak;
    result_.outcome = has_settled && is_at_peak.value_or(data_.graphs.empty()) ? FitOutcome::converged
                                                                               : FitOutcome::out_of_work;
  }

  Score score_current() { return truth_.total(current_, scoring_seconds(), grace_); }

  // Returns whether the parameters are at a peak of the true likelihood, or nothing if it is too slow to try.
  std::optional<bool> finish(const Clock& stage) {
    constexpr double polish_share = 0.01;  // Of the time limit, for a single Mallows model's order.
    // A wider structure is only worth trying if there is time for so many evaluations.
    constexpr double restructure_steps = 100;
    // EM in closed form has reached the peak but for rounding, so an evaluation is worth only so many
    // seconds.
    constexpr double quick_check = 5e-3;
    truth_.price(current_, stage.left());
    const double each = current_.size() * truth_.seconds();
    // A step takes two evaluations, though the first often shows that none is needed.
    if (1.5 * each > stage.left() || (data_.graphs.empty() && each > quick_check)) return std::nullopt;
    Clock for_structure = stage.share(step_share);
    if (current_.family() != Family::mallows) {
      for_structure = stage.share(restructure_steps * each < stage.left() ? step_share : 0);
    } else if (current_.size() == 1) {
      for_structure = stage.within(polish_share * options_.seconds());
    }
    if (best_ && !truth_.is_rough()) {
      tune(current_, truth_.criterion(current_, voters_), stage.share(step_share));
      if (current_.log_likelihood < best_->log_likelihood)
        current_ = best_->family() == current_.family() ? *best_ : widened(*best_);
    }
    const bool is_at_peak = truth_.climb(current_, voters_, stage, for_structure);
    settle_on_bounds(stage);
    return is_at_peak;
  }

  // Where no voter needs an inversion, theta creeps up without end. So large ones try the bound itself.
  void settle_on_bounds(const Clock& stage) {
    for (int k = 0; k < current_.size(); ++k)
      for (std::size_t t = 0; t < current_.clusters[k].model.thetas().size() && stage.left() > 0; ++t) {
        std::vector<double> thetas = current_.clusters[k].model.thetas();
        if (std::exchange(thetas[t], max_fitted_theta) < flat_theta) continue;
        Mixture trial = current_;
        trial.clusters[k].model = trial.clusters[k].model.with_thetas(thetas);
        trial.log_likelihood = truth_.evaluate(trial, voters_).value;
        if (trial.log_likelihood >= current_.log_likelihood) current_ = std::move(trial);
      }
  }

  // Keeps `current_` as the best, unless it is worse by more than rounding.
  bool offer(Score total) {
    constexpr double rounding = 1e-12;
    if (best_ && !(total.log_likelihood >= total_.log_likelihood * (1 + rounding))) return false;
    if (best_ && total.log_likelihood <= total_.log_likelihood) {
      total = total_;
    } else {
      summary_.trace.push_back(total.log_likelihood / data_.scale);
    }
    total_ = total;
    current_.log_likelihood = total.log_likelihood;
    std::ranges::stable_sort(current_.clusters, std::greater(), &Candidate::weight);
    best_ = current_;
    return true;
  }

  // By the curvature of the true likelihood if there is time, and else by the surrogate's.
  void find_variances() {
    constexpr double errors_share = 0.1;  // Of the time limit, for each cluster.
    const double steps = best_->size() * (best_->clusters[0].model.thetas().size() + options_.fits_noise);
    const double seconds = best_->size() * errors_share * options_.seconds();
    const auto under = [&](Likelihood& likelihood) {
      return variances_of(*best_, likelihood.criterion(*best_, voters_), sum_of(voters_));
    };
    const auto exact = [&] {
      truth_.price(*best_, seconds);
      return !truth_.is_rough() && steps * truth_.seconds() < seconds ? under(truth_) : Variances();
    };
    if (!truth_.is_rough()) result_.variances = unless_refused(exact).value_or(Variances());
    if (!result_.variances.empty() || data_.graphs.empty() ||
        2 * best_->size() * steps * surrogate_.pass_seconds(voters_) > seconds)
      return;
    result_.variances = under(surrogate_);
    summary_.errors = ErrorSource::stand_in;
  }

  Estimated result() {
    result_.best = joined(*data_.rows.data, *best_);
    result_.best.log_likelihood = total_.log_likelihood / data_.scale;
    result_.standard_error = total_.standard_error / data_.scale;
    for (double& variance : result_.variances) variance *= data_.scale;
    summary_.estimated_rows = total_.estimated_rows;
    if (!data_.graphs.empty()) result_.search = summary_;
    return result_;
  }

  static constexpr double estimate_share = 1.0 / 3;  // Of the time limit, for an estimated likelihood.

  const Resources& resources_;
  const Budget& grace_;
  TrueLikelihood truth_;
  std::optional<Mixture> best_;
  Score total_{NAN};
  SearchSummary summary_;
  Estimated result_{{{}, Model::mallows(1, 0)}, FitOutcome::converged};
};

}  // namespace

Estimated fit_by_search(const Dataset& data, bool is_graded, const FitOptions& options,
                        const Resources& resources) {
  const Budget grace = guard_until(with_grace(options.seconds()), options, resources);
  const TrainingData training(data, !is_graded, grace);
  require_rows_for(training.rows, options.clusters);
  constexpr double share_bytes = 100;  // With the copies that trials hold.
  resources.require({.memory_bytes = share_bytes * options.clusters * training.rows.size()},
                    data.source + ": holding each row's share in each cluster");
  return Learner(training, options, resources, grace).run();
}

Candidate refit_by_search(const TrainingData& data, Voters voters, const FitOptions& options,
                          const std::optional<Shrinkage>& shrinkage, const Clock& clock) {
  return Explorer(data, voters, options, clock).refit(shrinkage);
}

}  // namespace mallownet
