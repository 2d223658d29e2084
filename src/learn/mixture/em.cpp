#include "learn/mixture/em.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "numeric/quick_math.hpp"
#include "numeric/vectorised.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"

namespace mallownet {

double MixtureState::step_seconds() const {
  return size() * (signs_->seconds(family()) + costs::membership * voters_.size());
}

void MixtureState::set(int k, Candidate cluster) {
  if (k == size()) {
    clusters.push_back(cluster);
    values_.emplace_back(voters_.size());
  }
  signs_->score(clusters[k] = std::move(cluster), values_[k]);
  expect();
}

void MixtureState::restart(int k, Random& random) {
  const Candidate& parent = clusters[random.below(size())];
  std::vector<double> sums(voters_.size());
  std::partial_sum(voters_.begin(), voters_.end(), sums.begin());
  std::vector<float> picked(sums.size());
  for (int voters = 1 + random.below(3); voters > 0; --voters)
    ++picked[count_less(sums, random.uniform() * sums.back())];

  // So few voters would give a far too large theta, so it takes that of another cluster.
  const int m = parent.model.size();
  const std::vector<double> thetas = parent.model.thetas();
  const Model usual = Model::mallows(m, std::clamp(sum_of(thetas) / thetas.size(), 2.0 / m, 1.0));
  Candidate fitted{parent.order, usual};
  signs_->improve(fitted, picked);
  set(k, {fitted.order, as_family(usual, family()), 0, 0.5 / size()});
}

// A cluster's probability can be far below the range of any number, so each row's largest is taken out first.
void MixtureState::expect() {
  double total = 0;
  for (const Candidate& cluster : clusters) total += cluster.weight;
  for (Candidate& cluster : clusters) cluster.weight = std::max(cluster.weight / total, least_weight);
  const std::size_t rows = voters_.size();
  members_.resize(size(), std::vector<float>(rows));
  std::vector<float> largest(rows, -HUGE_VALF);
  std::vector<float> sums(rows);
  vectorised([&] {
    for (int k = 0; k < size(); ++k) {
      const auto log_weight = static_cast<float>(std::log(clusters[k].weight));
      for (std::size_t i = 0; i < rows; ++i) members_[k][i] = values_[k][i] + log_weight;
      for (std::size_t i = 0; i < rows; ++i) largest[i] = std::max(largest[i], members_[k][i]);
    }
    for (std::vector<float>& members : members_) {
      for (std::size_t i = 0; i < rows; ++i) members[i] = quick_exp(members[i] - largest[i]);
      for (std::size_t i = 0; i < rows; ++i) sums[i] += members[i];
    }
    for (std::size_t i = 0; i < rows; ++i) largest[i] += quick_log(sums[i]);
    for (std::size_t i = 0; i < rows; ++i) sums[i] = static_cast<float>(voters_[i]) / sums[i];
    for (std::vector<float>& members : members_)
      for (std::size_t i = 0; i < rows; ++i) members[i] *= sums[i];
    log_likelihood = std::transform_reduce(voters_.begin(), voters_.end(), largest.begin(), 0.0);
  });
}

void MixtureState::step() {
  for (int k = 0; k < size(); ++k) {
    signs_->improve(clusters[k], members_[k]);
    signs_->score(clusters[k], values_[k]);
  }
  expect();
}

// A cluster's members are the voters who agree with it, so EM alone seldom changes an order. This tries a
// longer step in each order, and keeps it if the mixture gains. Returns whether it gained `least_gain` in
// all.
bool MixtureState::over_relax_orders(double least_gain) {
  const double before = log_likelihood;
  for (int k = 0; k < size(); ++k) {
    const double members = sum_of(members_[k]);
    if (members == 0) continue;
    double sure = 0;
    for (std::size_t i = 0; i < voters_.size(); ++i)
      sure += members_[k][i] * members_[k][i] / (voters_[i] + 1e-300);
    Candidate moved = clusters[k];
    moved.order = signs_->over_relaxed_order(moved, members_[k], 1 - sure / members);
    if (moved.order == clusters[k].order) continue;
    MixtureState other = *this;
    other.set(k, std::move(moved));
    if (other.log_likelihood > log_likelihood) *this = std::move(other);
  }
  return log_likelihood > before + least_gain;
}

bool MixtureState::climb(const Clock& stage, double tolerance, double target) {
  constexpr double horizon = 4;           // Steps at the present pace.
  constexpr double moves_to_target = 30;  // A new order must close the gap at this pace.
  double earlier_gain = HUGE_VAL;
  while (stage.left() > 0) {
    stage.spend(step_seconds());
    const double before = log_likelihood;
    step();
    const double gain = log_likelihood - before;
    const double pace = std::max(gain, std::exchange(earlier_gain, gain));
    const bool has_converged = pace < tolerance;
    if (!has_converged && log_likelihood + horizon * pace >= target) continue;
    stage.spend(step_seconds());
    if (!over_relax_orders(std::max(tolerance, (target - log_likelihood) / moves_to_target)))
      return has_converged;
    earlier_gain = HUGE_VAL;
  }
  return false;
}

}  // namespace mallownet
