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
  return size() * (signs_->seconds(clusters_[0].model.family()) + costs::membership * voters_.size());
}

void MixtureState::set(int k, Candidate cluster) {
  if (k == size()) {
    clusters_.push_back(cluster);
    values_.emplace_back(voters_.size());
  }
  signs_->score(clusters_[k] = std::move(cluster), values_[k]);
  expect();
}

// A cluster's probability can be far below the range of any number, so each row's largest is taken out first.
void MixtureState::expect() {
  double total = 0;
  for (const Candidate& cluster : clusters_) total += cluster.weight;
  for (Candidate& cluster : clusters_) cluster.weight = std::max(cluster.weight / total, least_weight);
  const std::size_t rows = voters_.size();
  members_.resize(size(), std::vector<float>(rows));
  std::vector<float> largest(rows, -HUGE_VALF);
  std::vector<float> sums(rows);
  vectorised([&] {
    for (int k = 0; k < size(); ++k) {
      const auto log_weight = static_cast<float>(std::log(clusters_[k].weight));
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
    log_likelihood_ = std::transform_reduce(voters_.begin(), voters_.end(), largest.begin(), 0.0);
  });
}

void MixtureState::step(int held) {
  const double voters = sum_of(voters_);
  for (int k = 0; k < size(); ++k) {
    clusters_[k].weight = sum_of(members_[k]) / voters;
    if (clusters_[k].weight > least_weight) signs_->improve(clusters_[k], members_[k], k == held);
    signs_->score(clusters_[k], values_[k]);
  }
  expect();
}

// A cluster's members are those who agree with it, so EM alone leaves most orders as they are.
bool MixtureState::over_relax_orders(double least_gain) {
  const double before = log_likelihood_;
  for (int k = 0; k < size(); ++k) {
    double members = 0;
    double sure = 0;
    for (std::size_t i = 0; i < voters_.size(); ++i) {
      members += members_[k][i];
      sure += members_[k][i] * members_[k][i] / (voters_[i] + 1e-300);
    }
    if (members == 0) continue;
    Candidate moved = clusters_[k];
    moved.order = signs_->over_relaxed_order(moved, members_[k], 1 - sure / members);
    if (moved.order == clusters_[k].order) continue;
    MixtureState other = *this;
    other.set(k, std::move(moved));
    if (other.log_likelihood_ > log_likelihood_) *this = std::move(other);
  }
  return log_likelihood_ > before + least_gain;
}

bool MixtureState::climb(const Run& run, const Clock& stage) {
  constexpr int held_steps = 3;
  constexpr double horizon = 4;           // Steps at the present pace.
  constexpr double moves_to_target = 30;  // A new order must close the gap at this pace.
  double earlier_gain = HUGE_VAL;
  for (int steps = 0; stage.left() > 0; ++steps) {
    stage.spend(step_seconds());
    const double before = log_likelihood_;
    step(steps < held_steps ? run.held : no_cluster);
    const double gain = log_likelihood_ - before;
    const double pace = std::max(gain, std::exchange(earlier_gain, gain));
    const bool has_converged = pace < run.tolerance && (run.held < 0 || steps >= held_steps);
    if (!has_converged && log_likelihood_ + horizon * pace >= run.target) continue;
    stage.spend(step_seconds());
    if (!over_relax_orders(std::max(run.tolerance, (run.target - log_likelihood_) / moves_to_target)))
      return has_converged;
    earlier_gain = HUGE_VAL;
  }
  return false;
}

}  // namespace mallownet
