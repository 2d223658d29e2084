#include "mallownet/score.hpp"

#include "cli/commands/command.hpp"
#include "cli/options/approximation.hpp"
#include "cli/options/problem_input.hpp"
#include "cli/reports/console.hpp"
#include "cli/reports/reports.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

class ScoreCommand : public Command {
 public:
  Description describe() const override {
    return {"score",
            "The log-likelihood of a data set under a model",
            "It is exact, for any partial orders, and no row is dropped. Under --approximate, the rows that "
            "would take longer than --effort are estimated, with that effort for each.",
            {"mallownet sample --items 8 --phi 0.6 -n 200 --seed 1 -o votes.soc",
             "mallownet score votes.soc --items 8 --phi 0.7",
             "mallownet score votes.soc --items 8 --phi 0.7 --rows --json"}};
  }

  void declare(Options& options) override {
    input_.declare_population(options);
    options.flag("--rows", lists_rows_, "Also give each row's log-probability");
    approximation_.declare(options);
  }

  Status run(const Context& context) override {
    const Population population = input_.load_population();
    const auto work = [&](const ScoreOptions& options) {
      return score(population.model, population.data, options, context.resources);
    };
    const Score result = approximation_.wanted ? work({approximation_.settings})
                                               : Approximation::exactly([&] { return work({}); });
    context.json ? print_json(to_json(population.data, result)) : print_report(population.data, result);
    return Status::done;
  }

 private:
  Json to_json(const Dataset& data, const Score& result) const {
    Json json =
        Json({{"log_likelihood", result.log_likelihood}, {"observations", count_json(result.observations)}});
    if (approximation_.wanted)
      json.update({{"estimate", result.estimated_rows > 0},
                   {"standard_error", result.standard_error},
                   {"estimated_rows", result.estimated_rows}});
    json["reading"] = reading_json(data);
    if (!lists_rows_) return json;
    Json rows = Json::array();
    for (std::size_t r = 0; r < data.rows.size(); ++r) {
      Json row = Json({{"line", data.rows[r].line},
                       {"count", count_json(data.rows[r].count)},
                       {"log_probability", result.rows[r].log_probability}});
      if (!data.rows[r].voter.empty()) row["voter"] = data.rows[r].voter;
      if (approximation_.wanted) row["standard_error"] = result.rows[r].standard_error;
      rows.push_back(std::move(row));
    }
    json["rows"] = std::move(rows);
    return json;
  }

  void print_rows(const Dataset& data, const Score& result) const {
    const bool is_estimate = result.estimated_rows > 0;
    std::vector<std::vector<std::string>> table{
        {"row", "line", "count", is_estimate ? "estimated ln P" : "ln P"}};
    if (is_estimate) table.back().emplace_back("standard error");
    const bool names_voters = !data.rows.empty() && !data.rows.front().voter.empty();
    if (names_voters) table.back().emplace_back("voter");
    for (const Row& row : data.rows) {
      const Estimate& value = result.rows[table.size() - 1];
      table.push_back({std::to_string(table.size()), std::to_string(row.line), fmt::format("{}", row.count),
                       fmt::format("{:.6f}", value.log_probability)});
      if (is_estimate) table.back().push_back(fmt::format("{:.2g}", value.standard_error));
      if (names_voters) table.back().push_back(row.voter);
    }
    print_table(table, "r");
    print_text("\n");
  }

  void print_report(const Dataset& data, const Score& result) const {
    if (lists_rows_) print_rows(data, result);
    const double voters = result.observations;
    const std::string total =
        result.estimated_rows == 0
            ? fmt::format("{:.12g}", result.log_likelihood)
            : fmt::format("{:.8g} ± {:.2g} (an estimate for {} of {} rows: {})", result.log_likelihood,
                          result.standard_error, result.estimated_rows, data.rows.size(),
                          approximation_.label());
    print_table({{"log-likelihood", total},
                 {"voters", show_count(voters)},
                 {"mean for a voter", fmt::format("{:.6g}", result.log_likelihood / voters)}},
                "l");
  }

  ProblemInput input_;
  Approximation approximation_;
  bool lists_rows_ = false;
};

}  // namespace

std::unique_ptr<Command> score_command() { return std::make_unique<ScoreCommand>(); }

}  // namespace mallownet::cli
