#pragma once

#include <iosfwd>
#include <optional>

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
  bool is_open = false;

  /// "open", or else its encoding's name. Empty for another program's file.
  std::string_view name() const { return is_open ? "open" : encoding ? name_of(*encoding) : ""; }
};

/// A compiled network starts from the order of its sweep.
WidthReport measure_width(const LoadedNetwork& loaded, WidthOptions options = {},
                          const Resources& resources = {});

/// First the network that the options ask for, then that of each other encoding, and last the open one.
std::vector<MeasuredNetwork> compare_encodings(const Problem& problem, const CompileOptions& options = {},
                                               const WidthOptions& search = {},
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

/// An SVG that plots each network's cells against its treewidth, in a colour for each encoding.
void write_widths_plot(std::ostream& out, std::span<const WidthEntry> entries);

}  // namespace mallownet
