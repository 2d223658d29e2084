#include "mallownet/check.hpp"

#include <algorithm>

#include "cli/commands/command.hpp"
#include "cli/options/network_options.hpp"
#include "cli/options/problem_input.hpp"
#include "cli/reports/console.hpp"
#include "mallownet/error.hpp"

namespace mallownet::cli {
namespace {

void print_findings(const CheckSummary& summary) {
  std::vector<std::vector<std::string>> rows{{"Solver", "ln P(evidence)", "Difference", "Seconds", "Result"}};
  for (const Finding& finding : summary.findings)
    rows.push_back({finding.source,
                    finding.log_probability ? fmt::format("{:.13g}", *finding.log_probability) : "",
                    finding.difference ? fmt::format("{:.1e}", *finding.difference) : "",
                    fmt::format("{:.3f}", finding.seconds),
                    std::string(name_of(finding.outcome)) +
                        (finding.note.empty() ? "" : fmt::format(" ({})", finding.note))});
  print_table(rows, "lrrrl");
  if (summary.agree())
    print("\nAll values agree: P(evidence) = {}\n", show_probability(*summary.findings[0].log_probability));
  if (summary.bare_product)
    print(
        "The network is a bare product: no table joins two hidden variables, so agreement proves little.\n");
  if (summary.has(Outcome::differs)) print("\nDISAGREEMENT\n");
}

Json summary_json(const CheckSummary& summary) {
  Json findings = Json::array();
  for (const Finding& finding : summary.findings)
    findings.push_back(Json({{"solver", finding.source},
                             {"result", name_of(finding.outcome)},
                             {"log_probability", or_null(finding.log_probability)},
                             {"difference", or_null(finding.difference)},
                             {"seconds", finding.seconds},
                             {"note", finding.note}}));
  return Json({{"agree", summary.agree()},
               {"log_probability", or_null(summary.findings[0].log_probability)},
               {"bare_product", summary.bare_product},
               {"compared", findings}});
}

class CheckCommand : public Command {
  Description describe() const override {
    return {
        "check",
        "Export, read back, solve, and compare with independent values",
        "The network is solved on our junction tree and by each --engine, and compared with the direct sweep "
        "and, up to 10 items, with enumeration. So are its queries. MALLOWNET_TOULBAR2, MALLOWNET_MERLIN, "
        "MALLOWNET_PYTHON and MALLOWNET_RSCRIPT name programs that are not on the PATH. The exit status is 1 "
        "on "
        "a disagreement, 2 if an engine is missing or fails, and 3 if it times out.",
        {R"(mallownet check --items 5 --phi 0.5 --evidence "1>4, 3>2")"}};
  }

  void declare(Options& options) override {
    problem_.declare(options);
    network_.declare(options);
    options.value("--network", "FILE", network_path_, "Check this file instead of a fresh export").input();
    options.value("--engine", "NAME", engines_, "Also ask an outside solver, or all that are installed")
        .choices = {"toulbar2", "merlin", "pyagrum", "pgmpy", "bnlearn", "all"};
    options.value("--time-limit", "SECONDS", options_.engine_seconds, "For each engine (default: 60)");
  }

  bool names(std::string_view engine) const { return std::ranges::count(engines_, engine) > 0; }

  Status run(const Context& context) override {
    if (!network_path_.empty() && network_.shape_the_network())
      throw InputError(
          "--network is taken as it stands, so --encoding, --rank, --pair and --full cannot apply");
    const Problem problem = problem_.load();
    options_.compile = network_.resolve(problem.names());
    options_.network = network_path_;
    for (Engine engine : all_engines)
      if (names(mallownet::name_of(engine)) || names("all")) options_.engines.push_back(engine);

    CheckSummary summary = check(problem, options_, context.resources);
    if (names("all")) drop_engines_not_installed(summary);
    if (context.json) {
      print_json(summary_json(summary));
    } else {
      print_findings(summary);
    }
    if (summary.has(Outcome::differs)) return Status::disagreement;
    if (summary.has(Outcome::missing) || summary.has(Outcome::failed))
      throw InputError("not every engine that was asked for gave a value");
    if (summary.has(Outcome::timed_out))
      throw LimitError("an engine timed out; --time-limit allows it longer");
    return Status::done;
  }

  /// Unless none is: then `all` has not been met.
  void drop_engines_not_installed(CheckSummary& summary) const {
    if (std::ranges::count(summary.findings, Outcome::missing, &Finding::outcome) == std::ssize(all_engines))
      return;
    std::erase_if(summary.findings, [&](const Finding& finding) {
      const bool dropped = finding.outcome == Outcome::missing && !names(finding.source);
      if (dropped) note(fmt::format("{} is missing, so it was not asked", finding.source));
      return dropped;
    });
  }

  ProblemInput problem_;
  NetworkOptions network_;
  CheckOptions options_;
  std::string network_path_;
  std::vector<std::string> engines_;
};

}  // namespace

std::unique_ptr<Command> check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace mallownet::cli
