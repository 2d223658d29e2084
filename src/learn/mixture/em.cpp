#include "learn/mixture/em.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "numeric/quick_math.hpp"
#include "numeric/vectorised.hpp"
#include "ranking/reports.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

constexpr double least_weight = 1e-12;

// `relaxation` times as far as the step from one value to the next, on the scale of logarithms.
double over_relaxed(double from, double to, double relaxation) {
  return from > 0 && to > 0 ? to * std::clamp(std::pow(to / from, relaxation - 1), 0.5, 2.0) : to;
}

Component over_relaxed(const Component& from, Component to, double relaxation) {
  to.weight = over_relaxed(from.weight, to.weight, relaxation);
  const Model& model = to.candidate.model;
  if (from.candidate.order != to.candidate.order || !has_same_shape(from.candidate.model, model)) return to;
  std::vector<double> thetas = from.candidate.model.thetas();
  std::ranges::transform(thetas, model.thetas(), thetas.begin(), [&](double before, double after) {
    return std::min(over_relaxed(before, after, relaxation), max_fitted_theta);
  });
  to.candidate.model = model.with_thetas(thetas);
  return to;
}

}  // namespace

double MixtureState::step_seconds() const {
  const double each = method_->seconds(cluster(0)) * (fits_noise_ ? 2 : 1);
  return size() * (each + costs::membership * voters_.size());
}

void MixtureState::adopt(std::vector<Component> components) {
  components_ = std::move(components);
  values_.resize(size(), std::vector<float>(voters_.size()));
  for (int k = 0; k < size(); ++k) method_->score(cluster(k), values_[k]);
  expect();
}

void MixtureState::set(int k, Component component) {
  if (k == size()) {
    components_.push_back(std::move(component));
    values_.emplace_back(voters_.size());
  } else {
    components_[k] = std::move(component);
  }
  method_->score(cluster(k), values_[k]);
  relaxation_ = 1;
  expect();
}

// A cluster's probability can be far below the range of any number, so each row's largest is taken out first.
void MixtureState::expect() {
  double total = 0;
  for (const Component& component : components_) total += component.weight;
  for (Component& component : components_)
    component.weight = std::max(component.weight / total, least_weight);
  const std::size_t rows = voters_.size();
  members_.resize(size(), std::vector<float>(rows));
  std::vector<float> largest(rows, -HUGE_VALF);
  std::vector<float> sums(rows);
  vectorised([&] {
    for (int k = 0; k < size(); ++k) {
      const auto log_weight = static_cast<float>(std::log(components_[k].weight));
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

// Where clusters overlap, EM creeps along one line. So its steps are lengthened for as long as that gains.
void MixtureState::step(int held) {
  const double before = log_likelihood_;
  const double voters = sum_of(voters_);
  std::vector<Component> next = components_;
  const auto improve = [&](std::size_t k) {
    next[k].weight = sum_of(members_[k]) / voters;
    if (next[k].weight > least_weight)
      method_->improve(next[k].candidate, members_[k], held == every_cluster || std::cmp_equal(k, held));
  };
  if (step_seconds() > 10 * costs::worth_threads) {
    parallel_for(size(), improve);
  } else {
    for (int k = 0; k < size(); ++k) improve(k);
  }
  std::vector<Component> relaxed = next;
  for (int k = 0; k < size(); ++k) relaxed[k] = over_relaxed(components_[k], next[k], relaxation_);
  adopt(std::move(relaxed));
  if (log_likelihood_ < before && relaxation_ > 1) {
    adopt(std::move(next));
    relaxation_ = 1;
  } else {
    relaxation_ = std::min(1.4 * relaxation_, 30.0);
  }
  if (fits_noise_) step_noise();
}

// The clusters share it, so it takes a Newton step on the likelihood of the whole, in its log odds.
void MixtureState::step_noise() {
  constexpr double reach = 0.1;
  const double log_odds = log_wrong_odds(cluster(0).model.noise());
  const auto shifted = [&](double by) {
    MixtureState other = *this;
    std::vector<Component> components = components_;
    const double noise =
        std::clamp(1 / (1 + std::exp(-log_odds - by)), least_fitted_noise, most_fitted_noise);
    for (Component& component : components)
      component.candidate.model = component.candidate.model.with_noise(noise);
    other.adopt(std::move(components));
    return other;
  };
  const double below = shifted(-reach).log_likelihood_;
  const double above = shifted(reach).log_likelihood_;
  const double curvature = std::max(2 * log_likelihood_ - below - above, 1e-12);
  MixtureState moved = shifted(std::clamp(reach * (above - below) / (2 * curvature), -1.0, 1.0));
  if (moved.log_likelihood_ > log_likelihood_) *this = std::move(moved);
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
    Component moved = components_[k];
    moved.candidate.order = method_->over_relaxed_order(moved.candidate, members_[k], 1 - sure / members);
    if (moved.candidate.order == cluster(k).order) continue;
    MixtureState other = *this;
    other.set(k, std::move(moved));
    if (other.log_likelihood_ > log_likelihood_) *this = std::move(other);
  }
  return log_likelihood_ > before + least_gain;
}

bool MixtureState::climb(const Run& run, double& seconds) {
  constexpr int held_steps = 3;
  constexpr double horizon = 4;  // Steps at the present pace.
  double earlier_gain = HUGE_VAL;
  for (int steps = 0; seconds > 0; ++steps) {
    seconds -= step_seconds();
    const double before = log_likelihood_;
    step(steps < held_steps || run.held == every_cluster ? run.held : no_cluster);
    const double gain = log_likelihood_ - before;
    const double pace = std::max(gain, std::exchange(earlier_gain, gain));
    const bool has_converged = pace < run.tolerance && (run.held < 0 || steps >= held_steps);
    if (!has_converged && log_likelihood_ + horizon * pace >= run.target) continue;
    seconds -= step_seconds();
    if (!over_relax_orders(std::max(run.tolerance, (run.target - log_likelihood_) / 30)))
      return has_converged;
    earlier_gain = HUGE_VAL;
  }
  return false;
}

}  // namespace mallownet
