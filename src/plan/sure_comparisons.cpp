#include "plan/sure_comparisons.hpp"

#include <algorithm>
#include <cmath>

#include "ranking/reports.hpp"

namespace mallownet {
namespace {

constexpr double log_rounding = -39.2;  // ln 1e-17.

// A low guess at ln P(evidence). Each upset costs theta for every place that it spans, and n comparisons of
// nearby items have a probability of at least about 1 / n!.
double guess_log_probability(const PartialOrder& evidence, double theta) {
  constexpr double allowance = 20;
  double log_upsets = 0;
  double open = 0;
  const auto add = [&](Item winner, Item loser, double count) {
    log_upsets -= theta * std::max(winner - loser, 0);
    if (theta * (winner - loser) > log_rounding) open += count;
  };
  for (const Chain& chain : evidence.chains())
    for (std::size_t g = 1; g < chain.size(); ++g)
      add(chain[g - 1].back(), chain[g].front(), chain[g - 1].size() + chain[g].size() - 1);
  for (const Report& report : evidence.reports()) add(report.winner, report.loser, report.count);
  return log_upsets - open * std::log1p(open) - allowance;
}

}  // namespace

bool Thinned::keeps(double theta, double log_probability) const {
  return log_pairs - theta * distance < log_probability + log_rounding;
}

std::optional<Thinned> without_sure_comparisons(const Model& model, const PartialOrder& evidence) {
  const int size = model.size();
  if (size < 2 || size != evidence.size() || model.node(0).theta * size < -log_rounding || !model.is_tied() ||
      evidence.is_one_chain())
    return std::nullopt;
  const double theta = model.node(0).theta;
  const double log_pairs = 3 * std::log(size);  // There are under m^2 pairs, and each d is under m.
  const double distance = (log_pairs - log_rounding - guess_log_probability(evidence, theta)) / theta;

  // A chain is cut where two of its groups lose an item, and what is left of the two is a chain of its own.
  bool drops = false;
  std::vector<Chain> chains;
  for (const Chain& chain : evidence.chains()) {
    chains.push_back({chain[0]});
    for (std::size_t g = 1; g < chain.size(); ++g) {
      Group winners = chain[g - 1];
      Group losers = chain[g];
      if (std::erase_if(winners, [&](Item item) { return chain[g].front() - item >= distance; }) +
              std::erase_if(losers, [&](Item item) { return item - chain[g - 1].back() >= distance; }) >
          0) {
        drops = true;
        if (!winners.empty()) chains.push_back({std::move(winners), std::move(losers)});
        chains.emplace_back();
      }
      chains.back().push_back(chain[g]);
    }
  }
  std::vector<Report> reports = evidence.reports();
  drops |= std::erase_if(reports,
                         [&](const Report& report) { return report.loser - report.winner >= distance; }) > 0;
  if (!drops) return std::nullopt;
  const double dropped = count_of(evidence.reports()) - count_of(reports);
  return Thinned{PartialOrder(size, std::move(chains), std::move(reports)), distance, log_pairs, dropped};
}

}  // namespace mallownet
