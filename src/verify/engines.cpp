#include "mallownet/engines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "exporters/exporter.hpp"
#include "mallownet/manifest.hpp"
#include "support/text.hpp"
#include "verify/ask.hpp"
#include "work/costs.hpp"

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

constexpr std::string_view bnlearn_lines = R"r(network <- bnlearn::read{extension}({network})
observed <- names(network)[scan({evidence}, quiet = TRUE)[-1][c(TRUE, FALSE)] + 1]
evidence <- sapply(observed, function(name) dimnames(network[[name]]$prob)[[1]][1], simplify = FALSE)
)r";

}  // namespace

std::span<const Solver> built_in_solvers() {
  const std::string toulbar2 = "toulbar2 {uai} {evid} -logz -p=8 -O={order}";
  const std::string merlin = "merlin -f {uai} -e {evid} -a bte -o {result} -t ";
  const std::string python = "python3 {script} {task} {query} {result}";
  const std::string r = "Rscript {script}";
  static const std::vector<Solver> all{
      {"toulbar2",
       {toulbar2, toulbar2, "toulbar2 {uai} {evid} -p=8 -O={order} -w={result}"},
       1e-3,
       Engine::toulbar2,
       "MALLOWNET_TOULBAR2"},
      {"merlin",
       {merlin + "PR", merlin + "MAR", merlin + "MAP", merlin + "MMAP -q {query}"},
       1e-6,
       Engine::merlin,
       "MALLOWNET_MERLIN",
       true},
      {"pyagrum",
       {python, python, python, python},
       1e-9,
       Engine::pyagrum,
       "MALLOWNET_PYTHON",
       true,
       ".bifxml"},
      {"pgmpy", {python, python}, 1e-9, Engine::pgmpy, "MALLOWNET_PYTHON", false, ".bifxml"},
      {"bnlearn", {r, r, r, r}, 1e-9, Engine::bnlearn, "MALLOWNET_RSCRIPT", false, ".bif"},
      {"bnlearn on NET", {r, r, r, r}, 1e-9, Engine::bnlearn, "MALLOWNET_RSCRIPT", false, ".net"}};
  return all;
}

std::string_view name_of(Engine engine) { return built_in_solvers()[static_cast<int>(engine)].name; }

bool reads(Engine engine, const std::filesystem::path& network) {
  if (engine == Engine::toulbar2)
    return network.extension() == ".uai";  // It knows a file by that, in lower case.
  return std::ranges::any_of(built_in_solvers(), [&](const Solver& solver) {
    return solver.engine == engine && format_of(network) == format_of('x' + solver.extension);
  });
}

std::vector<std::string> solver_command(Engine engine, const std::filesystem::path& network) {
  const std::filesystem::path file = network.string().starts_with('-') ? "." / network : network;
  return command_words(
      built_in_solvers()[static_cast<int>(engine)].commands[0],
      {{"{uai}", file}, {"{evid}", evidence_path(file)}, {"{order}", order_path(file)}, {"{result}", file}});
}

std::string solver_script(Engine engine, const std::filesystem::path& network) {
  const std::string_view lines = engine == Engine::bnlearn ? bnlearn_lines
                                 : engine == Engine::pgmpy ? pgmpy_lines
                                                           : pyagrum_lines;
  return fmt::format(fmt::runtime(lines), fmt::arg("network", string_literal(network.string())),
                     fmt::arg("extension", lower_case(network.extension().string())),
                     fmt::arg("evidence", string_literal(evidence_path(network).string())),
                     fmt::arg("manifest", string_literal(manifest_path(network).string())));
}

Obstacles find_obstacles(const Problem& problem, const WidthReport& width, const WrittenFile& network,
                         const Resources& resources) {
  if (!Cost{width.junction_tree_cells * costs::clique_cell, width.solver_bytes}.fits(resources.limit()))
    return {.too_costly = true};
  const bool in_doubt = reads(Engine::pyagrum, network.path) && network.log_scale == 0;
  return {.underflows = in_doubt && is_below_doubles(problem, resources)};
}

}  // namespace mallownet
