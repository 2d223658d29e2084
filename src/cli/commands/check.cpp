#include "cli/inputs.hpp"

namespace mallownet::cli {
namespace {

void print_findings(const CheckSummary& summary) {
  print_text(to_text(findings_table(summary)));
  if (summary.agree())
    print("\nAll values agree: P(evidence) = {}\n", show_probability(*summary.findings[0].log_probability));
  if (summary.bare_product)
    print(
        "The network is a bare product: no table joins two hidden variables, so agreement proves little.\n");
  if (summary.has(Outcome::differs)) print("\nDISAGREEMENT\n");
}

void run_check(Invocation& call) {
  CheckOptions options;
  NetworkRequest network;
  declare(call, options);
  declare(call, network);
  ProblemInput input(call);
  call.parse();

  const CheckSummary summary = answer(input.load(), network, options, call.resources);
  call.json ? print_json(to_record(summary)) : print_findings(summary);
  if (summary.has(Outcome::differs)) {
    call.status = Status::disagreement;
  } else if (summary.has(Outcome::missing) || summary.has(Outcome::failed)) {
    throw InputError("not every engine that was asked for gave a value");
  } else if (summary.has(Outcome::timed_out)) {
    throw LimitError("an engine timed out; --time-limit allows it longer");
  }
}

}  // namespace

const Command check_command{"check", "Export, read back, solve, and compare with independent values",
                            "The network is solved on our junction tree and by each --engine, and compared "
                            "with the direct sweep and, up "
                            "to 10 items, with enumeration. So are its queries. MALLOWNET_TOULBAR2, "
                            "MALLOWNET_MERLIN, MALLOWNET_PYTHON and "
                            "MALLOWNET_RSCRIPT name programs that are not on the PATH. The exit status is 1 "
                            "on a disagreement, 2 if an "
                            "engine is missing or fails, and 3 if it times out.",
                            R"(mallownet check --items 5 --phi 0.5 --evidence "1>4, 3>2")", run_check};

}  // namespace mallownet::cli
