#include "verify/engines.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <sstream>

#include "mallownet/error.hpp"
#include "mallownet/manifest.hpp"
#include "support/input_file.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/transient_path.hpp"

namespace mallownet {
namespace {

constexpr std::string_view pyagrum_lines = R"py(import json, math, pyagrum as gum
manifest = json.load(open({manifest}, encoding="utf-8"))
network = gum.BayesNet()
network.loadBIFXML({network})
engine = gum.LazyPropagation(network)
engine.setEvidence(manifest["evidence"])
print("ln P(evidence)", math.log(engine.evidenceProbability()) + manifest["log_scale"])
for query, variable in manifest["queries"].items():
    print(query, engine.posterior(variable).tolist())
)py";

// pgmpy has no call for P(evidence), so this takes the observations one by one.
constexpr std::string_view pgmpy_lines = R"py(import json, math
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import XMLBIFReader
manifest = json.load(open({manifest}, encoding="utf-8"))
engine = VariableElimination(XMLBIFReader({network}).get_model())
seen, total = {{}}, 0
for variable, state in manifest["evidence"].items():
    total += math.log(engine.query([variable], seen).get_value(**{{variable: state}}))
    seen[variable] = state
print("ln P(evidence)", total)
for query, variable in manifest["queries"].items():
    print(query, engine.query([variable], seen).values.tolist())
)py";

std::string program(const char* variable, const std::string& otherwise) {
  const char* named = std::getenv(variable);
  return named != nullptr && *named != 0 ? named : otherwise;
}

double read_log(const std::string& text, std::string_view source) {
  std::istringstream in(text);
  return read_result(in, source, {}, {LogBase::e, Task::probability}).solution.log_probability;
}

double read_python_log(std::string_view output) {
  constexpr std::string_view label = "ln P(evidence) ";
  if (const std::size_t start = output.find(label); start != std::string_view::npos) {
    output.remove_prefix(start + label.size());
    if (const auto value = to_number(output.substr(0, output.find('\n')))) return *value;
  }
  throw InputError("it printed no finite value");
}

Outcome outcome_of_failed(const ProgramRun& run, Engine engine) {
  const std::string no_module = fmt::format("No module named '{}'", name_of(engine));
  if (run.ending == ProgramRun::Ending::missing || run.errors.find(no_module) != std::string::npos)
    return Outcome::missing;
  return run.ending == ProgramRun::Ending::timed_out ? Outcome::timed_out : Outcome::failed;
}

}  // namespace

const EngineTraits& traits_of(Engine engine) {
  static constexpr std::array<EngineTraits, 4> all{{{"toulbar2", ".uai", false, 1e-3},
                                                    {"merlin", ".uai", true, 1e-6},
                                                    {"pyagrum", ".bifxml", true, 1e-9},
                                                    {"pgmpy", ".bifxml", false, 1e-9}}};
  return all.at(static_cast<std::size_t>(engine));
}

std::string_view name_of(Engine engine) { return traits_of(engine).name; }

bool reads(Engine engine, const std::filesystem::path& network) {
  return format_of(network) == format_of(std::string("x") += traits_of(engine).extension);
}

std::vector<std::string> solver_command(Engine engine, const std::filesystem::path& network) {
  const std::filesystem::path file = network.string().starts_with('-') ? "." / network : network;
  if (engine == Engine::toulbar2) return {"toulbar2", file, evidence_path(file), "-logz", "-p=8", "-O=-3"};
  return {"merlin", "-f", file, "-e", evidence_path(file), "-a", "bte", "-t", "PR"};
}

std::string python_lines(Engine engine, const std::filesystem::path& network) {
  return fmt::format(fmt::runtime(engine == Engine::pyagrum ? pyagrum_lines : pgmpy_lines),
                     fmt::arg("network", string_literal(network.string())),
                     fmt::arg("manifest", string_literal(manifest_path(network).string())));
}

Finding ask_engine(Engine engine, const std::filesystem::path& network, double log_scale, double seconds,
                   const Budget& budget) {
  ScratchFolder folder;
  const std::filesystem::path merlin_result = folder.file("result.PR");
  const bool is_python = engine == Engine::pyagrum || engine == Engine::pgmpy;
  std::vector<std::string> words;
  if (is_python) {
    words = {program("MALLOWNET_PYTHON", "python3"), folder.write("ask.py", python_lines(engine, network))};
  } else {
    words = solver_command(engine, network);
    words[0] = program(engine == Engine::merlin ? "MALLOWNET_MERLIN" : "MALLOWNET_TOULBAR2", words[0]);
    if (engine == Engine::merlin) words.insert(words.end(), {"-o", folder.path() / "result"});
  }

  const ProgramRun run = run_program(words, seconds, budget);
  Finding finding{.source = std::string(name_of(engine)), .outcome = Outcome::failed, .seconds = run.seconds};
  if (!run.succeeded()) {
    finding.outcome = outcome_of_failed(run, engine);
    finding.note = run.failure();
    return finding;
  }
  try {
    finding.log_probability =
        is_python ? read_python_log(run.output)
                  : log_scale + read_log(engine == Engine::merlin ? read_file(merlin_result) : run.output,
                                         "its result");
  } catch (const InputError& error) {
    finding.note = error.what();
  }
  return finding;
}

}  // namespace mallownet
