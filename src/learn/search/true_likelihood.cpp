#include "learn/search/true_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "estimate/sampling.hpp"
#include "learn/moments.hpp"
#include "learn/search/surrogate.hpp"
#include "mallownet/error.hpp"
#include "numeric/spans.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

std::vector<std::size_t> shuffled_rows(std::size_t rows, std::uint64_t seed) {
  std::vector<std::size_t> order(rows);
  Random random(seed);
  for (int i = 0; i < std::ssize(order); ++i) std::swap(order[i] = i, order[random.below(i + 1)]);
  return order;
}

// In the order of their lines, as a refusal lists them.
DistinctRows batch_of(const DistinctRows& rows, std::span<std::size_t> picked) {
  std::ranges::sort(picked);
  return rows.only(picked);
}

}  // namespace

Candidate joined(const Dataset& data, const Mixture& mixture) {
  if (mixture.size() == 1) return mixture.clusters[0];
  const auto named = [&](const Candidate& cluster) {
    return Cluster{cluster.weight, cluster.model.with_names(data.names.of(cluster.order))};
  };
  return {mixture.clusters[0].order, Model::mixture(transformed(mixture.clusters, named))};
}

double TrueLikelihood::price(const Mixture& mixture, double seconds) {
  // Planning a row gets slower with the items, so a large catalogue has a smaller sample.
  const std::size_t sample_size = std::clamp(30'000 / data_.items(), 8, 64);
  constexpr double rough_share = 1.0 / 8;   // Of the final effort. Tuning takes four such scores, or more.
  constexpr double scores_for_terms = 2.5;  // A difference takes two or three, and a gradient costs as much.
  constexpr double replanning = 0.25;       // One plan serves about four evaluations.
  std::vector<std::size_t> picked = shuffled_rows(data_.rows.size(), options_.seed);
  picked.resize(std::min(picked.size(), sample_size));
  const DistinctRows sample = batch_of(data_.rows, picked);
  const Candidate& cluster = mixture.clusters[0];
  const std::optional<EstimateOptions> approximate = estimates();
  limit_ = seconds;
  const RowPlan planned(cluster.model, places_in(cluster.order), sample, approximate, resources());
  rough_.reset();
  if (planned.has_estimates()) rough_ = {~approximate->seed, rough_share * approximate->effort};

  const double planning = planned.planning();
  double solving = 0;
  for (const Cost& cost : planned.costs())
    solving += std::min(cost.seconds, rough_ ? rough_->effort : HUGE_VAL);
  const double times = static_cast<double>(data_.rows.size()) / sample.size();
  reuses_plans_ =
      mixture.family() != Family::mallows || options_.fits_noise || (!rough_ && planning > solving);
  seconds_ = times * scores_for_terms * (solving + (reuses_plans_ ? replanning * planning : planning));
  return total_seconds_ = options_.clusters * times * planned.seconds();
}

// The rows are scored in a random order, so those that are done are a simple random sample of n of the N.
// Each gives the surrogate's error on its row. The surrogate's total plus N times their mean is then an
// unbiased estimate, with the variance N (N - n) / n times their own, plus N / n times that of any estimated
// rows.
Score TrueLikelihood::total(const Mixture& mixture, double seconds, const Budget& guard) {
  constexpr double batch_seconds = 0.1;     // The guard can cut a batch short, and it is then lost.
  constexpr std::size_t least_batch = 4;    // It keeps a few threads busy.
  constexpr std::size_t least_sample = 16;  // Fewer rows say too little of their own variance.
  constexpr double effort_to_retry = 8;
  const Candidate whole = joined(*data_.rows.data, mixture);
  const std::vector<Item> places = places_in(whole.order);
  const std::size_t all = data_.rows.size();
  const double each = total_seconds_ / all;
  std::vector<std::size_t> order = shuffled_rows(all, options_.seed);
  std::vector scores(all, Estimate{0, HUGE_VAL});
  std::size_t done = 0;
  const auto score = [&](std::span<std::size_t> batch, double effort) {
    std::optional<EstimateOptions> how = estimates();
    if (how) how = {Random(how->seed, done).bits(), effort * how->effort};
    const DistinctRows rows = batch_of(data_.rows, batch);
    const std::vector<Estimate> found =
        RowPlan(whole.model, places, rows, how, guard.share(0)).solve(guard.share(0));
    for (std::size_t j = 0; j < batch.size(); ++j) scores[batch[j]] = found[j];
    return done += batch.size();
  };
  try {
    while (done < all && (done < least_sample || done * each < seconds)) {
      const auto size =
          std::max(least_batch, static_cast<std::size_t>(std::min(batch_seconds, seconds / 2) / each));
      const std::span batch = std::span(order).subspan(done, std::min(size, all - done));
      if (!options_.approximate) {
        score(batch, 1);
      } else if (!unless_refused([&] { return score(batch, 1); }) &&
                 !unless_refused([&] { return score(batch, effort_to_retry); })) {
        return {NAN};  // To leave out the rows that the estimator refuses would bias the rest.
      }
    }
  } catch (const OutOfTime&) {
    if (done < least_sample) return {NAN};
  }

  const Voters voters = data_.rows.voters;
  std::vector<double> guesses(all);
  if (done < all && !data_.graphs.empty()) {
    const Budget untimed;
    Surrogate surrogate(data_, options_, Clock(untimed, 0));
    surrogate.criterion(mixture, voters);
    auto logs = surrogate.logs_of_each(mixture, voters);
    guesses = to_members(logs, mixture, voters);
  }
  Moments errors;
  double variance = 0;
  for (const std::size_t i : std::span(order).first(done)) {
    errors.add(voters[i] * scores[i].log_probability - guesses[i]);
    variance += std::pow(voters[i] * scores[i].standard_error, 2);
  }
  if (done < all) variance += (all - done) * errors.variance();
  return {.log_likelihood = sum_of(guesses) + all * errors.mean,
          .standard_error = std::sqrt(variance * all / done),
          .estimated_rows = estimated_rows(data_.rows, scores)};
}

bool TrueLikelihood::is_estimable(const Mixture& mixture) const {
  constexpr std::size_t most_tried = 5;
  std::vector<const Row*> hardest(std::min(data_.rows.size(), most_tried));
  const auto planning = [](const Row* row) { return planning_seconds(row->order); };
  std::ranges::partial_sort_copy(data_.rows.rows, hardest, std::greater(), planning, planning);
  const Candidate whole = joined(*data_.rows.data, mixture);
  return std::ranges::all_of(hardest, [&](const Row* row) {
    return can_estimate(whole.model, row->order.relabelled(places_in(whole.order), data_.items()),
                        resources());
  });
}

// A slow likelihood has time for few steps, so they must be of the right length. The surrogate's curvature
// then replaces the rough guess at the information.
Criterion TrueLikelihood::criterion(const Mixture& mixture, Voters voters) {
  constexpr double quick_seconds = 0.03;
  constexpr double precise = 1e-7;
  constexpr double close = 0.05;      // A fifth of a standard error from the peak.
  constexpr double within_noise = 2;  // The errors of rough estimates would hide a smaller gain.
  const bool is_quick = seconds_ < quick_seconds;
  Criterion result = criterion_up_to(max_fitted_theta,
                                     rough_     ? within_noise
                                     : is_quick ? precise
                                                : close,
                                     mixture, voters);
  if (!is_quick && !data_.graphs.empty() && mixture.family() == Family::mallows) {
    Surrogate surrogate(data_, options_, clock_);
    const Matrix curvature = observed_information(mixture, surrogate.criterion(mixture, voters));
    for (int p = 0; p < curvature.rows(); ++p)
      if (curvature[p][p] > 0) result.information[p] = curvature[p][p];
  }
  return result;
}

RowTerms TrueLikelihood::terms(const Candidate& cluster, Voters /*voters*/) {
  constexpr std::size_t kept_for_a_cluster = 4;
  const Model& model = cluster.model;
  std::shared_ptr<const Plans> plans;
  for (const Known& known : recent_) {
    const Model& other = known.cluster.model;
    if (known.cluster.order != cluster.order || other.family() != model.family() ||
        !has_same_shape(other, model))
      continue;
    if (other.thetas() == model.thetas() && other.noise() == model.noise()) return known.terms;
    plans = known.plans;
  }
  if (reuses_plans_ && !plans) plans = plan(cluster);
  const auto gradients = std::make_shared<Matrix>(data_.rows.size(), model.thetas().size() + 1);
  const auto weighted_sum = [gradients](Voters members) {
    std::vector<double> sum(gradients->columns());
    for (int i = 0; i < gradients->rows(); ++i) add_scaled(sum, members[i], (*gradients)[i]);
    return sum;
  };
  RowTerms found{plans ? by_plans(*plans, model, *gradients) : by_differences(cluster, *gradients),
                 weighted_sum};
  recent_.push_front({cluster, found, plans});
  if (recent_.size() > kept_for_a_cluster * options_.clusters) recent_.pop_back();
  return found;
}

std::vector<double> TrueLikelihood::logs_of(const Ranking& order, const Model& model,
                                            const DistinctRows& rows) const {
  RowPlan planned(model, places_in(order), rows, rough_, resources());
  clock_.spend(planned.seconds() + costs::row_plan + costs::row_plan_item * model.size());
  return transformed(planned.solve(resources()), &Estimate::log_probability);
}

std::shared_ptr<const TrueLikelihood::Plans> TrueLikelihood::plan(const Candidate& cluster) const {
  const DistinctRows& rows = data_.rows;
  const std::vector<Item> places = places_in(cluster.order);
  const Resources allowed = resources();
  const double bytes_each =
      allowed.memory_bytes / (8.0 * options_.clusters * rows.size());  // Several are kept.
  for (const Row* row : rows.rows) clock_.spend(planning_seconds(row->order));
  const auto plans = std::make_shared<Plans>();
  plans->queries.resize(rows.size());
  const auto price_row = [&](std::size_t i) {
    const Prepared<Gradient>& query = plans->queries[i].emplace(
        prepare_gradient(cluster.model, rows.rows[i]->order.relabelled(places, data_.items()), allowed));
    return query.plan_bytes() < bytes_each ? query.cost() : Cost{HUGE_VAL, HUGE_VAL};
  };
  plans->costs = price_rows(rows, price_row, "the gradient", allowed);
  return plans;
}

std::vector<double> TrueLikelihood::by_plans(const Plans& plans, const Model& model,
                                             Matrix& gradients) const {
  clock_.spend(total_cost(plans.costs).seconds + costs::row_plan_item * model.size() * gradients.rows());
  const std::vector<double> thetas = model.thetas();
  const Resources allowed = resources();
  std::vector<double> logs(gradients.rows());
  run_within_memory(plans.costs, allowed.memory_bytes, [&](std::size_t i, int) {
    const Gradient row = plans.queries[i]->run_with_noise(thetas, model.noise(), allowed);
    logs[i] = row.log_probability;
    std::ranges::copy(row.slopes, gradients[i].begin());
    const ReportCounts reports{count_of(data_.rows.rows[i]->order.reports()), row.wrong_reports};
    if (options_.fits_noise) gradients[i].back() = noise_derivative(reports, model.noise());
  });
  return logs;
}

// Exact values take a short step forward. Estimates take a long one to either side, so that the slope stands
// out from their errors, and the line through them stands in for the value between.
std::vector<double> TrueLikelihood::by_differences(const Candidate& cluster, Matrix& gradients) const {
  constexpr double long_step = 0.05;
  constexpr double short_step = 1e-6;
  const double theta = cluster.model.node(0).theta;
  const double step = (rough_ ? long_step : short_step) * (theta + 1.0 / data_.items());
  const double low = rough_ ? std::max(theta - step, 0.0) : theta;
  const auto at = [&](double value) {
    return logs_of(cluster.order, cluster.model.with_thetas({&value, 1}), data_.rows);
  };
  std::vector<double> logs = at(low);
  const std::vector<double> above = at(theta + step);
  for (int i = 0; i < gradients.rows(); ++i) {
    gradients[i][0] = (above[i] - logs[i]) / (theta + step - low);
    logs[i] += gradients[i][0] * (theta - low);
  }
  return logs;
}

Matrix TrueLikelihood::residuals(const Candidate& cluster, Voters voters) {
  const int m = data_.items();
  const std::vector<Item> places = places_in(cluster.order);
  const Model tied = cluster.model.tied();
  Matrix sum(m, m);
  const auto add = [&](const PartialOrder& evidence, double count) {
    const Prepared<Marginals> query = prepare_marginals(tied, evidence, {.rank = false}, resources());
    clock_.spend(query.cost().seconds + planning_seconds(evidence));
    const Matrix pairwise = query.run(resources()).pairwise;
    for (Item a = 0; a < m; ++a)
      for (Item b = 0; b < m; ++b) sum[cluster.order[a]][cluster.order[b]] += count * pairwise[a][b];
  };
  add(PartialOrder(m), -sum_of(voters));
  for (std::size_t i = 0; i < voters.size(); ++i)
    add(data_.rows.rows[i]->order.relabelled(places, m), voters[i]);
  return sum;
}

}  // namespace mallownet
