#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "mallownet/problem.hpp"

// Problems and models as text. Whatever a format_ function returns, the matching reader takes back.
namespace mallownet {

/// Reads a problem file or a model file.
Problem read_problem(const std::filesystem::path& path);

/// The same from TOML text. `source` stands for the file's name in messages.
Problem parse_problem(std::string_view toml, std::string_view source = "problem");

/// Reads statements such as "a > {b, c} > *, d < e" about the named items. A cycle is an InputError.
PartialOrder parse_evidence(std::string_view text, const ItemNames& names);

/// Reads each statement as one report, such as "a > b, b > a, a > b". A longer one is an InputError.
PartialOrder parse_reports(std::string_view text, const ItemNames& names);

/// The text of a problem file, or of a model file if the evidence is empty. Numbers round-trip.
std::string format_problem(const Problem& problem);
inline std::string format_problem(const Model& model) { return format_problem(Problem{model}); }

/// The chains, and then each report as often as it was made.
std::string format_evidence(const PartialOrder& evidence, const ItemNames& names);

/// Newick with theta as each inner node's label, for a model of any family that is no mixture.
std::string format_tree(const Model& model);

}  // namespace mallownet
