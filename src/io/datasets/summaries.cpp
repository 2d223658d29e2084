#include "io/datasets/summaries.hpp"

#include <cmath>

#include "io/datasets/words.hpp"

namespace mallownet {
namespace {

constexpr std::string_view sum_labels = "total totals grandtotal sum",
                           mean_labels =
                               "average averages avg mean averagerank meanrank averagerating meanrating",
                           deviation_labels = "sd stdev standarddeviation";

// How far a value is from the statistic of these numbers that the folded label names.
double distance_from(std::string_view label, std::vector<double> numbers, double value) {
  const int count = int_size(numbers);
  const double sum = sum_of(numbers), mean = sum / count;
  if (count == 0) return HUGE_VAL;
  if (is_among(label, sum_labels)) return std::abs(value - sum);
  if (is_among(label, mean_labels)) return std::abs(value - mean);
  std::ranges::sort(numbers);
  if (label == "median") return std::abs(value - (numbers[count / 2] + numbers[(count - 1) / 2]) / 2);
  double squares = 0;
  for (const double number : numbers) squares += (number - mean) * (number - mean);
  // Spreadsheets offer both the population's and the sample's standard deviation.
  return std::fmin(std::abs(value - std::sqrt(squares / count)),
                   std::abs(value - std::sqrt(squares / (count - 1))));
}

// Whether each number of the row is that statistic of its column, when rounded to a multiple of `unit`.
bool shows(std::string_view label, const CellRow& row, Records voters, double unit) {
  constexpr double half = 0.5001;
  for (int c = 0; c < row.size(); ++c)
    if (const auto value = cell_number(row[c])) {
      std::vector<double> numbers;
      for (const CellRow& voter : voters)
        if (const auto number = cell_rank(voter[c])) numbers.push_back(*number);
      if (distance_from(label, std::move(numbers), *value) > half * unit) return false;
    }
  return true;
}

}  // namespace

bool names_summary(std::string_view cell) {
  const std::string label = folded(cell);
  return label == "median" || is_among(label, sum_labels) || is_among(label, mean_labels) ||
         is_among(label, deviation_labels);
}

bool is_summary(Records foot, Records voters, bool are_scores, const std::string& source) {
  constexpr std::size_t fewest_voters = 2;  // One voter's numbers are their own sum, mean and median.
  const CellRow& row = foot[0];
  const Records below = foot.subspan(1);
  const int first = row[0].empty();  // A first column of row numbers is empty here.
  const std::string label = folded(row[first]);
  const int numbers = row.count(cell_number), texts = row.size() - row.count(is_missing) - numbers;
  const bool is_labelled = texts == 1 && names_summary(label);
  // At the very end of a table of scores, totals may lack a label, and a median may look like a voter.
  const bool ends_scores =
      are_scores && voters.size() > fewest_voters && (below.empty() || names_summary(below[0][first]));
  if (voters.size() < fewest_voters || !(is_labelled || (texts == 0 && ends_scores))) return false;

  const auto occurs = [](std::string_view cell, Records rows) {
    return std::ranges::any_of(rows, [&](const CellRow& other) { return other.has(cell); });
  };
  const auto is_unlike_voters = [&] {
    return row.count([&](std::string_view cell) { return cell_number(cell) && !occurs(cell, voters); }) > 0;
  };
  if (is_labelled && (occurs(row[first], voters) || occurs(row[first], below))) return false;
  if (is_labelled && shows(label, row, voters, 0.1) && (is_unlike_voters() || (ends_scores && numbers > 0)))
    return true;
  if (is_labelled
          ? shows(label, row, voters, 1) || is_unlike_voters()
          : (shows("sum", row, voters, 0.01) || shows("mean", row, voters, 0.01)) && is_unlike_voters())
    Place{source, row.line}.fail(
        "this row could be a voter, or a summary of the rows above; delete it, or if it is a voter, move it "
        "to the top");
  return false;
}

}  // namespace mallownet
