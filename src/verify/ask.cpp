#include "verify/ask.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <sstream>

#include "network/tables.hpp"
#include "support/input_file.hpp"
#include "support/process.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"
#include "support/transient_path.hpp"

namespace mallownet {
namespace {

// Each of these follows the lines that `export` prints, so those are checked too. The two in Python write the
// UAI result format.
constexpr std::string_view python_arguments = R"py(
import sys
task, query_file, result_file = sys.argv[1:]
names = [variable["name"] for variable in manifest["variables"]]
asked = [names[int(index)] for index in open(query_file).read().split()[1:]]
def write(*numbers):
    with open(result_file, "w") as out:
        print(task, *numbers, file=out)
def write_marginals(rows):
    write(len(rows), *(number for row in rows for number in [len(row), *row]))
)py";

constexpr std::string_view pyagrum_result = R"py(
if task == "PR":
    write(math.log10(engine.evidenceProbability()))
elif task == "MAR":
    write_marginals([engine.posterior(name).tolist() for name in names])
elif task == "MPE":
    best = engine.mpe()
    write(len(names), *(best[name] for name in names))
else:
    engine.addJointTarget(set(asked))
    best = engine.jointPosterior(set(asked)).argmax()[0][0]
    write(len(asked), *(best[name] for name in asked))
)py";

constexpr std::string_view pgmpy_result = R"py(
if task == "PR":
    write(total / math.log(10))
else:
    write_marginals([engine.query([name], seen).values.tolist() for name in asked])
)py";

// R has no exact inference, so it writes back what it has read, as UAI. Its tables have their own variable
// first, and the first varies fastest.
constexpr std::string_view bnlearn_dump = R"r(
cat("BAYES", length(network), sapply(network, function(node) dim(node$prob)[1]), length(network), "\n")
for (node in network) cat(length(node$parents) + 1L, match(c(node$parents, node$node), names(network)) - 1L, "\n")
for (node in network) {
  table <- aperm(node$prob, c(1, rev(seq_along(node$parents)) + 1))
  cat(length(table), sprintf("%.17g", table), "\n")
}
)r";

std::string script_for(Engine engine, const std::filesystem::path& network) {
  std::string script = solver_script(engine, network);
  if (engine == Engine::bnlearn) return script += bnlearn_dump;
  return script.append(python_arguments) += engine == Engine::pgmpy ? pgmpy_result : pyagrum_result;
}

void require_same_tables(const Network& ours, const Network& theirs) {
  if (!std::ranges::equal(ours.variables, theirs.variables, {}, &Variable::size, &Variable::size) ||
      !std::ranges::equal(ours.factors, theirs.factors, {}, &Factor::scope, &Factor::scope))
    throw NoAnswer(Outcome::differs, "it has other variables or arcs");
  const auto close = [](double a, double b) {
    constexpr double rounding = 1e-11;
    return std::abs(a - b) <= rounding * a + std::numeric_limits<double>::min();
  };
  std::vector<double> expected;
  std::vector<double> found;
  for (std::size_t f = 0; f < ours.factors.size(); ++f) {
    fill_table(ours, ours.factors[f], expected);
    fill_table(theirs, theirs.factors[f], found);
    if (!std::ranges::equal(expected, found, close))
      throw NoAnswer(Outcome::differs, "it has another table for " + ours.variables[f].name);
  }
}

void require_success(const ProgramRun& run, const Solver& solver) {
  if (run.succeeded()) return;
  const auto says = [&](const std::string& text) { return run.errors.find(text) != std::string::npos; };
  const bool is_missing = run.ending == ProgramRun::Ending::missing ||
                          says(fmt::format("No module named '{}'", solver.name)) ||
                          says("there is no package called");
  throw NoAnswer(is_missing                                    ? Outcome::missing
                 : run.ending == ProgramRun::Ending::timed_out ? Outcome::timed_out
                                                               : Outcome::failed,
                 run.failure());
}

}  // namespace

std::vector<std::string> command_words(std::string_view command,
                                       const std::map<std::string, std::string>& placeholders) {
  std::vector<std::string> words;
  char quote = 0;
  for (bool in_word = false; !command.empty(); command.remove_prefix(1)) {
    const char c = command[0];
    const bool was_in_word = std::exchange(in_word, quote != 0 || !is_blank(c));
    if (!in_word) continue;
    if (!was_in_word) words.emplace_back();
    if (const auto found = placeholders.find(std::string(command.substr(0, command.find('}') + 1)));
        found != placeholders.end()) {
      words.back() += found->second;
      command.remove_prefix(found->first.size() - 1);
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      if (c == '\\' && command.size() > 1 && (quote == 0 || (quote == '"' && command[1] == '"')))
        command.remove_prefix(1);
      words.back() += command[0];
    }
  }
  if (quote != 0 || words.empty()) throw InputError("an engine's command is empty, or leaves a quote open");
  return words;
}

Solution ask(const Solver& solver, Task task, const std::filesystem::path& file, const LoadedNetwork& loaded,
             double time_limit, double& seconds, const Resources& resources) {
  ResultOptions reading{solver.engine == Engine::merlin ? LogBase::e : LogBase::ten, task,
                        query_variables(loaded)};
  sort_unique(reading.queries);  // Merlin answers in this order, whatever the file's.
  const std::string& command = solver.commands[static_cast<int>(task)];
  const bool lacks_all_marginals = solver.engine == Engine::toulbar2 || solver.engine == Engine::pgmpy;
  if (command.empty()) throw NoAnswer(Outcome::skipped, fmt::format("it has no {}", name_of(task)));
  if (task == Task::marginals && lacks_all_marginals && reading.queries.empty())
    throw NoAnswer(Outcome::skipped, "it gives only the marginals of queries, and there are none");

  // Each run has a folder of its own, so that a solver which writes beside its input harms no stored answer.
  const auto run = [&](const Network& observed) {
    ScratchFolder folder;
    const std::filesystem::path link = folder.file("network.uai");
    create_symlink(absolute(file), link);
    std::ostringstream evidence;
    write_observations(evidence, observed);
    std::vector words = command_words(
        command,
        {{"{uai}", link},
         {"{evid}", folder.write(evidence_path(link), evidence.view())},
         {"{query}", folder.write(query_path(link), format_query(reading.queries))},
         {"{task}", std::string(name_of(task))},
         {"{result}", folder.file("result")},
         {"{order}", order_path(file)},
         {"{script}",
          solver.extension == ".uai" ? "" : folder.write("script", script_for(*solver.engine, file))}});
    if (const char* named = std::getenv(solver.program_variable); named != nullptr && *named != 0)
      words[0] = named;
    ProgramRun ran = run_program(std::move(words), time_limit - seconds, Budget(resources));
    seconds += ran.seconds;
    for (const std::filesystem::path& left : std::filesystem::directory_iterator(folder.path()))
      if (folder.file(left).stem() == "result") ran.output = read_file(left);  // Merlin adds an extension.
    require_success(ran, solver);
    return std::istringstream(std::move(ran.output));
  };
  const auto result = [&](const Network& observed) {
    std::istringstream in = run(observed);
    ResultOptions options = reading;
    if (task == Task::marginals && solver.engine != Engine::pgmpy) options.queries.clear();
    Result read = read_result(in, "its result", observed, options);
    if (read.task != options.task) throw InputError("it answered another task");
    return std::move(read.solution);
  };

  Network network = loaded.network;
  if (solver.engine == Engine::bnlearn) {
    std::istringstream in = run(network);
    network.factors = read_uai(in, "its tables").factors;
    require_same_tables(loaded.network, network);
    return solve(network, task, resources, loaded.sweep_order(), reading.queries);
  }
  if (task != Task::marginals || solver.engine != Engine::toulbar2) return result(network);

  // toulbar2 gives no marginals, so each state of a query is observed in turn.
  reading.task = Task::probability;
  Solution solution = result(network);
  solution.marginals.resize(network.variables.size());
  for (const int variable : reading.queries)
    for (int state = 0; state < network.variables[variable].size; ++state) {
      network.observations.push_back({variable, state});
      solution.marginals[variable].push_back(
          std::exp(result(network).log_probability - solution.log_probability));
      network.observations.pop_back();
    }
  return solution;
}

}  // namespace mallownet
