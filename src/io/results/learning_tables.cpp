#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "io/datasets/csv.hpp"
#include "mallownet/drawings.hpp"
#include "mallownet/fit.hpp"
#include "mallownet/predict.hpp"
#include "mallownet/score.hpp"

// The CSV files of fit, score and predict.
namespace mallownet {
namespace {

std::string cell(double value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

std::string cluster_headings(std::size_t clusters) {
  std::string text;
  for (std::size_t k = 0; k < clusters; ++k) text += fmt::format(",cluster_{}", k + 1);
  return text;
}

}  // namespace

std::string voter_of(const Dataset& data, std::size_t row) {
  return data.rows[row].voter.empty() ? std::to_string(row + 1) : data.rows[row].voter;
}

void write_consensus_csv(std::ostream& out, const Fit& fit) {
  out << "rank,item,expected_rank" << (fit.rank_intervals.empty() ? "\n" : ",low,high\n");
  for (int place = 0; const Item item : fit.consensus) {
    out << fmt::format("{},{},{}", ++place, csv_cell(fit.model.names()[item]), fit.expected_ranks[item] + 1);
    if (!fit.rank_intervals.empty())
      out << fmt::format(",{},{}", fit.rank_intervals[item].low + 1, fit.rank_intervals[item].high + 1);
    out << '\n';
  }
}

void write_rows_csv(std::ostream& out, const Dataset& data, const Score& scored,
                    std::span<const UsualRow> usual) {
  const bool is_estimate = scored.estimated_rows > 0;
  out << "voter,line,count," << (is_estimate ? "estimate,standard_error" : "log_probability")
      << (usual.empty() ? "\n" : ",usual_mean,usual_deviation,tail\n");
  for (std::size_t r = 0; r < data.rows.size(); ++r) {
    out << fmt::format("{},{},{},{}", csv_cell(voter_of(data, r)), data.rows[r].line, data.rows[r].count,
                       scored.rows[r].log_probability);
    if (is_estimate) out << ',' << cell(scored.rows[r].standard_error);
    if (!usual.empty()) out << fmt::format(",{},{},{}", usual[r].mean, usual[r].deviation, usual[r].tail);
    out << '\n';
  }
}

void write_memberships_csv(std::ostream& out, const Dataset& data, const Matrix& shares) {
  out << "voter,line,count,cluster" << cluster_headings(shares.columns()) << '\n';
  for (int r = 0; r < shares.rows(); ++r)
    out << fmt::format("{},{},{},{},{}\n", csv_cell(voter_of(data, r)), data.rows[r].line, data.rows[r].count,
                       std::ranges::max_element(shares[r]) - shares[r].begin() + 1,
                       fmt::join(shares[r], ","));
}

void write_pairs_csv(std::ostream& out, const ItemNames& names, std::span<const PairShare> shares) {
  out << "first,second,comparisons,observed,expected,standard_error\n";
  for (const PairShare& pair : shares)
    out << fmt::format("{},{},{},{},{},{}\n", csv_cell(names[pair.first]), csv_cell(names[pair.second]),
                       pair.comparisons, pair.observed, cell(pair.expected), cell(pair.standard_error));
}

void write_predictions_csv(std::ostream& out, const ItemNames& names, const Dataset& data,
                           std::span<const Prediction> predictions, const PredictOptions& options,
                           std::span<const std::string> events) {
  out << "voter,count,item,expected_rank" << (options.top > 0 ? ",top" : "");
  for (const std::string& event : events) out << ',' << csv_cell("P(" + event + ")");
  out << cluster_headings(predictions.empty() ? 0 : predictions[0].clusters.size());
  out << (options.next ? ",next_first,next_second,next_probability\n" : "\n");
  std::vector<std::string> items = names.all();
  for (std::string& item : items) item = csv_cell(item);
  for (std::size_t r = 0; r < predictions.size(); ++r) {
    const Prediction& prediction = predictions[r];
    const std::string start = fmt::format("{},{}", csv_cell(voter_of(data, r)), data.rows[r].count);
    std::string end;
    for (const double probability : prediction.events) end += ',' + cell(probability);
    for (const double probability : prediction.clusters) end += ',' + cell(probability);
    if (const std::optional<Question>& next = prediction.next) {
      end += fmt::format(",{},{},{}", items[next->first], items[next->second], next->probability);
    } else if (options.next) {
      end += ",,,";
    }
    for (const Item item : by_expected_rank(prediction.expected_ranks))
      out << fmt::format("{},{},{}{}{}\n", start, items[item], prediction.expected_ranks[item] + 1,
                         options.top > 0 ? ',' + cell(prediction.top[item]) : "", end);
  }
}

}  // namespace mallownet
