#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "mallownet/export.hpp"

namespace mallownet {

/// An outside solver. The programs toulbar2, merlin, python3 and Rscript are looked for on the PATH, unless
/// MALLOWNET_TOULBAR2, MALLOWNET_MERLIN, MALLOWNET_PYTHON or MALLOWNET_RSCRIPT names another.
enum class Engine { toulbar2, merlin, pyagrum, pgmpy, bnlearn };
inline constexpr Engine all_engines[] = {Engine::toulbar2, Engine::merlin, Engine::pyagrum, Engine::pgmpy,
                                         Engine::bnlearn};

std::string_view name_of(Engine engine);

/// Whether the solver reads a file of this name correctly.
bool reads(Engine engine, const std::filesystem::path& network);

/// The command for toulbar2 or Merlin, with the program's plain name first.
std::vector<std::string> solver_command(Engine engine, const std::filesystem::path& network);

/// For pyAgrum or pgmpy, a program that loads an exported network, applies its evidence, and prints ln
/// P(evidence) and each query's marginal. For bnlearn, which has no exact inference, one that loads the two.
std::string solver_script(Engine engine, const std::filesystem::path& network);

/// What keeps a solver from answering for an exported network.
struct Obstacles {
  bool too_costly = false;  ///< No junction tree was found that fits the resources.
  bool underflows =
      false;  ///< The file's total is below the range of doubles. Not looked into for UAI files.
};

Obstacles find_obstacles(const Problem& problem, const WidthReport& width, const WrittenFile& network,
                         const Resources& resources = {});

}  // namespace mallownet
