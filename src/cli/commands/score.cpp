#include "mallownet/score.hpp"

#include <ostream>

#include "cli/commands/command.hpp"
#include "cli/options/approximation.hpp"
#include "cli/options/destination.hpp"
#include "cli/options/problem_input.hpp"
#include "cli/reports/console.hpp"
#include "cli/reports/reports.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

using Table = std::vector<std::vector<std::string>>;

class ScoreCommand : public Command {
 public:
  Description describe() const override {
    return {"score",
            "The log-likelihood of a data set under a model, and checks of the model",
            "It is exact, for any partial orders, and no row is dropped. Under --approximate, the rows that "
            "would take longer than --effort are estimated, with that effort for each.",
            {"mallownet sample --items 8 --phi 0.6 -n 200 --seed 1 -o votes.soc",
             "mallownet score votes.soc --items 8 --phi 0.7",
             "mallownet score votes.soc --items 8 --phi 0.7 --rows --json",
             "mallownet score votes.soc --items 8 --phi 0.7 --usual -o rows.csv",
             "mallownet score votes.soc --items 8 --phi 0.7 --pairs"}};
  }

  void declare(Options& options) override {
    input_.declare_population(options);
    options.flag("--rows", lists_rows_, "Also give each row's log-probability");
    options.flag("--usual", lists_usual_,
                 "As --rows, and beside each what is usual for its questions, from simulated voters");
    options.value("--draws", "N", usual_options_.draws, "The simulated voters for --usual (default 100)");
    options.flag("--pairs", lists_pairs_,
                 "Also give, for each two items, the observed and the expected share of wins");
    destination_.declare(options, "table is the default. csv holds the rows, or else --pairs");
    approximation_.declare(options);
  }

  Status run(const Context& context) override {
    const std::string format = destination_.choose_format(context);
    lists_rows_ |= lists_usual_;
    if (format == "csv" && lists_rows_ && lists_pairs_)
      throw InputError("a CSV file holds one table: ask for the rows or for --pairs");
    const Population population = input_.load_population();
    const bool is_pairs_only = format == "csv" && lists_pairs_;
    const auto work = [&] {
      if (!is_pairs_only) score_rows(population, context.resources);
    };
    approximation_.wanted ? work() : Approximation::exactly(work);
    if (lists_pairs_)
      pairs_ =
          pair_shares(population.model, population.data, approximation_.settings.seed, context.resources);

    destination_.write(context, [&](std::ostream& out) {
      if (is_pairs_only) return write_pairs_csv(out, population.model.names(), pairs_);
      if (format == "csv") return write_rows_csv(out, population.data, score_, usual_);
      if (format == "table") return write_report(out, population);
      out << to_json(population).dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
    });
    return Status::done;
  }

 private:
  void score_rows(const Population& population, const Resources& resources) {
    if (approximation_.wanted) usual_options_.scoring.approximate = approximation_.settings;
    usual_options_.seed = approximation_.settings.seed;
    score_ = score(population.model, population.data, usual_options_.scoring, resources);
    if (lists_usual_)
      usual_ = usual_rows(population.model, population.data, score_, usual_options_, resources);
  }

  Json to_json(const Population& population) const {
    const Dataset& data = population.data;
    Json json =
        Json({{"log_likelihood", score_.log_likelihood}, {"observations", count_json(score_.observations)}});
    if (approximation_.wanted)
      json.update({{"estimate", score_.estimated_rows > 0},
                   {"standard_error", score_.standard_error},
                   {"estimated_rows", score_.estimated_rows}});
    json["reading"] = reading_json(data);
    if (lists_rows_) json["rows"] = Json::array();
    for (std::size_t r = 0; lists_rows_ && r < data.rows.size(); ++r) {
      Json row = Json({{"line", data.rows[r].line},
                       {"count", count_json(data.rows[r].count)},
                       {"log_probability", score_.rows[r].log_probability}});
      if (!data.rows[r].voter.empty()) row["voter"] = data.rows[r].voter;
      if (approximation_.wanted) row["standard_error"] = score_.rows[r].standard_error;
      if (lists_usual_)
        row.update({{"usual_mean", usual_[r].mean},
                    {"usual_deviation", usual_[r].deviation},
                    {"tail", usual_[r].tail}});
      json["rows"].push_back(std::move(row));
    }
    if (lists_pairs_) json["pairs"] = Json::array();
    for (const PairShare& pair : pairs_)
      json["pairs"].push_back({{"first", population.model.names()[pair.first]},
                               {"second", population.model.names()[pair.second]},
                               {"comparisons", count_json(pair.comparisons)},
                               {"observed", pair.observed},
                               {"expected", pair.expected},
                               {"standard_error", pair.standard_error}});
    return json;
  }

  Table rows_table(const Dataset& data) const {
    const bool is_estimate = score_.estimated_rows > 0;
    Table table{{"row", "line", "count", is_estimate ? "estimated ln P" : "ln P"}};
    if (is_estimate) table.back().emplace_back("standard error");
    if (lists_usual_) table.back().insert(table.back().end(), {"usual ln P", "deviation", "tail"});
    const bool names_voters = !data.rows.empty() && !data.rows.front().voter.empty();
    if (names_voters) table.back().emplace_back("voter");
    for (std::size_t r = 0; r < data.rows.size(); ++r) {
      const Row& row = data.rows[r];
      table.push_back({std::to_string(r + 1), std::to_string(row.line), fmt::format("{}", row.count),
                       fmt::format("{:.6f}", score_.rows[r].log_probability)});
      if (is_estimate) table.back().push_back(fmt::format("{:.2g}", score_.rows[r].standard_error));
      if (lists_usual_)
        for (const double value : {usual_[r].mean, usual_[r].deviation, usual_[r].tail})
          table.back().push_back(fmt::format("{:.3f}", value));
      if (names_voters) table.back().push_back(row.voter);
    }
    return table;
  }

  Table pairs_table(const ItemNames& names) const {
    Table table{{"first", "second", "comparisons", "first wins", "expected"}};
    for (const PairShare& pair : pairs_)
      table.push_back({names[pair.first], names[pair.second], show_count(pair.comparisons),
                       fmt::format("{:.3f}", pair.observed),
                       std::isnan(pair.expected)
                           ? "-"
                           : fmt::format("{:.3f} ± {:.3f}", pair.expected, pair.standard_error)});
    return table;
  }

  void write_report(std::ostream& out, const Population& population) const {
    if (lists_rows_) out << format_table(rows_table(population.data), "r") << '\n';
    if (lists_pairs_) out << format_table(pairs_table(population.model.names()), "llr") << '\n';
    const double voters = score_.observations;
    const std::string total =
        score_.estimated_rows == 0
            ? fmt::format("{:.12g}", score_.log_likelihood)
            : fmt::format("{:.8g} ± {:.2g} (an estimate for {} of {} rows: {})", score_.log_likelihood,
                          score_.standard_error, score_.estimated_rows, population.data.rows.size(),
                          approximation_.label());
    out << format_table({{"log-likelihood", total},
                         {"voters", show_count(voters)},
                         {"mean for a voter", fmt::format("{:.6g}", score_.log_likelihood / voters)}},
                        "l");
  }

  ProblemInput input_;
  Approximation approximation_;
  Destination destination_{{{"table", ".txt"}, {"csv", ".csv"}, {"json", ".json"}}};
  bool lists_rows_ = false;
  bool lists_usual_ = false;
  bool lists_pairs_ = false;
  UsualOptions usual_options_;

  Score score_;
  std::vector<UsualRow> usual_;
  std::vector<PairShare> pairs_;
};

}  // namespace

std::unique_ptr<Command> score_command() { return std::make_unique<ScoreCommand>(); }

}  // namespace mallownet::cli
