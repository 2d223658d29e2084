#include "cli/commands/command.hpp"
#include "cli/options/problem_input.hpp"
#include "cli/reports/reports.hpp"
#include "mallownet/inference.hpp"

namespace mallownet::cli {
namespace {

class ModeCommand : public Command {
 public:
  Description describe() const override {
    return {"mode",
            "Find a most probable ranking, given the evidence",
            "Under a mixture, it is the likeliest pair of a cluster and a ranking.",
            {R"(mallownet mode --reference tuna,eel,squid,egg --phi 0.5 --evidence "egg > eel")"}};
  }

  void declare(Options& options) override { input_.declare(options); }

  Status run(const Context& context) override {
    const Problem problem = input_.load();
    const Mode best = mode(problem.model, problem.evidence, context.resources);
    context.json ? report_json(best, problem.model) : report(best, problem.model);
    return Status::done;
  }

 private:
  static void report(const Mode& best, const Model& model) {
    if (model.is_mixture())
      print("The likeliest pair of a cluster and a ranking is cluster {}, with\n\n", best.cluster + 1);
    std::vector<std::vector<std::string>> rows{{"rank", "item"}};
    for (const Item item : best.ranking) rows.push_back({std::to_string(rows.size()), model.names()[item]});
    print_table(rows, "rl");
    print("\n   P({0} | evidence) = {1}\nln P({0} | evidence) = {2:.14g}\n{3}",
          model.is_mixture() ? "cluster, ranking" : "ranking", show_probability(best.log_probability),
          best.log_probability + 0.0,  // -0 + 0 is 0.
          format_memberships(model, best.clusters));
  }

  static void report_json(const Mode& best, const Model& model) {
    Json json{{"ranking", Json(model.names().of(best.ranking))},
              {"log_probability", best.log_probability + 0.0}};
    if (model.is_mixture()) json.update({{"cluster", best.cluster + 1}, {"clusters", best.clusters}});
    print_json(json);
  }

  ProblemInput input_;
};

}  // namespace

std::unique_ptr<Command> mode_command() { return std::make_unique<ModeCommand>(); }

}  // namespace mallownet::cli
