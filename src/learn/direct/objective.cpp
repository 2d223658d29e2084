#include "learn/direct/objective.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mallownet/fit.hpp"
#include "numeric/spans.hpp"
#include "numeric/vectorised.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

// The distribution proportional to q^j on j = 0..n-1, for n = 1, 2, ... in turn. Its sum is [n], and its
// mean and variance are the first two derivatives of -ln [n] and ln [n] in theta.
class Geometric {
 public:
  explicit Geometric(double theta) : q_(std::exp(-theta)) {}

  void grow() {
    power_ = power_ < 1e-100 ? 0 : power_ * q_;  // Denormal numbers are slow.
    ++last_;
    sum_ += power_;
    first_ += last_ * power_;
    second_ += last_ * last_ * power_;
  }
  double sum() const { return sum_; }
  double mean() const { return first_ / sum_; }
  double variance() const { return second_ / sum_ - mean() * mean(); }

 private:
  double q_;
  double power_ = 1;
  double last_ = 0;
  double sum_ = 1;
  double first_ = 0;
  double second_ = 0;
};

// ln [n] is a term of every factorial from [n]! on, so its weight is a tail sum.

struct Derivatives {
  double first;
  double second;
};

Derivatives derivatives_at(double theta, std::span<const double> weights, double inversions) {
  Derivatives derivatives{-inversions, 0};
  Geometric geometric(theta);
  double weight = sum_of(weights);
  for (std::size_t n = 2; n < weights.size(); weight -= weights[n++]) {
    geometric.grow();
    if (weight == 0) continue;
    derivatives.first -= weight * geometric.mean();
    derivatives.second += weight * geometric.variance();
  }
  return derivatives;
}

constexpr int grid_points = std::tuple_size_v<Profile>;

// It compares the two halves at each step, since a compiler can vectorise that but not a running maximum.
template <std::size_t size>
double largest(const std::array<double, size>& values) {
  if constexpr (size == 1) {
    return values[0];
  } else {
    std::array<double, size / 2> half;
    for (std::size_t g = 0; g < size / 2; ++g) half[g] = std::max(values[g], values[g + size / 2]);
    return largest(half);
  }
}

double value_at(double theta, std::span<const double> weights, double inversions) {
  double value = -theta * inversions;
  Geometric geometric(theta);
  double weight = sum_of(weights);
  double product = 1;
  for (std::size_t n = 2; n < weights.size(); weight -= weights[n++]) {
    geometric.grow();
    product *= geometric.sum();
    if (weights[n] == 0 && product < 1e290) continue;
    value += weight * std::log(product);
    product = 1;
  }
  return value;
}

}  // namespace

NodeFit find_peak(std::span<const double> weights, double inversions, double low, double theta, double high) {
  const double width = high - low;
  Derivatives derivatives{};
  for (double step = width; std::abs(step) > 1e-6 * width; theta += step) {
    derivatives = derivatives_at(theta, weights, inversions);
    (derivatives.first > 0 ? low : high) = theta;
    step = -derivatives.first / derivatives.second;
    if (!(derivatives.second < 0 && low <= theta + step && theta + step <= high))
      step = (low + high) / 2 - theta;
  }
  if (theta < 1e-9 * width) theta = 0;  // An even vote, but for rounding.
  return {theta, value_at(theta, weights, inversions), -derivatives.second};
}

// f'' >= -voters Var(inversions), and that variance falls as theta rises. So within a step h of the grid, f
// exceeds its better end by at most voters Var h^2 / 8. The variance of a node is that of Mallows on S, less
// those on L and R, so this slack adds up over sets just as G does.
Objective::Objective(Statistics statistics)
    : statistics_(std::move(statistics)), log_factorials_(items() + 1), slack_(items() + 1) {
  const int m = items();
  const double pace = std::asinh(max_fitted_theta * m) / (grid_points - 1);
  for (int g = 0; g < grid_points; ++g) grid_[g] = std::sinh(pace * g) / m;
  grid_.back() = max_fitted_theta;
  for (int g = 0; g < grid_points; ++g) {
    const double step = std::sinh(pace * (g + 1)) / m - grid_[g];
    Geometric here(grid_[g]);
    Geometric before(grid_[std::max(g - 1, 0)]);
    for (int n = 2; n <= m; ++n) {
      here.grow();
      before.grow();
      log_factorials_[n][g] = log_factorials_[n - 1][g] + std::log(here.sum());
      slack_[n][g] = slack_[n - 1][g] + statistics_.voters * before.variance() * step * step / 8;
    }
  }
  for (int size = 0; size <= m; ++size) untied_.push_back(make_set(size, {}));
  std::vector<double> histogram(m + 1);
  for (const Statistics::Grade& grade : statistics_.ties) histogram[grade.items.size()] += grade.voters;
  all_ = summarise(histogram);
}

SetPointer Objective::make_set(int size, std::vector<ItemSet::Term> terms) const {
  if (size > 1) terms.push_back({size, -statistics_.voters});
  Profile ceiling = slack_[size];
  vectorised([&] {
    for (const auto [n, weight] : terms) add_scaled(ceiling, weight, log_factorials_[n]);
  });
  return std::make_shared<const ItemSet>(ItemSet{size, std::move(terms), ceiling});
}

SetPointer Objective::summarise(std::span<const double> histogram) const {
  const int size = int_size(histogram) - 1;
  std::vector<ItemSet::Term> terms;
  for (int n = 2; n <= size; ++n) {
    if (histogram[n] == 0) continue;
    if (terms.empty()) terms.reserve(std::min(size + 2 - n, 32));
    terms.push_back({n, histogram[n]});
  }
  return terms.empty() ? untied_[size] : make_set(size, std::move(terms));
}

Profile Objective::ceilings(const ItemSet& whole, const ItemSet& left, const ItemSet& right,
                            double inversions) const {
  Profile values;
  for (int g = 0; g < grid_points; ++g)
    values[g] = whole.ceiling[g] - left.ceiling[g] - right.ceiling[g] - grid_[g] * inversions;
  return values;
}

NodeFit Objective::fit_node(const ItemSet& whole, const ItemSet& left, const ItemSet& right,
                            double inversions) const {
  std::vector<double> weights(whole.size + 1);
  for (const auto [n, weight] : whole.terms) weights[n] += weight;
  for (const ItemSet* side : {&left, &right})
    for (const auto [n, weight] : side->terms) weights[n] -= weight;
  if (inversions <= 0) {
    if (std::ranges::count(weights, 0) == std::ssize(weights)) return {.is_identified = false};
    return {max_fitted_theta, value_at(max_fitted_theta, weights, 0)};
  }

  Profile values = ceilings(whole, left, right, inversions);
  for (int g = 0; g < grid_points; ++g)
    values[g] -= slack_[whole.size][g] - slack_[left.size][g] - slack_[right.size][g];
  const int g = index_in(values, largest(values));
  return find_peak(weights, inversions, grid_[std::max(g - 1, 0)], grid_[g],
                   grid_[std::min(g + 1, grid_points - 1)]);
}

void Objective::choose_split(Subtree& whole, std::span<Split> splits) const {
  vectorised([&] {
    for (Split& split : splits)
      split.ceiling =
          largest(ceilings(*whole.items, *split.left->items, *split.right->items, split.inversions)) +
          split.below();
  });
  // The highest ceiling is likely to be the best split's, whose value then rules out most of the others.
  std::swap(splits.front(), *std::ranges::max_element(splits, {}, &Split::ceiling));

  whole.log_likelihood = -HUGE_VAL;
  for (const Split& split : splits) {
    if (split.ceiling < whole.log_likelihood + 1e-8) continue;
    const NodeFit node = fit_node(*whole.items, *split.left->items, *split.right->items, split.inversions);
    // If the voters always tie the two sides, every theta fits equally well. A bonus of 1e-7 then prefers the
    // split that is marked as unidentified to one that would claim an order.
    const double total = node.log_likelihood + split.below() + (node.is_identified ? 0 : 1e-7);
    if (total > whole.log_likelihood) whole = {whole.items, total, node.theta, split.left, split.right};
  }
}

}  // namespace mallownet
