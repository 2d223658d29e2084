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

const EngineTraits& traits_of(Engine engine) {
  static const std::vector<EngineTraits> all{
      {"toulbar2", {".uai"}, "toulbar2", "MALLOWNET_TOULBAR2", false, 1e-3},
      {"merlin", {".uai"}, "merlin", "MALLOWNET_MERLIN", true, 1e-6},
      {"pyagrum", {".bifxml"}, "python3", "MALLOWNET_PYTHON", true, 1e-9},
      {"pgmpy", {".bifxml"}, "python3", "MALLOWNET_PYTHON", false, 1e-9},
      {"bnlearn", {".bif", ".net"}, "Rscript", "MALLOWNET_RSCRIPT", false, 1e-9}};
  return all.at(static_cast<std::size_t>(engine));
}

std::string_view name_of(Engine engine) { return traits_of(engine).name; }

bool reads(Engine engine, const std::filesystem::path& network) {
  if (engine == Engine::toulbar2)
    return network.extension() == ".uai";  // It knows a file by that, in lower case.
  return std::ranges::any_of(traits_of(engine).extensions, [&](std::string_view extension) {
    return format_of(network) == format_of(std::string("x") += extension);
  });
}

std::vector<std::string> solver_command(Engine engine, const std::filesystem::path& network) {
  const std::filesystem::path file = network.string().starts_with('-') ? "." / network : network;
  if (engine == Engine::toulbar2) return {"toulbar2", file, evidence_path(file), "-logz", "-p=8", "-O=-3"};
  return {"merlin", "-f", file, "-e", evidence_path(file), "-a", "bte", "-t", "PR"};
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
  constexpr double least_log = -690;  // ln 1e-300
  constexpr double seconds_to_tell = 0.02;
  if (!Cost{width.junction_tree_cells * costs::clique_cell, width.solver_bytes}.fits(resources.limit()))
    return {.too_costly = true};
  const bool in_doubt = reads(Engine::pyagrum, network.path) && network.log_scale == 0;
  return {.underflows = in_doubt && rough_log_probability(problem, seconds_to_tell, resources) < least_log};
}

}  // namespace mallownet
