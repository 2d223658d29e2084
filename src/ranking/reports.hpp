#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "mallownet/partial_order.hpp"

// Under the noise e, a ranking that contradicts w of n reports gives them the probability
//
//     e^w (1 - e)^(n - w)  =  (1 - e)^n r^w,   where r = e / (1 - e) < 1.
//
// So a wrong report costs a factor r, just as an inversion costs q. The sweeps weigh rankings by r^w alone,
// and only for the reports that are open: those which neither cancel out nor follow from the grades.
namespace mallownet {

/// ln r.
inline double log_wrong_odds(double noise) { return std::log(noise) - std::log1p(-noise); }

struct ReportCounts {
  double all = 0;
  double wrong = 0;

  double log_probability(double noise) const {
    return all == 0 ? 0 : all * std::log1p(-noise) + (wrong == 0 ? 0 : wrong * log_wrong_odds(noise));
  }
};

double count_of(std::span<const Report> reports);
/// Counts the reports on one pair, among the sorted reports of an order.
int count_of(std::span<const Report> reports, Item winner, Item loser);

/// Counts a report as wrong if its loser has a lower `level` than its winner.
ReportCounts counts_under(std::span<const Report> reports, std::span<const int> level);

/// The reports that are left once opposite ones cancel in pairs. Of such a pair one is wrong, whatever the
/// ranking.
std::vector<Report> net_reports(const PartialOrder& evidence);

/// The reports whose two items differ in `level`, which settles them.
std::vector<Report> reports_across(const PartialOrder& evidence, std::span<const int> level);

/// For each part, the reports on two items whose `part_of` is that part. Items keep their numbers.
std::vector<std::vector<Report>> reports_by_part(const PartialOrder& evidence,
                                                 const std::vector<int>& part_of, std::size_t parts);

}  // namespace mallownet
