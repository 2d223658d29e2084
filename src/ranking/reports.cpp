#include "ranking/reports.hpp"

#include <algorithm>

namespace mallownet {

double count_of(std::span<const Report> reports) {
  double count = 0;
  for (const Report& report : reports) count += report.count;
  return count;
}

ReportCounts counts_under(std::span<const Report> reports, std::span<const int> level) {
  ReportCounts counts{count_of(reports)};
  for (const Report& report : reports)
    if (level[report.loser] < level[report.winner]) counts.wrong += report.count;
  return counts;
}

std::vector<Report> net_reports(const PartialOrder& evidence) {
  const std::vector<Report>& reports = evidence.reports();
  std::vector<Report> net;
  for (Report report : reports) {
    const auto reverse =
        std::lower_bound(reports.begin(), reports.end(), Report{report.loser, report.winner, 0});
    if (reverse != reports.end() && reverse->winner == report.loser && reverse->loser == report.winner)
      report.count -= reverse->count;
    if (report.count > 0) net.push_back(report);
  }
  return net;
}

std::vector<std::vector<Report>> reports_by_part(const PartialOrder& evidence,
                                                 const std::vector<int>& part_of, std::size_t parts) {
  std::vector<std::vector<Report>> result(parts);
  for (const Report& report : evidence.reports())
    if (const int part = part_of[report.winner]; part >= 0 && part == part_of[report.loser])
      result[part].push_back(report);
  return result;
}

}  // namespace mallownet
