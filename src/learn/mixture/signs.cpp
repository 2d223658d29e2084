#include "learn/mixture/signs.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>

#include "learn/direct/search.hpp"
#include "learn/direct/steps.hpp"
#include "numeric/q_numbers.hpp"
#include "numeric/vectorised.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

constexpr double search_seconds = 0.01;  // For a wider structure, in one step.
constexpr double rounding = 1e-6;        // A sum of floats is off by about this share.

double log_total(const Model& tree) {
  double sum = 0;
  for (int k = 0; k + 1 < tree.size(); ++k) {
    const Model::Node& node = tree.node(k);
    const int l = k + 1 - node.first;
    const int r = node.last - k;
    sum += log_interleavings(l, r, node.theta) + node.theta * l * r / 2;
  }
  return sum;
}

}  // namespace

SignMatrix::SignMatrix(const DistinctRows& rows, const Budget& budget)
    : m_(rows.data->names.size()), rows_(rows.size()), budget_(budget) {
  budget.require_memory(pairs() * rows_);
  signs_.resize(static_cast<std::size_t>(pairs()) * rows_);
  std::map<Group, int> numbers;
  for (std::size_t i = 0; i < rows_; ++i) {
    budget.check();
    const Chain grades = *rows.rows[i]->order.grades();
    const std::vector<int> grade = group_of_each(m_, grades);
    for_each_pair([&](Item a, Item b, std::size_t first) {
      signs_[first + i] = static_cast<std::int8_t>((grade[a] < grade[b]) - (grade[a] > grade[b]));
    });
    for (const Group& group : grades) {
      if (group.size() == 1) continue;
      const auto [entry, is_new] = numbers.try_emplace(group, int_size(ties_));
      if (is_new) ties_.push_back(group), tied_pairs_ += std::pow(group.size(), 2);
      holders_.push_back({static_cast<int>(i), entry->second});
    }
  }
}

void SignMatrix::score(const Candidate& cluster, std::span<float> values) const {
  budget_.check();
  Matrix prices(m_, m_);
  for (Item place = 0; place < m_; ++place)
    cluster.model.for_each_later(place, [&](Item first, Item last, double theta) {
      for (Item later = first; later <= last; ++later) {
        prices[cluster.order[place]][cluster.order[later]] = theta / 2;
        prices[cluster.order[later]][cluster.order[place]] = -theta / 2;
      }
    });
  std::ranges::fill(values, static_cast<float>(-log_total(cluster.model)));
  const std::vector<float> totals = tie_totals(cluster);
  for (const auto [row, tie] : holders_) values[row] += totals[tie];
  vectorised([&] {
    for_each_pair([&](Item a, Item b, std::size_t first) {
      const auto price = static_cast<float>(prices[a][b]);
      const std::span<const std::int8_t> signs(&signs_[first], rows_);
      for (std::size_t i = 0; i < signs.size(); ++i) values[i] += price * static_cast<float>(signs[i]);
    });
  });
}

void SignMatrix::improve(Candidate& cluster, std::span<const float> voters) const {
  const double all = sum_of(voters);
  cluster.weight = all;
  if (all < least_weight) return;
  const Matrix margins = margins_under(voters);
  const std::vector<double> tied = voters_of_ties(voters);
  if (cluster.model.family() == Family::mallows) {
    descend_by_insertions(margins, cluster.order, budget_);
    return fit_theta(cluster, margins, all, tied);
  }
  const SearchOptions options{.family = cluster.model.family(),
                              .limit = {search_seconds, budget_.limit().memory_bytes}};
  const Candidate found =
      search_structure(Objective(statistics(margins, all, tied)), cluster, options, budget_).best;
  cluster = {found.order, found.model, 0, cluster.weight};
}

// A swap multiplies a row's likelihood by 1 + r (q^sign - 1), where r is its share in the cluster. EM sees
// the first order of that in theta. The second, theta^2 r (1 - r) / 2, favours any change.
Ranking SignMatrix::over_relaxed_order(const Candidate& cluster, std::span<const float> voters,
                                       double doubt) const {
  Ranking order = cluster.order;
  if (cluster.model.family() != Family::mallows) return order;
  Matrix margins = margins_under(voters);
  const Matrix beats = statistics(margins, sum_of(voters), voters_of_ties(voters)).beats;
  const double bonus = std::min(cluster.model.node(0).theta, 1.0) * doubt / 2;
  for (auto a = order.begin(); a != order.end(); ++a)
    for (auto b = a + 1; b != order.end(); ++b)
      margins[*b][*a] = -(margins[*a][*b] -= bonus * (beats[*a][*b] + beats[*b][*a]));
  descend_by_insertions(margins, order, budget_);
  return order;
}

double SignMatrix::seconds(Family family) const {
  const double shared = costs::cluster_step + costs::cluster_sign * pairs() * rows_ +
                        costs::cluster_tie * holders_.size() + costs::descent_pair * m_ * m_;
  if (family == Family::mallows) return shared;
  const double to_search = family == Family::tree ? 6 * costs::interval_split * std::min(m_, 32) * 16
                                                  : 60 * costs::stage_fit_item * m_;
  return shared + search_seconds + m_ * to_search + costs::cluster_tied_pair * tied_pairs_;
}

std::vector<double> SignMatrix::voters_of_ties(std::span<const float> voters) const {
  std::vector<double> tied(ties_.size());
  for (const auto [row, tie] : holders_) tied[tie] += voters[row];
  return tied;
}

std::vector<float> SignMatrix::tie_totals(const Candidate& cluster) const {
  std::vector<float> totals;
  if (cluster.model.family() == Family::mallows) {
    const double theta = cluster.model.node(0).theta;
    std::vector<double> by_size(m_ + 1);
    for (int n = 2; n <= m_; ++n)
      by_size[n] = by_size[n - 1] + std::log(q_number(n, theta)) + theta * (n - 1) / 2;
    for (const Group& tie : ties_) totals.push_back(static_cast<float>(by_size[tie.size()]));
    return totals;
  }
  const std::vector<Item> places = places_in(cluster.order);
  for (const Group& items : ties_) {
    Group tie = looked_up(places, items);
    std::ranges::sort(tie);
    totals.push_back(static_cast<float>(log_total(cluster.model.restricted_to(tie))));
  }
  return totals;
}

Matrix SignMatrix::margins_under(std::span<const float> voters) const {
  constexpr std::size_t lanes = 32;
  Matrix margins(m_, m_);
  vectorised([&] {
    for_each_pair([&](Item a, Item b, std::size_t first) {
      const std::span<const std::int8_t> signs(&signs_[first], rows_);
      std::array<float, lanes> sums{};
      std::size_t i = 0;
      for (; i + lanes <= rows_; i += lanes)
        for (std::size_t lane = 0; lane < lanes; ++lane)
          sums[lane] += voters[i + lane] * static_cast<float>(signs[i + lane]);
      for (; i < rows_; ++i) sums[0] += voters[i] * static_cast<float>(signs[i]);
      margins[a][b] = sum_of(sums);
      margins[b][a] = -margins[a][b];
    });
  });
  return margins;
}

void SignMatrix::fit_theta(Candidate& cluster, const Matrix& margins, double voters,
                           std::span<const double> tied) const {
  std::vector<double> weights(m_ + 1);
  weights[m_] = -voters;
  for (std::size_t t = 0; t < ties_.size(); ++t) weights[ties_[t].size()] += tied[t];
  double compared = 0;
  for (int n = 2; n <= m_; ++n) compared -= weights[n] * n * (n - 1) / 2;
  const double inversions = (compared + inversions_by_theta(cluster.model, cluster.order, margins)[0]) / 2;
  const double start = std::min(cluster.model.node(0).theta, 3.0);
  const double theta = inversions <= rounding * compared
                           ? max_fitted_theta
                           : find_peak(weights, inversions, 0, start, max_fitted_theta).theta;
  cluster.model = Model::mallows(m_, theta);
}

// Counts of ties must cancel exactly, so they are rounded as `reduce` does it.
Statistics SignMatrix::statistics(const Matrix& margins, double voters, std::span<const double> tied) const {
  const double grain = std::ldexp(1, std::ilogb(voters) - 40);
  Statistics result{std::round(voters / grain) * grain, Matrix(m_, m_)};
  std::ranges::fill(result.beats.cells(), result.voters);
  for (std::size_t t = 0; t < ties_.size(); ++t) {
    const double count = std::floor(tied[t] / grain) * grain;
    if (count == 0) continue;
    result.ties.push_back({ties_[t], count});
    for (const Item a : ties_[t])
      for (const Item b : ties_[t]) result.beats[a][b] -= count;
  }
  for (Item a = 0; a < m_; ++a)
    for (Item b = 0; b < m_; ++b) {
      const double wins = (result.beats[a][b] + margins[a][b]) / 2;
      result.beats[a][b] = a != b && wins > rounding * voters ? wins : 0;
    }
  return result;
}

}  // namespace mallownet
