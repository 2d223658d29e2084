#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/problems/dispersion.hpp"
#include "io/scanner.hpp"
#include "mallownet/problem.hpp"

namespace mallownet {

/// Files without the key `format` have this version too.
constexpr int problem_format = 1;

/// The key `items`, `reference` or `tree`.
struct Structure {
  std::variant<double, std::vector<std::string>, std::string> value;
  Place place;
  bool spans_lines = false;
};

/// A problem as a file or flags state it, before its keys are checked against each other.
struct ProblemKeys {
  std::string source;  ///< Empty for flags.
  std::optional<Structure> structure;
  std::optional<Dispersion> dispersion;
  std::vector<Passage> evidence;

  /// Each throws InputError if the key has a rival already.
  void set(Structure value);
  void set(Dispersion value);

  void override_with(ProblemKeys flags);
  Problem to_problem() const;
};

ProblemKeys parse_problem_keys(std::string_view toml, std::string_view source);
ProblemKeys read_problem_keys(const std::filesystem::path& path);

}  // namespace mallownet
