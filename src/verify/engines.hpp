#pragma once

#include <filesystem>
#include <string>

#include "mallownet/check.hpp"

// How to ask each outside solver for P(evidence).
namespace mallownet {

struct EngineTraits {
  std::string_view name;
  std::string_view extension;  ///< Of the format that it reads correctly.
  bool rescalable;   ///< It works in plain doubles, and takes tables that are scaled to stay in range.
  double tolerance;  ///< On ln P, from the digits that it prints.
};

const EngineTraits& traits_of(Engine engine);

/// Runs the solver on an exported network. If it gives ln P(evidence), with `log_scale` restored, the finding
/// holds that and is yet to be compared.
Finding ask_engine(Engine engine, const std::filesystem::path& network, double log_scale, double seconds,
                   const Budget& budget = Budget());

}  // namespace mallownet
