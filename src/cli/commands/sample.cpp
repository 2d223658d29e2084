#include <algorithm>
#include <ostream>

#include "cli/commands/command.hpp"
#include "cli/options/approximation.hpp"
#include "cli/options/destination.hpp"
#include "cli/options/problem_input.hpp"
#include "mallownet/error.hpp"
#include "mallownet/inference.hpp"

namespace mallownet::cli {
namespace {

class Sample : public Command {
 public:
  Description describe() const override {
    return {"sample",
            "Draw rankings from the posterior",
            "The draws are exact and independent unless you ask for an estimate. Without evidence they come "
            "from the model itself.",
            {R"(mallownet sample --items 6 --phi 0.7 --evidence "5 > 2" -n 3 --seed 7)",
             "mallownet sample --items 10 --norm-phi 0.5 -n 1000 -o votes.soc"}};
  }

  void declare(Options& options) override {
    input_.declare(options);
    options.value("-n,--count", "N", count_, "How many rankings to draw (default 1)");
    options.value("--seed", "S", approximation_.settings.seed, "The seed (default 1)");
    destination_.declare(options,
                         "csv lists items best first, and is the default. ranks is CSV with a column for "
                         "each item. preflib is a .soc file");
    approximation_.declare(options, true);
  }

  Status run(const Context& context) override {
    if (count_ == 0) throw InputError("--count: expected 1 or more");
    const std::string format = destination_.choose_format(context);
    const Problem problem = input_.load();
    const std::vector<Ranking> rankings = draw(problem, context.resources);
    destination_.write(context, [&](std::ostream& out) {
      if (format == "json")
        write_json(out, rankings, problem.names());
      else if (format == "preflib")
        write_preflib(out, rankings, problem.names(), destination_.path());
      else
        write_csv(out, rankings, problem.names(), format == "ranks" ? Layout::ranks : Layout::orders);
    });
    return Status::done;
  }

 private:
  std::vector<Ranking> draw(const Problem& problem, const Resources& resources) const {
    const EstimateOptions& settings = approximation_.settings;
    if (!approximation_.wanted)
      return Approximation::exactly(
          [&] { return sample(problem.model, problem.evidence, count_, settings.seed, resources); });
    EstimatedSample drawn = estimate_sample(problem.model, problem.evidence, count_, settings, resources);
    drawn.exact ? Approximation::note_exact()
                : note("the draws are approximate, and not independent: " + approximation_.label());
    return std::move(drawn.rankings);
  }

  ProblemInput input_;
  std::uint64_t count_ = 1;

  Destination destination_{{{"csv", ".csv"}, {"ranks", ".csv"}, {"preflib", ".soc"}, {"json", ".json"}}};
  Approximation approximation_;
};

}  // namespace

std::unique_ptr<Command> sample_command() { return std::make_unique<Sample>(); }

}  // namespace mallownet::cli
