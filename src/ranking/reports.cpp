#include "ranking/reports.hpp"

#include <algorithm>

namespace mallownet {

double count_of(std::span<const Report> reports) {
  double count = 0;
  for (const Report& report : reports) count += report.count;
  return count;
}

int count_of(std::span<const Report> reports, Item winner, Item loser) {
  const auto found = std::lower_bound(reports.begin(), reports.end(), Report{winner, loser, 0});
  return found != reports.end() && found->winner == winner && found->loser == loser ? found->count : 0;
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
    report.count -= count_of(reports, report.loser, report.winner);
    if (report.count > 0) net.push_back(report);
  }
  return net;
}

std::vector<Report> reports_across(const PartialOrder& evidence, std::span<const int> level) {
  std::vector<Report> across;
  for (const Report& report : evidence.reports())
    if (level[report.winner] != level[report.loser]) across.push_back(report);
  return across;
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
