#include <algorithm>
#include <cmath>

#include "cli/commands/reports.hpp"

namespace mallownet::cli {
namespace {

void print_estimate(std::string_view event, double value, double error) {
  // Two digits of the standard error are worth showing.
  const int digits = static_cast<int>(std::clamp(1 - std::floor(std::log10(error)), 2.0, 12.0));
  print("   {} ~ {}, standard error {:.2g}%\n", event, show_probability(value, digits), 100 * error);
  print("ln {} ~ {:.{}f}, standard error {:.2g}\n", event, value, digits, error);
}

void run_prob(Invocation& call) {
  ProbabilityRequest request;
  declare(call, request);
  ProblemInput input(call);
  call.parse();

  const Problem problem = input.load();
  const Answer<Memberships> found = answer(problem, request, call.resources);
  note_if_exact(found.exact, request.estimates);
  if (call.json) return print_json(to_record(found, request.estimates));
  const std::string_view event = request.given.empty() ? "P(evidence)" : "P(evidence | given)";
  const double value = found.value.log_probability + 0.0;  // -0 + 0 is 0.
  if (found.exact) {
    print("   {0} = {1}\nln {0} = {2:.14g}\n", event, show_probability(value), value);
  } else {
    print("Estimate ({})\n", label_of(request.estimates));
    print_estimate(event, value, found.standard_error.log_probability);
  }
  print_text(clusters_text(problem.model, found.value.clusters, found.standard_error.clusters));
}

}  // namespace

const Command prob_command{"prob", "Compute the probability of the evidence",
                           "It is exact unless you ask for an estimate. Logarithms are natural.",
                           R"(mallownet prob --items 5 --phi 0.5 --evidence "1>4, 3>2"
mallownet prob --items 20 --phi 0.8 --evidence "9>2" --given "9>5, 7>1")",
                           run_prob};

}  // namespace mallownet::cli
