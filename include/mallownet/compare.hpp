#pragma once

#include <iosfwd>
#include <optional>
#include <set>

#include "mallownet/compile.hpp"
#include "mallownet/dataset.hpp"
#include "mallownet/manifest.hpp"
#include "mallownet/treewidth.hpp"

namespace mallownet {

/// One network, laid out and measured as it would be exported. No table is filled.
struct MeasuredNetwork {
  std::optional<Encoding> encoding{};  ///< Nothing for another program's file.
  Compiled compiled{};
  std::optional<WidthReport> width{};   ///< Nothing if it is past a limit.
  std::optional<LimitError> refusal{};  ///< Why not.
};

/// The seconds that the restarts get on a compiled network by default. Its sweep is a good order to start
/// from.
inline constexpr double compiled_effort = 0.075;

/// A compiled network starts from the order of its sweep, and by default gets that effort.
WidthReport measure_width(const LoadedNetwork& loaded, std::uint64_t seed = 1,
                          std::optional<double> effort = {});

/// First under options.encoding, and then under each of the others.
std::vector<MeasuredNetwork> compare_encodings(const Problem& problem, const CompileOptions& options = {},
                                               const WidthOptions& search = {.effort = compiled_effort},
                                               const Resources& resources = {});

/// One for each row of a data set, which meets the model by name. They share the effort. Of each `compiled`,
/// only `pieces` is kept.
std::vector<MeasuredNetwork> compare_rows(const Model& model, const Dataset& data,
                                          const CompileOptions& options = {}, const WidthOptions& search = {},
                                          const Resources& resources = {});

/// The networks of one problem or file. Tables and plots use only their encodings and widths.
struct WidthEntry {
  std::string file;
  std::vector<MeasuredNetwork> networks;
};

/// Those that some entry has, in the order of the enum.
std::set<std::optional<Encoding>> encodings_in(std::span<const WidthEntry> entries);
/// An encoding's name, or "network" for another program's.
std::string title_of(std::optional<Encoding> encoding);

/// An SVG with a line for each entry, on which each network lies at its cells, and shows its treewidth.
void write_widths_plot(std::ostream& out, std::span<const WidthEntry> entries);

}  // namespace mallownet
