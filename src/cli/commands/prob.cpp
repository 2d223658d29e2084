#include <algorithm>
#include <cmath>

#include "cli/commands/command.hpp"
#include "cli/options/approximation.hpp"
#include "cli/options/problem_input.hpp"
#include "cli/reports/reports.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/problem_keys.hpp"

namespace mallownet::cli {
namespace {

class Prob : public Command {
 public:
  Description describe() const override {
    return {"prob",
            "Compute the probability of the evidence",
            "It is exact unless you ask for an estimate. Logarithms are natural.",
            {R"(mallownet prob --items 5 --phi 0.5 --evidence "1>4, 3>2")",
             R"(mallownet prob --items 20 --phi 0.8 --evidence "9>2" --given "9>5, 7>1")"}};
  }

  void declare(Options& options) override {
    input_.declare(options);
    options.value("--given", "TEXT", given_, "Condition on this other evidence");
    approximation_.declare(options);
  }

  Status run(const Context& context) override {
    const Problem problem = input_.load();
    const auto [value, error] = given_.empty() ? evaluate(problem, context.resources)
                                               : evaluate_conditional(problem, context.resources);
    const Estimate answer{value.log_probability, error.log_probability};
    if (approximation_.wanted && answer.standard_error == 0) Approximation::note_exact();
    if (context.json) {
      report_json(answer, value.clusters, error.clusters);
    } else {
      report(answer);
      print_text(format_memberships(problem.model, value.clusters, error.clusters));
    }
    return Status::done;
  }

 private:
  EstimatedMemberships evaluate(const Problem& problem, const Resources& resources) const {
    if (approximation_.wanted)
      return estimate_memberships(problem.model, problem.evidence, approximation_.settings, resources);
    return {Approximation::exactly([&] { return memberships(problem.model, problem.evidence, resources); }),
            {0}};
  }

  EstimatedMemberships evaluate_conditional(const Problem& problem, const Resources& resources) const {
    const PartialOrder given = parse_statements(passages_of(given_, {"--given"}), problem.model);
    if (const auto cycle = problem.evidence.cycle_with(given); !cycle.empty())
      note("the evidence is impossible under --given: " + format_ranking(cycle, problem.names()));
    if (!approximation_.wanted)
      return {{Approximation::exactly(
                  [&] { return log_conditional(problem.model, problem.evidence, given, resources); })},
              {0}};
    const Estimate answer =
        estimate_log_conditional(problem.model, problem.evidence, given, approximation_.settings, resources);
    return {{answer.log_probability}, {answer.standard_error}};
  }

  void report(const Estimate& answer) const {
    const std::string_view event = given_.empty() ? "P(evidence)" : "P(evidence | given)";
    const double value = answer.log_probability + 0.0;  // -0 + 0 is 0.
    if (answer.standard_error == 0)
      return print("   {0} = {1}\nln {0} = {2:.14g}\n", event, show_probability(value), value);
    // Two digits of the standard error are worth showing.
    const int digits =
        static_cast<int>(std::clamp(1 - std::floor(std::log10(answer.standard_error)), 2.0, 12.0));
    print("Estimate ({})\n", approximation_.label());
    print("   {} ~ {}, standard error {:.2g}%\n", event, show_probability(value, digits),
          100 * answer.standard_error);
    print("ln {} ~ {:.{}f}, standard error {:.2g}\n", event, value, digits, answer.standard_error);
  }

  void report_json(const Estimate& answer, const std::vector<double>& clusters,
                   const std::vector<double>& errors) const {
    Json json = Json({{"log_probability", answer.log_probability + 0.0},
                      {"probability", std::exp(answer.log_probability)},
                      {"approximate", answer.standard_error > 0}});
    if (approximation_.wanted)
      json.update({{"standard_error", answer.standard_error}, {"seed", approximation_.settings.seed}});
    if (!clusters.empty()) json["clusters"] = clusters;
    if (!errors.empty()) json["clusters_standard_error"] = errors;
    print_json(json);
  }

  ProblemInput input_;
  std::vector<std::string> given_;
  Approximation approximation_;
};

}  // namespace

std::unique_ptr<Command> prob_command() { return std::make_unique<Prob>(); }

}  // namespace mallownet::cli
