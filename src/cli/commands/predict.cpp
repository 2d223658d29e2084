#include <ostream>

#include "cli/commands/reports.hpp"
#include "cli/destination.hpp"

namespace mallownet::cli {
namespace {

void write_voter(std::ostream& out, const Predictions& all, std::size_t row) {
  const Prediction& voter = all.voters[row];
  if (!voter.exact) out << "Estimate (" << label_of(*all.options.approximate) << ")\n";
  out << to_text(items_table(all, row, 1));
  const auto write_chance = [&](const std::string& event, std::vector<double> Expectations::*part,
                                std::size_t i) {
    out << fmt::format("P({}) = {:.6g}", event, (voter.*part)[i])
        << (voter.exact ? "\n" : fmt::format(" ± {:.2g}\n", (voter.standard_error.*part)[i]));
  };
  for (std::size_t e = 0; e < all.events.size(); ++e) write_chance(all.events[e], &Expectations::events, e);
  for (std::size_t k = 0; k < voter.clusters.size(); ++k)
    write_chance(fmt::format("cluster {}", k + 1), &Expectations::clusters, k);
  if (const std::optional<Question>& next = voter.next) {
    out << fmt::format("ask next: {0} or {1}, where P({0} > {1}) = {2:.4f}\n",
                       format_name(all.names[next->first]), format_name(all.names[next->second]),
                       next->probability);
  } else if (all.options.next) {
    out << "ask next: nothing, since the ranking is known\n";
  }
}

Population as_one_voter(const Problem& problem) {
  return {problem.model, {"the problem", problem.names(), {{problem.evidence}}}};
}

void run_predict(Invocation& call) {
  Destination destination(call);
  PredictRequest request;
  declare(call, request);
  ProblemInput input(call, "A data set with --model, or a problem file");
  call.parse();

  const std::string format = destination.format();
  const auto [model, data] = input.is_dataset() ? input.load_population() : as_one_voter(input.load());
  const Predictions all = answer(model, data, request, call.resources);
  destination.write([&](std::ostream& out) {
    if (format == "csv") return write_csv(out, items_table(all, 0, all.voters.size()));
    if (format == "json")
      return write_json(out, Record{{"items", all.names.all()}, {"voters", voters_table(all)}});
    for (std::size_t row = 0; row < all.voters.size(); ++row) {
      if (const double count = all.data.rows[row].count; input.is_dataset())
        out << (row == 0 ? "voter " : "\nvoter ") << voter_of(all.data, row)
            << (count == 1 ? "\n" : fmt::format(", who counts for {}\n", count));
      write_voter(out, all, row);
    }
  });
}

}  // namespace

const Command predict_command{
    "predict", "Predict each voter's whole ranking from what the voter said",
    "For every voter of a data set, or for one problem, it gives each item's expected rank. On request it "
    "adds each item's chance of the top, the probability of any event, and the best comparison to ask next.",
    R"(printf 'voter,winner,loser\nann,4,1\nann,3,2\nbob,2,5\n' > answers.csv
mallownet predict answers.csv --items 5 --phi 0.6 --top 2 --next
mallownet predict answers.csv --items 5 --phi 0.6 --event "4 > 2" -o predictions.csv
mallownet predict --items 2000 --theta 0.005 --evidence "900 > 40, 700 > 1500" --approximate --effort 0.2 -o shopper.csv)",
    run_predict};

}  // namespace mallownet::cli
