#include "cli/commands/reports.hpp"
#include "cli/destination.hpp"

namespace mallownet::cli {
namespace {

void run_sample(Invocation& call) {
  Destination destination(call,
                          "The format of the result. csv, the default, lists each draw's items best first. "
                          "ranks is CSV with a column for each item. preflib is a .soc file",
                          {{"csv", ".csv"}, {"ranks", ".csv"}, {"preflib", ".soc"}, {"json", ".json"}});
  SampleRequest request;
  declare(call, request);
  ProblemInput input(call);
  call.parse();

  const std::string format = destination.format();
  const Problem problem = input.load();
  const auto drawn =
      estimate_sample(problem.model, problem.evidence, request.count, request.estimates, call.resources);
  note_if_exact(drawn.exact, request.estimates);
  if (!drawn.exact) note("the draws are approximate, and not independent: " + label_of(request.estimates));
  destination.write([&](std::ostream& out) {
    if (format == "json") return write_json(out, drawn.value, problem.names());
    if (format == "preflib") return write_preflib(out, drawn.value, problem.names(), destination.path());
    write_csv(out, drawn.value, problem.names(), format == "ranks" ? Layout::ranks : Layout::orders);
  });
}

}  // namespace

const Command sample_command{"sample", "Draw rankings from the posterior",
                             "The draws are exact and independent unless you ask for an estimate. Without "
                             "evidence they come from the model itself.",
                             R"(mallownet sample --items 6 --phi 0.7 --evidence "5 > 2" -n 3 --seed 7
mallownet sample --items 10 --norm-phi 0.5 -n 1000 -o votes.soc)",
                             run_sample};

}  // namespace mallownet::cli
