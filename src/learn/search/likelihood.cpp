#include "learn/search/likelihood.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/q_numbers.hpp"
#include "numeric/spans.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"

namespace mallownet {

std::vector<double> to_members(std::vector<std::vector<double>>& logs, const Mixture& mixture,
                               Voters voters) {
  const auto log_weights =
      transformed(mixture.clusters, [](const Candidate& c) { return std::log(c.weight); });
  std::vector<double> shares(logs.size());
  std::vector<double> rows(voters.size());
  for (std::size_t i = 0; i < voters.size(); ++i) {
    for (std::size_t k = 0; k < logs.size(); ++k) shares[k] = log_weights[k] + logs[k][i];
    rows[i] = voters[i] * to_shares(shares);
    for (std::size_t k = 0; k < logs.size(); ++k) logs[k][i] = voters[i] * shares[k];
  }
  return rows;
}

// A row's derivative in a cluster's theta is its share in the cluster, times its derivative under that alone.
Evaluation Likelihood::evaluate(const Mixture& mixture, Voters voters) {
  clock_.spend(costs::membership * mixture.size() * voters.size());
  const auto each = transformed(mixture.clusters, [&](const Candidate& c) { return terms(c, voters); });
  auto members = transformed(each, &RowTerms::logs);
  Evaluation result{sum_of(to_members(members, mixture, voters)), {}};
  std::vector<double> by_weights;
  double by_noise = 0;
  for (int k = 0; k < mixture.size(); ++k) {
    append(result.gradient, each[k].gradient(members[k]));
    by_noise += result.gradient.back();
    result.gradient.pop_back();
    by_weights.push_back(sum_of(members[k]) / mixture.clusters[k].weight - sum_of(voters));
  }
  append(result.gradient, by_weights);
  result.gradient.push_back(by_noise);
  return result;
}

Criterion Likelihood::criterion_up_to(double highest_theta, double tolerance, const Mixture& mixture,
                                      Voters voters) {
  constexpr double small_noise = 0.02;  // Below it, the information of the noise stops growing.
  const double all = sum_of(voters);
  std::vector<double> information;
  for (const Candidate& cluster : mixture.clusters) {
    const std::size_t first = information.size();
    information.resize(first + cluster.model.thetas().size());
    for (int k = 0; const Model::Node& node : cluster.model.nodes()) {
      // The variance of a node's inversions, for the voters who name an item beside its split.
      const int l = k + 1 - node.first;
      const int r = node.last - k;
      const double step = 0.01 / (l + r);
      const double variance =
          (mean_inversions(l, r, node.theta) - mean_inversions(l, r, node.theta + step)) / step;
      information[first + node.parameter] +=
          all * cluster.weight * data_.named[cluster.order[k++]] * variance;
    }
  }
  for (const Candidate& cluster : mixture.clusters) information.push_back(all / cluster.weight);
  information.push_back(all * data_.reports / (mixture.noise() + small_noise) / 2);
  return {[=, this](const Mixture& trial) { return evaluate(trial, voters); }, information,
          options_.fits_noise, highest_theta, tolerance};
}

double Likelihood::improve_each(Mixture& mixture, Voters voters,
                                const std::function<double(Candidate&, Voters)>& improve) {
  auto members = logs_of_each(mixture, voters);
  to_members(members, mixture, voters);
  double gain = 0;
  for (int k = 0; k < mixture.size(); ++k)
    if (sum_of(members[k]) > least_weight) gain += improve(mixture.clusters[k], members[k]);
  return gain;
}

bool Likelihood::climb(Mixture& mixture, Voters voters, const Clock& stage, const Clock& for_structure) {
  constexpr int most_rounds = 60;  // The surrogate's gains are guesses, so they can lead in a circle.
  double gain = HUGE_VAL;
  for (int round = 1;; ++round) {
    const bool is_at_peak = tune(mixture, criterion(mixture, voters), stage);
    if (gain < least_structural_gain || round == most_rounds || for_structure.left() <= 0) return is_at_peak;
    gain = move_items(mixture, voters, for_structure);
    if (mixture.family() != Family::mallows)
      gain += improve_each(mixture, voters, [&](Candidate& cluster, Voters members) {
        return restructure(cluster, members, for_structure);
      });
    if (gain == 0) return is_at_peak;
  }
}

}  // namespace mallownet
