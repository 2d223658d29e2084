#include "verify/ask.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include "mallownet/manifest.hpp"
#include "support/input_file.hpp"
#include "support/process.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"
#include "support/transient_path.hpp"

namespace mallownet {
namespace {

// R writes back what it has read, as UAI. Its tables have their own variable first, and the first varies
// fastest.
constexpr std::string_view bnlearn_dump = R"r(
cat("BAYES", length(network), sapply(network, function(node) dim(node$prob)[1]), length(network), "\n")
for (node in network) cat(length(node$parents) + 1L, match(c(node$parents, node$node), names(network)) - 1L, "\n")
for (node in network) {
  table <- aperm(node$prob, c(1, rev(seq_along(node$parents)) + 1))
  cat(length(table), sprintf("%.17g", table), "\n")
}
)r";

// Unwinds to the one place that makes a finding of it.
struct Failed {
  ProgramRun run;
};

class EngineRun {
 public:
  EngineRun(Engine engine, const std::filesystem::path& network, double seconds, const Budget& budget)
      : engine_(engine),
        network_(network),
        manifest_(read_manifest(manifest_path(network))),
        seconds_(seconds),
        budget_(budget) {}

  EngineAnswer hold() && {
    try {
      engine_ == Engine::bnlearn ? ask_for_tables()
      : reads(engine_, "x.uai")  ? ask_for_totals()
                                 : ask_python();
    } catch (const Failed& failed) {
      give_up(outcome_of(failed.run), failed.run.failure());
    } catch (const InputError& error) {
      give_up(Outcome::failed, error.what());
    }
    return std::move(answer_);
  }

 private:
  void give_up(Outcome outcome, const std::string& note) {
    answer_ = {{answer_.finding.source, outcome, {}, {}, answer_.finding.seconds, note}};
  }

  Outcome outcome_of(const ProgramRun& run) const {
    const auto says = [&](const std::string& text) { return run.errors.find(text) != std::string::npos; };
    if (run.ending == ProgramRun::Ending::missing ||
        says(fmt::format("No module named '{}'", name_of(engine_))) || says("there is no package called"))
      return Outcome::missing;
    return run.ending == ProgramRun::Ending::timed_out ? Outcome::timed_out : Outcome::failed;
  }

  std::string run(std::vector<std::string> words) {
    const char* named = std::getenv(traits_of(engine_).program_variable);
    words[0] = named != nullptr && *named != 0 ? named : traits_of(engine_).program;
    ProgramRun run = run_program(std::move(words), seconds_ - answer_.finding.seconds, budget_);
    answer_.finding.seconds += run.seconds;
    if (!run.succeeded()) throw Failed{std::move(run)};
    return std::move(run.output);
  }

  void ask_for_tables() {
    std::istringstream in(
        run({"", folder_.write("ask.R", solver_script(engine_, network_) += bnlearn_dump)}));
    answer_.network = read_uai(in, "its tables");
  }

  // It prints a line for ln P, and one for each query that ends in a list.
  void ask_python() {
    const std::string output = run({"", folder_.write("ask.py", solver_script(engine_, network_))});
    const auto number = [](std::string_view text) {
      if (const auto value = to_number(trimmed(text))) return *value;
      throw InputError("it printed no finite value");
    };
    const auto after = [&](const std::string& label) {
      const std::size_t start = ('\n' + output).find('\n' + label);
      std::string_view rest =
          start == std::string::npos ? "" : std::string_view(output).substr(start + label.size());
      return trimmed(take_line(rest));
    };
    answer_.finding.log_probability = number(after("ln P(evidence) "));
    for (const Query& query : manifest_.queries) {
      const std::string_view list = after(query_name(query, manifest_.items) + " [");
      answer_.queries.push_back(
          transformed(parse_names(list.substr(0, list.find(']')), "its output"), number));
    }
  }

  // toulbar2 gives no marginals, so each state of a query is observed in turn.
  void ask_for_totals() {
    const double total = log_total(evidence_path(network_));
    answer_.finding.log_probability = total + manifest_.log_scale;
    Network outline = manifest_.outline;
    for (const Query& query : manifest_.queries) {
      std::vector<double>& marginal = answer_.queries.emplace_back();
      for (int state = 0; state < outline.variables[query.variable].size; ++state) {
        outline.observations = manifest_.outline.observations;
        outline.observations.push_back({query.variable, state});
        std::ostringstream evidence;
        write_observations(evidence, outline);
        marginal.push_back(std::exp(log_total(folder_.write("query.evid", evidence.view())) - total));
      }
    }
  }

  double log_total(const std::filesystem::path& evidence) {
    std::vector<std::string> words = solver_command(engine_, network_);
    std::ranges::replace(words, evidence_path(network_).string(), evidence.string());
    if (engine_ == Engine::merlin) words.insert(words.end(), {"-o", folder_.path() / "result"});
    const std::filesystem::path merlin_result = folder_.file("result.PR");
    const std::string output = run(std::move(words));
    if (output.find("No solution") != std::string::npos) return -HUGE_VAL;  // toulbar2 met a contradiction.
    std::istringstream in(engine_ == Engine::merlin ? read_file(merlin_result) : output);
    return read_result(in, "its result", manifest_.outline, {LogBase::e, Task::probability})
        .solution.log_probability;
  }

  Engine engine_;
  const std::filesystem::path& network_;
  Manifest manifest_;
  double seconds_;
  const Budget& budget_;
  ScratchFolder folder_;
  EngineAnswer answer_{{std::string(name_of(engine_)), Outcome::failed}};
};

}  // namespace

EngineAnswer ask_engine(Engine engine, const std::filesystem::path& network, double seconds,
                        const Budget& budget) {
  return EngineRun(engine, network, seconds, budget).hold();
}

}  // namespace mallownet
