#pragma once

#include <filesystem>
#include <optional>
#include <variant>

#include "mallownet/problem.hpp"

// A problem as a file, flags or keywords state it, before its keys are checked against each other. Whatever
// is wrong with one is an InputError that names its place.
namespace mallownet {

/// The version of problem files. Those without the key `format` have it too.
constexpr int problem_format = 1;

/// Keeps theta times the largest distance within the exponent of the wide scalar.
constexpr double max_theta = 1e6;

/// Text that may run over several lines of its source.
struct Passage {
  std::string text;
  Place place;               ///< Of its first line.
  bool spans_lines = false;  ///< False where a line break in the text is an escape in the source.
};

enum class Scale { phi, theta, norm_phi };

/// The scale's key in a problem file.
std::string_view key_of(Scale scale);

/// How far rankings stray from the reference.
struct Dispersion {
  Scale scale;
  std::vector<double> values;
  bool is_list = false;
  Place place{"dispersion"};

  /// Mallows, or generalized Mallows for a list.
  Model to_model(int items) const;
};

/// The key `items`, `reference` or `tree`.
struct Structure {
  std::variant<double, std::vector<std::string>, std::string> value;
  Place place{"structure"};
  bool spans_lines = false;
};

/// The key `noise` or `weight`.
struct StatedNumber {
  double value;
  Place place;
};

/// Throws InputError unless it is from 0 up to, but not including, 0.5.
double checked_noise(const StatedNumber& noise);

/// The keys of a model that is no mixture.
struct ModelKeys {
  std::optional<Structure> structure{};
  std::optional<Dispersion> dispersion{};

  /// Each throws InputError if another key has stated the same thing, as `items` and `reference` both do.
  void set(Structure value);
  void set(Dispersion value);
};

struct ClusterKeys : ModelKeys {
  std::optional<StatedNumber> weight{};
  Place place{"cluster"};
};

struct ProblemKeys : ModelKeys {
  std::string source{};  ///< Empty unless they come from a file.
  std::vector<ClusterKeys> clusters{};
  std::optional<StatedNumber> noise{};
  std::vector<Passage> evidence{};  ///< Reports if there is noise.
  std::vector<Passage> certain{};   ///< Chains, whatever the noise.

  void override_with(ProblemKeys others);
  /// These keys win over those of `file`, if one is given.
  Problem to_problem(const std::filesystem::path& file = {}) const;

  /// The problem that `evidence` and `certain` state under another model. The other keys are not used.
  Problem under(Model model) const;
};

ProblemKeys read_problem_keys(const std::filesystem::path& path);

/// The statements of all the passages.
PartialOrder parse_evidence(std::span<const Passage> passages, const ItemNames& names);
PartialOrder parse_reports(std::span<const Passage> passages, const ItemNames& names);

/// As reports if the model has noise, and else as chains.
PartialOrder parse_statements(std::span<const Passage> passages, const Model& model);

enum class Thetas { required, optional };

/// Reads a binary tree such as "((a,b)0.5,c)1.2". Where thetas are optional, so that only the shape
/// is needed, branch lengths are passed over and a label that is no theta is 0.
Model parse_tree(const Passage& newick, Thetas thetas = Thetas::required);

}  // namespace mallownet
