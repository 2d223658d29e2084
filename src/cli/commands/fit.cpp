#include <ostream>

#include "cli/commands/reports.hpp"
#include "mallownet/drawings.hpp"
#include "mallownet/problem_file.hpp"

namespace mallownet::cli {
namespace {

void run_fit(Invocation& call) {
  std::string path;
  FitRequest request;
  DatasetOptions reading;
  call.add_input("DATA", path, "A PrefLib or CSV file");
  call.add_outputs(
      "Write the model file, or a drawing if FILE ends in .svg. A .csv holds the consensus, or under "
      "--clusters each voter's memberships");
  declare(call, request);
  declare(call, reading);
  call.parse();

  reading.reports = request.has_noise();
  const Dataset data = load_dataset(path, request.structure ? &*request.structure : nullptr, reading);
  const ModelComparison comparison = answer(data, request, call.resources);
  const Fit& best = comparison.best_fit();
  call.write_outputs([&](std::ostream& out, const std::string& extension) {
    if (extension == ".svg") {
      write_comparison_svg(out, comparison);
    } else if (extension != ".csv") {
      out << format_problem(best.model);
    } else if (request.clusters) {
      request.options.approximate = request.estimates.if_allowed();
      write_csv(out, memberships_table(data, memberships(best, data, request.options, call.resources)));
    } else {
      write_csv(out, consensus_table(best));
    }
  });

  const bool has_rivals = comparison.entries.size() > 1;
  if (call.json) {
    Record record = to_record(best, request.clusters.has_value()) + Record{{"reading", reading_record(data)}};
    if (has_rivals) record += {{"comparison", comparison_table(comparison)}};
    return print_json(record);
  }
  print_fit(best, request);
  if (has_rivals) print("\n{}", to_text(comparison_table(comparison)));
}

}  // namespace

const Command fit_command{
    "fit", "Fit a model to a data set",
    "Complete rankings, top-k lists, ties and ratings are fitted directly, and the report says whether the "
    "fit is proven to be the best of its family. Other partial orders are fitted by a search, which starts "
    "on an approximation and ends on the exact likelihood. On sparse data, rarely seen items are moved "
    "towards the middle if that predicts new voters better. The report starts with the items by expected "
    "rank.",
    R"sh(mallownet sample --tree "((a,b)0.3,(c,d)0.5)1.2" -n 500 --seed 1 -o votes.soc
mallownet fit votes.soc --family tree -o model.toml -o model.svg
mallownet fit votes.soc --family gmm --reference a,b,c,d --holdout 0.2
mallownet fit votes.soc --family all --bootstrap 200 -o ranks.csv
mallownet fit votes.soc --clusters 1-3 -o clusters.svg -o memberships.csv)sh",
    run_fit};

}  // namespace mallownet::cli
