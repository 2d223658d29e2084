#include <ostream>

#include "cli/commands/reports.hpp"
#include "cli/destination.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

std::string totals_text(const Score& scored, const EstimateOptions& estimates) {
  const std::string total = scored.estimated_rows == 0
                                ? fmt::format("{:.12g}", scored.log_likelihood)
                                : fmt::format("{:.8g} ± {:.2g} (an estimate for {} of {} rows: {})",
                                              scored.log_likelihood, scored.standard_error,
                                              scored.estimated_rows, scored.rows.size(), label_of(estimates));
  return to_text({{"log-likelihood", total},
                  {"voters", show_count(scored.observations)},
                  {"mean for a voter", fmt::format("{:.6g}", scored.log_likelihood / scored.observations)}},
                 "l");
}

void run_score(Invocation& call) {
  bool lists_rows = false;
  bool lists_usual = false;
  bool lists_pairs = false;
  call.add("rows", "", lists_rows, "Also give each row's log-probability");
  call.add("usual", "", lists_usual,
           "Like --rows, and compare each row with simulated voters who answer the same questions");
  call.add("pairs", "", lists_pairs,
           "Also give, for each two items, the observed and the expected share of wins");
  Destination destination(
      call, "The format of the result. table is the default. csv holds the rows, or with --pairs the pairs");
  ScoreRequest request;
  declare(call, request);
  ProblemInput input(call, "A PrefLib or CSV file", "DATA");
  call.parse();

  const std::string format = destination.format();
  lists_rows |= lists_usual;
  if (format == "csv" && lists_rows && lists_pairs)
    throw InputError("a CSV file holds one table: ask for the rows or for --pairs");
  const Population voters = input.load_population();
  const auto& [model, data] = voters;
  Score scored;
  std::vector<UsualRow> usual;
  std::vector<PairShare> shares;
  if (format != "csv" || !lists_pairs) scored = score(model, data, request.scoring(), call.resources);
  if (lists_usual) usual = usual_rows(model, data, scored, request.usual(), call.resources);
  if (lists_pairs) shares = pair_shares(model, data, request.estimates.seed, call.resources);

  const bool with_errors = format == "json" ? request.estimates.may_sample : scored.estimated_rows > 0;
  Table rows = voters_table(data).join(scores_table(scored, with_errors));
  if (lists_usual) rows.join(usual_table(usual));
  const Table pairs = pairs_table(shares, model.names());
  destination.write([&](std::ostream& out) {
    if (format == "json") {
      Record record = to_record(scored) + Record{{"reading", reading_record(voters.data)}};
      if (lists_rows) record += {{"rows", rows}};
      if (lists_pairs) record += {{"pairs", pairs}};
      write_json(out, record);
    } else if (format == "csv") {
      // A CSV file has nowhere else to say that it holds estimates.
      for (Column& column : rows.columns)
        if (with_errors && column.key == "log_probability") column.key = "estimate";
      write_csv(out, lists_pairs ? pairs : rows);
    } else {
      if (lists_rows) out << to_text(rows) << '\n';
      if (lists_pairs) out << to_text(pairs) << '\n';
      out << totals_text(scored, request.estimates);
    }
  });
}

}  // namespace

const Command score_command{
    "score", "Compute a data set's log-likelihood under a model, and check the model",
    "The answer is exact for any partial orders, and no row is dropped. With --approximate, the rows share a "
    "budget of three times --effort. A row that would take longer than its share is estimated.",
    R"(mallownet sample --items 8 --phi 0.6 -n 200 --seed 1 -o votes.soc
mallownet score votes.soc --items 8 --phi 0.7
mallownet score votes.soc --items 8 --phi 0.7 --rows --json
mallownet score votes.soc --items 8 --phi 0.7 --usual -o rows.csv
mallownet score votes.soc --items 8 --phi 0.7 --pairs)",
    run_score};

}  // namespace mallownet::cli
