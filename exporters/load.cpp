// The way back from files: a network with what lies beside it, and a solver's result.
#include <fmt/format.h>

#include <algorithm>

#include "mallownet/error.hpp"
#include "mallownet/manifest.hpp"
#include "support/input_file.hpp"

namespace mallownet {
namespace {

/// A UAI file has no names, so it takes the manifest's.
void adopt_names(Network& network, const Manifest& manifest, const std::filesystem::path& path) {
  const bool named = required_format(path).read != read_uai;
  const auto same = [named](const Variable& a, const Variable& b) {
    return a.size == b.size && (!named || a.name == b.name);
  };
  if (!std::ranges::equal(network.variables, manifest.outline.variables, same))
    throw InputError(fmt::format("{} describes other variables than {} has; export both again, or remove it",
                                 manifest_path(path).string(), path.string()));
  if (!named) network.variables = manifest.outline.variables;
}

void require_evidence_kept(const Manifest& manifest, const Solution& solution, const std::string& source) {
  for (const auto& [variable, state] : manifest.outline.observations)
    if ((!solution.marginals.empty() && solution.marginals[variable][state] < 1 - 1e-6) ||
        (!solution.assignment.empty() && solution.assignment[variable] != state))
      throw InputError(
          fmt::format("{}: the result breaks the observation of {}; was the solver given the .evid file?",
                      source, manifest.outline.variables[variable].name));
}

bool is_there(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

}  // namespace

std::filesystem::path evidence_path(std::filesystem::path network) { return network += ".evid"; }

std::filesystem::path manifest_path(std::filesystem::path network) { return network += ".json"; }

LoadedNetwork load_network(const std::filesystem::path& path, const std::filesystem::path& evidence_file,
                           const Resources& resources) {
  LoadedNetwork loaded{read_network(path, resources), std::nullopt};
  if (is_there(manifest_path(path))) {
    loaded.manifest = read_manifest(manifest_path(path));
    adopt_names(loaded.network, *loaded.manifest, path);
    loaded.network.observations = loaded.manifest->outline.observations;
  }
  const std::filesystem::path evidence = evidence_file.empty() ? evidence_path(path) : evidence_file;
  if (!evidence_file.empty() || is_there(evidence)) {
    std::ifstream in = open_file(evidence);
    loaded.network.observations = read_observations(in, evidence.string(), loaded.network);
  }
  return loaded;
}

Decoded decode(const Manifest& manifest, const std::filesystem::path& result_file,
               const ResultOptions& options) {
  const std::string source = result_file.string();
  std::ifstream in = open_file(result_file);
  Decoded decoded{read_result(in, source, manifest.outline, options)};
  auto& [task, solution] = decoded.result;
  require_evidence_kept(manifest, solution, source);
  if (task == Task::probability) solution.log_probability += manifest.log_scale;
  if (task == Task::most_probable) {
    if (manifest.placements.empty())
      Place{source}.fail("this network sums over rankings, so its MPE is not the mode", Setting::full);
    decoded.ranking = replay(manifest.placements, solution.assignment);
  }
  return decoded;
}

}  // namespace mallownet
