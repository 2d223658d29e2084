#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "mallownet/check.hpp"
#include "mallownet/formats.hpp"

// How to ask each outside solver for P(evidence).
namespace mallownet {

struct EngineTraits {
  std::string_view name;
  Format format;     ///< The one that it reads correctly.
  bool rescalable;   ///< It works in plain doubles, and takes tables that are scaled to stay in range.
  double tolerance;  ///< On ln P, from the digits that it prints.
};

const EngineTraits& traits_of(Engine engine);

/// The command for toulbar2 or Merlin, with the program's plain name first.
std::vector<std::string> solver_command(Engine engine, const std::filesystem::path& network);

/// A program for pyAgrum or pgmpy that loads an XMLBIF file, applies its manifest's evidence, and prints
/// ln P(evidence) and each query's marginal.
std::string python_lines(Engine engine, const std::filesystem::path& network);

/// Runs the solver on an exported network. If it gives ln P(evidence), with `log_scale` restored, the finding
/// holds that and is yet to be compared.
Finding ask_engine(Engine engine, const std::filesystem::path& network, double log_scale, double seconds);

}  // namespace mallownet
