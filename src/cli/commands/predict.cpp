#include "mallownet/predict.hpp"

#include <ostream>

#include "cli/commands/command.hpp"
#include "cli/options/destination.hpp"
#include "cli/options/problem_input.hpp"
#include "cli/reports/console.hpp"
#include "mallownet/problem_keys.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

class PredictCommand : public Command {
 public:
  Description describe() const override {
    return {
        "predict",
        "Predict each voter's whole ranking from what the voter said",
        "For every voter of a data set, or for one problem: each item's expected rank, and on request its "
        "chance of the top, the probability of any event, and the best comparison to ask next. All is exact.",
        {R"(printf 'voter,winner,loser\nann,4,1\nann,3,2\nbob,2,5\n' > answers.csv)",
         "mallownet predict answers.csv --items 5 --phi 0.6 --top 2 --next",
         R"(mallownet predict answers.csv --items 5 --phi 0.6 --event "4 > 2" -o predictions.csv)"}};
  }

  void declare(Options& options) override {
    input_.declare(options, "A data set with --model, or a problem file");
    options.value("--top", "K", top_, "Each item's chance of being among the voter's best K");
    options.value("--event", "STATEMENTS", events_,
                  "The probability that the voter's ranking obeys them. It may be repeated");
    options.flag("--next", settings_.next, "The comparison whose answer would say most about the ranking");
    destination_.declare(options, "table is the default");
  }

  Status run(const Context& context) override {
    const std::string format = destination_.choose_format(context);
    if (top_ == 0) throw InputError("--top: expected a number of items, from 1");
    settings_.top = top_.value_or(0);
    const Population voters = input_.load_voters();
    const ItemNames& names = voters.model.names();
    for (const std::string& text : events_) {
      const Passage passage{text, {"--event"}};
      settings_.events.push_back(parse_evidence({&passage, 1}, names));
    }
    const std::vector<Prediction> result = predict(voters.model, voters.data, settings_, context.resources);
    destination_.write(context, [&](std::ostream& out) {
      if (format == "csv") return write_predictions_csv(out, names, voters.data, result, settings_, events_);
      if (format == "json") return write_json(out, voters, result);
      for (std::size_t r = 0; r < result.size(); ++r) {
        if (!input_.is_problem()) out << (r == 0 ? "" : "\n") << title_of(voters.data, r) << '\n';
        write_table(out, names, result[r]);
      }
    });
    return Status::done;
  }

 private:
  static std::string title_of(const Dataset& data, std::size_t row) {
    const double count = data.rows[row].count;
    return "voter " + voter_of(data, row) + (count == 1 ? "" : fmt::format(", who counts for {}", count));
  }

  void write_table(std::ostream& out, const ItemNames& names, const Prediction& prediction) const {
    std::vector<std::vector<std::string>> table{{"item", "expected rank"}};
    if (top_) table.back().push_back(fmt::format("P(top {})", *top_));
    for (const Item item : by_expected_rank(prediction.expected_ranks)) {
      table.push_back({names[item], fmt::format("{:.2f}", prediction.expected_ranks[item] + 1)});
      if (top_) table.back().push_back(fmt::format("{:.4f}", prediction.top[item]));
    }
    out << format_table(table);
    for (std::size_t e = 0; e < events_.size(); ++e)
      out << fmt::format("P({}) = {:.6g}\n", events_[e], prediction.events[e]);
    for (std::size_t k = 0; k < prediction.clusters.size(); ++k)
      out << fmt::format("P(cluster {}) = {:.6g}\n", k + 1, prediction.clusters[k]);
    if (const std::optional<Question>& next = prediction.next) {
      out << fmt::format("ask next: {0} or {1}, where P({0} > {1}) = {2:.4f}\n",
                         format_name(names[next->first]), format_name(names[next->second]),
                         next->probability);
    } else if (settings_.next) {
      out << "ask next: nothing, since the ranking is known\n";
    }
  }

  // The list can be long, so no tree is built for all of it.
  void write_json(std::ostream& out, const Population& voters, std::span<const Prediction> result) const {
    const std::vector<std::string> names = voters.model.names().all();
    const auto by_name = [&](const std::vector<double>& values, double offset) {
      Json::object_t object;
      for (std::size_t item = 0; item < names.size(); ++item)
        object.push_back({names[item], values[item] + offset});  // No search for a key that is there already.
      return object;
    };
    out << R"({"items":)" << Json(names) << R"(,"voters":[)";
    for (std::size_t r = 0; r < result.size(); ++r) {
      Json voter{{"voter", voter_of(voters.data, r)},
                 {"count", count_json(voters.data.rows[r].count)},
                 {"expected_rank", by_name(result[r].expected_ranks, 1)}};
      if (top_) voter["top"] = by_name(result[r].top, 0);
      if (!events_.empty()) voter["events"] = result[r].events;
      if (voters.model.is_mixture()) voter["clusters"] = result[r].clusters;
      if (settings_.next) voter["next"] = nullptr;
      if (const std::optional<Question>& next = result[r].next)
        voter.update({{"next", Json::array({names[next->first], names[next->second]})},
                      {"next_probability", next->probability}});
      out << (r == 0 ? "" : ",") << voter.dump(-1, ' ', false, Json::error_handler_t::replace);
    }
    out << "]}\n";
  }

  ProblemInput input_;
  std::optional<int> top_;
  std::vector<std::string> events_;
  PredictOptions settings_;
  Destination destination_{{{"table", ".txt"}, {"csv", ".csv"}, {"json", ".json"}}};
};

}  // namespace

std::unique_ptr<Command> predict_command() { return std::make_unique<PredictCommand>(); }

}  // namespace mallownet::cli
