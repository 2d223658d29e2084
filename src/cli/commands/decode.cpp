#include <cmath>

#include "cli/commands/command.hpp"
#include "cli/options/network_options.hpp"
#include "cli/reports/console.hpp"
#include "cli/reports/reports.hpp"

namespace mallownet::cli {
namespace {

class DecodeCommand : public Command {
  Description describe() const override {
    return {"decode",
            "Put an outside solver's result into the problem's own terms",
            "It reads PR, MAR and MPE results in the UAI format or Merlin's, and toulbar2's -logz output and "
            "solution files. An MPE is a ranking only if the network was exported with --full.",
            {R"(mallownet export --items 5 --phi 0.5 --evidence "1>4, 3>2" --full -o example.uai)",
             "mallownet solve example.uai --task MPE --uai > example.MPE",
             "mallownet decode example.uai.json example.MPE"}};
  }

  void declare(Options& options) override {
    options.positional("MANIFEST", manifest_path_, "The .json file that export wrote").required().input();
    options.positional("RESULT", result_path_, "The solver's result").required().input();
    options.choice("--log", options_.base, {{"e", LogBase::e}, {"10", LogBase::ten}},
                   "The base of a PR: 10 in the UAI competitions, e from Merlin");
    declare_task(options, options_.task,
                 "The part to read, where the file has several (default: by its extension)");
  }

  Status run(const Context& context) override {
    constexpr double printed_rounding = 2e-3;  // toulbar2 prints three decimals.
    const Manifest manifest = read_manifest(manifest_path_);
    const auto [result, ranking] = decode(manifest, result_path_, options_);
    const bool is_probability = result.task == Task::probability;
    if (is_probability && result.solution.log_probability > printed_rounding)
      note("ln P is above 0, so this is no probability: it can only be a loose upper bound");
    if (is_probability && result.solution.log_probability == -HUGE_VAL)
      note(
          "the solver gave probability 0, which no exported problem has; it underflowed, so export with "
          "--rescale");
    print_answer({manifest.outline, &manifest, result, is_probability, ranking}, context.json);
    return Status::done;
  }

  std::string manifest_path_;
  std::string result_path_;
  ResultOptions options_;
};

}  // namespace

std::unique_ptr<Command> decode_command() { return std::make_unique<DecodeCommand>(); }

}  // namespace mallownet::cli
