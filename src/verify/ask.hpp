#pragma once

#include <optional>

#include "mallownet/check.hpp"

// How to run each outside solver.
namespace mallownet {

struct EngineTraits {
  std::string_view name;
  std::vector<std::string_view> extensions;  ///< It reads the formats of these correctly.
  const char* program;
  const char* program_variable;  ///< In the environment.
  bool rescalable;   ///< It works in plain doubles, and takes tables that are scaled to stay in range.
  double tolerance;  ///< On ln P, from the digits that it prints.
};

const EngineTraits& traits_of(Engine engine);

struct EngineAnswer {
  Finding finding;  ///< If it has ln P(evidence), with `log_scale` restored, that is yet to be compared.
  std::vector<std::vector<double>> queries{};  ///< The marginal of each of the manifest's.
  std::optional<Network> network{};  ///< From bnlearn instead of those: the tables as it has read them.
};

/// Runs the solver on an exported network, for so many seconds in all.
EngineAnswer ask_engine(Engine engine, const std::filesystem::path& network, double seconds,
                        const Budget& budget = Budget());

}  // namespace mallownet
