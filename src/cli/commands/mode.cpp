#include "cli/commands/reports.hpp"

namespace mallownet::cli {
namespace {

void run_mode(Invocation& call) {
  ProblemInput input(call);
  call.parse();

  const auto [model, evidence] = input.load();
  const Mode best = mode(model, evidence, call.resources);
  if (call.json) return print_json(to_record(best, model.names()));
  if (model.is_mixture())
    print("The likeliest pair of a cluster and a ranking is cluster {}, with\n\n", best.cluster + 1);
  Grid rows{{"rank", "item"}};
  for (const Item item : best.ranking) rows.push_back({std::to_string(rows.size()), model.names()[item]});
  print("{0}\n   P({1} | evidence) = {2}\nln P({1} | evidence) = {3:.14g}\n{4}", to_text(rows, "rl"),
        model.is_mixture() ? "cluster, ranking" : "ranking", show_probability(best.log_probability),
        best.log_probability + 0.0,  // -0 + 0 is 0.
        clusters_text(model, best.clusters));
}

}  // namespace

const Command mode_command{
    "mode", "Find a most probable ranking, given the evidence",
    "Under a mixture, the answer is the likeliest pair of a cluster and a ranking.",
    R"(mallownet mode --reference tuna,eel,squid,egg --phi 0.5 --evidence "egg > eel")", run_mode};

}  // namespace mallownet::cli
