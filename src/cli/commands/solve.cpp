#include <cmath>

#include "cli/commands/command.hpp"
#include "cli/options/network_options.hpp"
#include "cli/reports/console.hpp"
#include "cli/reports/reports.hpp"
#include "mallownet/error.hpp"
#include "mallownet/output_files.hpp"

namespace mallownet::cli {
namespace {

class SolveCommand : public Command {
  Description describe() const override {
    return {"solve",
            "Solve a network file exactly, on a junction tree",
            "It takes any program's files. Evidence and the manifest NETWORK.json are picked up where they "
            "lie beside it, "
            "and refused if they do not belong together.",
            {R"(mallownet export --items 5 --phi 0.5 --evidence "1>4, 3>2" --rank 4 -o example.uai)",
             "mallownet solve example.uai", "mallownet solve example.uai --task MAR"}};
  }

  void declare(Options& options) override {
    options.positional("NETWORK", path_, "A UAI, XMLBIF, BIF or Hugin NET file").required().input();
    options.value("--observe", "FILE", evidence_path_, "A UAI evidence file, in place of NETWORK.evid")
        .input();
    declare_task(options, task_, "P(evidence), all marginals, or a most probable assignment (default: PR)");
    options.flag("--uai", as_uai_,
                 "Print the UAI result format, with PR in log10 and for the file as it stands");
  }

  Status run(const Context& context) override {
    if (as_uai_ && context.json) throw InputError("--uai and --json are two formats; pick one");
    const LoadedNetwork loaded = load_network(path_, evidence_path_, context.resources);
    const Task task = task_.value_or(Task::probability);
    Json keys = note_evidence(loaded);
    const std::string improper = loaded.manifest ? "" : improper_row(loaded.network, context.resources);
    if (!improper.empty()) {
      keys["improper_row"] = improper;
      note(improper +
           ", so this is no Bayesian network. The tables are taken as they stand, and their total is no "
           "probability");
    }
    Result result{task, solve(loaded.network, task, context.resources, loaded.sweep_order())};
    const bool impossible = result.solution.log_probability == -HUGE_VAL;
    if (impossible && improper.empty())
      note(loaded.network.observations.empty() ? "every assignment has the weight 0"
                                               : "the evidence is impossible: its probability is 0");

    if (as_uai_) {
      if (impossible) result.task = Task::probability;
      if (result.task == Task::probability && loaded.log_scale() != 0)
        note("the network is rescaled; decode restores the constant");
      OutputFiles().write("-", [&](std::ostream& out) { write_result(out, result); });
      return Status::done;
    }
    result.solution.log_probability += loaded.log_scale();
    NetworkAnswer answer{loaded.network, loaded.manifest ? &*loaded.manifest : nullptr, result, true, {},
                         std::move(keys)};
    if (loaded.manifest && !loaded.manifest->placements.empty() && !result.solution.assignment.empty())
      answer.ranking = replay(loaded.manifest->placements, result.solution.assignment);
    print_answer(answer, context.json);
    return Status::done;
  }

  std::string path_;
  std::string evidence_path_;
  std::optional<Task> task_;
  bool as_uai_ = false;
};

}  // namespace

std::unique_ptr<Command> solve_command() { return std::make_unique<SolveCommand>(); }

}  // namespace mallownet::cli
