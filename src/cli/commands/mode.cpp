#include "cli/commands/command.hpp"
#include "cli/options/problem_input.hpp"
#include "cli/reports/console.hpp"
#include "mallownet/inference.hpp"

namespace mallownet::cli {
namespace {

class ModeCommand : public Command {
 public:
  Description describe() const override {
    return {"mode",
            "Find a most probable ranking, given the evidence",
            "",
            {R"(mallownet mode --reference tuna,eel,squid,egg --phi 0.5 --evidence "egg > eel")"}};
  }

  void declare(Options& options) override { input_.declare(options); }

  Status run(const Context& context) override {
    const Problem problem = input_.load();
    const Mode best = mode(problem.model, problem.evidence, context.resources);
    const std::vector<std::string> names = problem.names().of(best.ranking);
    if (context.json)
      print_json(Json({{"ranking", Json(names)}, {"log_probability", best.log_probability + 0.0}}));
    else
      report(names, best.log_probability + 0.0);  // -0 + 0 is 0.
    return Status::done;
  }

 private:
  static void report(const std::vector<std::string>& names, double log_probability) {
    std::vector<std::vector<std::string>> rows{{"rank", "item"}};
    for (const std::string& name : names) rows.push_back({std::to_string(rows.size()), name});
    print_table(rows, "rl");
    print("\n   P(ranking | evidence) = {}\nln P(ranking | evidence) = {:.14g}\n",
          show_probability(log_probability), log_probability);
  }

  ProblemInput input_;
};

}  // namespace

std::unique_ptr<Command> mode_command() { return std::make_unique<ModeCommand>(); }

}  // namespace mallownet::cli
