#pragma once

#include <iosfwd>
#include <optional>

#include "mallownet/compile.hpp"
#include "mallownet/dataset.hpp"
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

/// First under options.encoding, and then under insertion, selection and paper.
std::vector<MeasuredNetwork> compare_encodings(const Problem& problem, const CompileOptions& options = {},
                                               const WidthOptions& search = {.effort = compiled_effort},
                                               const Resources& resources = {});

/// One for each row of a data set, which meets the model by name. They share the effort. Of each `compiled`,
/// only `pieces` is kept.
std::vector<MeasuredNetwork> compare_rows(const Model& model, const Dataset& data,
                                          const CompileOptions& options = {}, const WidthOptions& search = {},
                                          const Resources& resources = {});

/// The networks of one problem or file. Only their encodings and widths are used below.
struct WidthEntry {
  std::string file;
  std::vector<MeasuredNetwork> networks;
};

/// The numbers of a report, each with the key that it has in CSV and JSON.
std::vector<std::pair<std::string_view, double>> figures_of(const WidthReport& width);

/// "3", or "3 to 5" where the bounds differ.
std::string show_treewidth(const WidthReport& width);

/// A row for each network. One that is past a limit has no figures.
void write_widths_csv(std::ostream& out, std::span<const WidthEntry> entries);

/// A header, and a row for each entry, with the treewidth and the cells of each encoding side by side.
std::vector<std::vector<std::string>> side_by_side(std::span<const WidthEntry> entries);
void write_widths_markdown(std::ostream& out, std::span<const WidthEntry> entries);
void write_widths_latex(std::ostream& out, std::span<const WidthEntry> entries);

/// An SVG with a line for each entry, on which each network lies at its cells, and shows its treewidth.
void write_widths_plot(std::ostream& out, std::span<const WidthEntry> entries);

}  // namespace mallownet
