// The treewidth and cost of networks, as tables.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "mallownet/results.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// Scripts expect a count to be an integer, so it is one wherever it fits.
Value whole(double count) { return count < 0x1p63 ? Value(static_cast<std::uint64_t>(count)) : count; }

Value encoding_of(const MeasuredNetwork& network) { return network.encoding ? network.name() : Value(); }

const WidthReport* width_of(const MeasuredNetwork& network) {
  return network.width ? &*network.width : nullptr;
}

// The files' names, without the folder and the extension if they all share those.
std::vector<WidthEntry> with_short_names(std::vector<WidthEntry> entries) {
  const auto pattern = [](const WidthEntry& entry) {
    const std::filesystem::path path = entry.file;
    return path.parent_path() / path.extension();
  };
  if (std::ranges::adjacent_find(entries, std::not_equal_to(), pattern) == entries.end())
    for (WidthEntry& entry : entries) entry.file = std::filesystem::path(entry.file).stem();
  return entries;
}

}  // namespace

std::string show_treewidth(const WidthReport& width) {
  if (width.treewidth_lower == width.treewidth_upper) return std::to_string(width.treewidth_upper);
  return fmt::format("{} to {}", width.treewidth_lower, width.treewidth_upper);
}

std::string show_encodings(std::span<const PieceSummary> pieces) {
  std::vector<std::string> names;
  for (const Encoding encoding : all_encodings)
    if (std::ranges::count(pieces, encoding, &PieceSummary::encoding) > 0)
      names.emplace_back(name_of(encoding));
  return names.empty() ? "none" : joined(names, ", ");
}

Table widths_table(std::size_t rows, const std::function<const WidthReport*(std::size_t)>& report) {
  Table table{rows};
  const auto add = [&](const char* key, const char* heading, auto get,
                       NumberStyle style = show_count) -> Column& {
    const auto cell = [=](std::size_t row) -> Value {
      const WidthReport* width = report(row);
      if (width == nullptr) return NAN;
      const Value value = std::invoke(get, *width);
      return std::holds_alternative<double>(value.held) ? whole(std::get<double>(value.held)) : value;
    };
    return table.columns.emplace_back(Column{key, heading, cell, std::move(style)});
  };
  add("", "Treewidth", show_treewidth);
  add("treewidth_lower", "", &WidthReport::treewidth_lower);
  add("treewidth_upper", "", &WidthReport::treewidth_upper);
  add("variables", "Variables", &WidthReport::variables);
  add("arcs", "Arcs", &WidthReport::arcs);
  add("vertices", "Moral graph: vertices", &WidthReport::vertices);
  add("edges", "Moral graph: edges", &WidthReport::edges);
  add("table_entries", "Table entries", &WidthReport::table_entries);
  add("junction_tree_cells", "Junction-tree cells", &WidthReport::junction_tree_cells);
  add("largest_clique_cells", "Largest clique, cells", &WidthReport::largest_clique);
  add("least_file_bytes", "File size", &WidthReport::least_file_bytes, show_bytes);
  add("most_file_bytes", " to ", &WidthReport::most_file_bytes, show_bytes).continues = true;
  add("solver_bytes", "Solver memory", &WidthReport::solver_bytes, show_bytes);
  add("heuristic", "Upper bound from", &WidthReport::heuristic);
  add("proof", "Lower bound from", &WidthReport::proof);
  return table;
}

Record to_record(const WidthReport& width) {
  return widths_table(1, [&](std::size_t) { return &width; }).record();
}

Table widths_table(std::span<const MeasuredNetwork> networks) {
  TableOf table(networks);
  table.add("encoding", "Encoding", encoding_of);
  table.join(widths_table(table.rows, [=](std::size_t n) { return width_of(networks[n]); }));
  table.add("error", [](const MeasuredNetwork& network) {
    return network.refusal ? network.refusal->what() : Value();
  });
  return table;
}

Table widths_table(std::span<const WidthEntry> entries) {
  const auto networks = std::make_shared<std::vector<MeasuredNetwork>>();
  List files;
  for (const WidthEntry& entry : entries) {
    std::ranges::copy(entry.networks, std::back_inserter(*networks));
    files.resize(networks->size(), entry.file);
  }
  // The first column keeps the networks alive for the others.
  return Table{files.size(), {{"file", "File", [files, networks](std::size_t n) { return files[n]; }}}}.join(
      widths_table(*networks));
}

Table summary_table(std::span<const WidthEntry> entries) {
  const std::vector<WidthEntry> named = with_short_names({entries.begin(), entries.end()});
  const auto brief = [](Table table) {
    Column& cells = table.columns.back();
    cells.heading = "Cells";
    cells.style = "{:.1e}";
    return table;
  };
  const std::size_t encodings = entries.empty() ? 0 : entries[0].networks.size();
  if (encodings < 2 || std::ranges::any_of(entries, [=](const WidthEntry& entry) {
        return entry.networks.size() != encodings;
      }))
    return brief(
        widths_table(named).only({"file", "encoding", "variables", "Treewidth", "junction_tree_cells"}));

  Table table{entries.size(), {{"file", "File", [named](std::size_t e) { return named[e].file; }}}};
  for (std::size_t n = 0; n < encodings; ++n) {
    const auto width = [=](std::size_t e) { return width_of(entries[e].networks[n]); };
    Table own = brief(widths_table(table.rows, width).only({"Treewidth", "junction_tree_cells"}));
    for (Column& column : own.columns) column.group = entries[0].networks[n].name();
    table.join(own);
  }
  return table;
}

}  // namespace mallownet
