// What is known of a data set's voters: how they were read, their scores, and predictions.
#include <algorithm>
#include <cmath>

#include "mallownet/results.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

std::string cluster_key(std::size_t cluster) { return "cluster_" + std::to_string(cluster + 1); }

}  // namespace

Record reading_record(const Dataset& data) {
  const FileReading& reading = data.reading;
  TableOf<ColumnUse> columns(reading.columns);
  columns.add("heading", &ColumnUse::heading);
  columns.add("use", [](const ColumnUse& column) { return column.use.empty() ? Value() : column.use; });
  return {{"layout", reading.layout},
          {"voters", reading.voters},
          {"items", data.names.size()},
          {"header_rows", reading.header_rows},
          {"columns", columns},
          {"categories", reading.categories},
          {"worst_first", reading.worst_first},
          {"left_out", Record{{"ties", reading.ties},
                              {"markers", reading.markers},
                              {"repeats", reading.repeats},
                              {"rows", reading.rows}}}};
}

Table voters_table(const Dataset& data) {
  TableOf<Row> table(data.rows);
  table.add("voter", "voter", [&](std::size_t r) { return voter_of(data, r); });
  table.add("line", "line", &Row::line, "{}");
  table.add("count", "count", &Row::count, "{}");
  return table;
}

Record to_record(const Score& score) {
  return {{"log_likelihood", score.log_likelihood},
          {"observations", score.observations},
          {"estimate", score.estimated_rows > 0},
          {"standard_error", score.standard_error},
          {"estimated_rows", score.estimated_rows}};
}

Table scores_table(const Score& score, bool with_errors) {
  TableOf<Estimate> table(score.rows);
  table.add("log_probability", score.estimated_rows > 0 ? "estimated ln P" : "ln P",
            &Estimate::log_probability, "{:.6f}");
  if (with_errors) table.add("standard_error", " ± ", &Estimate::standard_error, "{:.2g}").continues = true;
  return table;
}

Table usual_table(std::span<const UsualRow> usual) {
  TableOf table(usual);
  table.add("usual_mean", "usual ln P", &UsualRow::mean, "{:.3f}");
  table.add("usual_deviation", "deviation", &UsualRow::deviation, "{:.3f}");
  table.add("tail", "tail", &UsualRow::tail, "{:.3f}");
  return table;
}

Table pairs_table(std::span<const PairShare> shares, const ItemNames& names) {
  TableOf table(shares);
  table.add("first", "first", [=](const PairShare& pair) { return names[pair.first]; });
  table.add("second", "second", [=](const PairShare& pair) { return names[pair.second]; });
  table.add("comparisons", "comparisons", &PairShare::comparisons, show_count);
  table.add("observed", "first wins", &PairShare::observed, "{:.3f}");
  table.add("expected", "expected", &PairShare::expected, "{:.3f}");
  table.add("standard_error", " ± ", &PairShare::standard_error, "{:.3f}").continues = true;
  return table;
}

Table memberships_table(const Dataset& data, const Matrix& memberships) {
  TableOf<Row> table(data.rows);
  table.add("cluster", [&](std::size_t r) -> Value {
    if (std::isnan(memberships[r][0])) return {};
    return std::ranges::max_element(memberships[r]) - memberships[r].begin() + 1;
  });
  for (int k = 0; k < memberships.columns(); ++k)
    table.add(cluster_key(k), [&, k](std::size_t r) { return memberships[r][k]; });
  return voters_table(data).join(table);
}

Table voters_table(const Predictions& predictions) {
  const PredictOptions& options = predictions.options;
  TableOf<Prediction> table(predictions.voters);
  // Each cell is a list. `offset` is added to its values, and not to their errors.
  const auto add = [&](const std::string& key, std::vector<double> Expectations::*part,
                       const std::vector<std::string>& labels = {}, double offset = 0) {
    if (table.rows > 0 && (predictions.voters[0].*part).empty()) return;
    const auto values = [=](const Prediction& voter) {
      return transformed(voter.*part, [=](double value) { return value + offset; });
    };
    const auto errors = [=](const Prediction& voter) { return voter.standard_error.*part; };
    table.add(key, values).labels = labels;
    if (options.approximate) table.add(key + "_standard_error", errors).labels = labels;
  };
  add("expected_rank", &Expectations::expected_ranks, predictions.names.all(), 1);
  add("top", &Expectations::top, predictions.names.all());
  add("events", &Expectations::events);
  add("clusters", &Expectations::clusters);
  if (options.approximate) table.add("approximate", [](const Prediction& voter) { return !voter.exact; });
  if (options.next) {
    table.add("next", [&](const Prediction& voter) -> Value {
      if (!voter.next) return {};
      return predictions.names.of(std::vector{voter.next->first, voter.next->second});
    });
    table.add("next_probability",
              [](const Prediction& voter) { return voter.next ? voter.next->probability : NAN; });
  }
  return voters_table(predictions.data).only({"voter", "count"}).join(table);
}

Table items_table(const Predictions& predictions, std::size_t first_voter, std::size_t voters) {
  struct Line {
    std::size_t row;
    const Prediction* voter;
    Item item;
  };
  std::vector<Line> lines;
  for (std::size_t row = first_voter; row < first_voter + voters; ++row)
    for (const Item item : by_expected_rank(predictions.voters[row].expected_ranks))
      lines.push_back({row, &predictions.voters[row], item});
  const std::size_t clusters = lines.empty() ? 0 : lines[0].voter->clusters.size();

  TableOf table(std::move(lines));
  table.add("voter", [&](const Line& line) { return voter_of(predictions.data, line.row); });
  table.add("count", [&](const Line& line) { return predictions.data.rows[line.row].count; });
  table.add("item", "item", [&](const Line& line) { return predictions.names[line.item]; });
  // An `index` of -1 stands for the line's item. Only the columns with a heading are shown to people.
  const auto add = [&](const std::string& key, const std::string& heading,
                       std::vector<double> Expectations::*part, int index, const char* style = "{}",
                       double offset = 0) {
    const auto of = [=](const Expectations& all, Item item) { return (all.*part)[index < 0 ? item : index]; };
    table.add(
        key, heading, [=](const Line& line) { return of(*line.voter, line.item) + offset; }, style);
    if (predictions.options.approximate)
      table
          .add(
              key + "_standard_error", heading.empty() ? "" : " ± ",
              [=](const Line& line) { return of(line.voter->standard_error, line.item); }, style)
          .continues = true;
  };
  add("expected_rank", "expected rank", &Expectations::expected_ranks, -1, "{:.2f}", 1);
  if (const int top = predictions.options.top; top > 0)
    add("top", "P(top " + std::to_string(top) + ')', &Expectations::top, -1, "{:.4f}");
  for (int e = 0; e < std::ssize(predictions.events); ++e)
    add("P(" + predictions.events[e] + ')', "", &Expectations::events, e);
  for (std::size_t k = 0; k < clusters; ++k)
    add(cluster_key(k), "", &Expectations::clusters, static_cast<int>(k));
  const auto add_of_next = [&](const char* key, auto get) {
    if (predictions.options.next)
      table.add(key, [get](const Line& line) { return line.voter->next ? get(*line.voter->next) : Value(); });
  };
  add_of_next("next_first", [&](const Question& next) { return predictions.names[next.first]; });
  add_of_next("next_second", [&](const Question& next) { return predictions.names[next.second]; });
  add_of_next("next_probability", [](const Question& next) { return next.probability; });
  return table;
}

}  // namespace mallownet
