#include "cli/reports/reports.hpp"

#include <algorithm>
#include <array>

#include "cli/options/network_options.hpp"
#include "cli/reports/console.hpp"
#include "mallownet/names.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

std::vector<std::pair<std::string, std::string>> lines_of(const WidthReport& width, bool has_tables) {
  const bool exact = width.treewidth_lower == width.treewidth_upper;
  std::vector<std::pair<std::string, std::string>> lines;
  const auto count = [&](const char* label, auto value) {
    lines.emplace_back(label, show_count(static_cast<double>(value)));
  };
  if (has_tables) {
    count("Variables", width.variables);
    count("Arcs", width.arcs);
  }
  count(has_tables ? "Moral graph: vertices" : "Vertices", width.vertices);
  count(has_tables ? "Moral graph: edges" : "Edges", width.edges);
  lines.emplace_back("Treewidth", show_treewidth(width) + (exact ? " (exact)" : ""));
  lines.emplace_back("Upper bound from", width.heuristic);
  if (has_tables) {
    count("Table entries", width.table_entries);
    count("Junction-tree cells", width.junction_tree_cells);
    count("Largest clique, cells", width.largest_clique);
    lines.emplace_back("File size", fmt::format("{} to {}", show_bytes(width.least_file_bytes),
                                                show_bytes(width.most_file_bytes)));
    lines.emplace_back("Solver memory", show_bytes(width.solver_bytes));
  }
  return lines;
}

void print_bars(std::span<const SweepPoint> points, int peak) {
  constexpr std::array blocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t columns = std::min<std::size_t>(points.size(), 72);
  const int lines = std::min(peak, 6);
  for (int line = lines - 1; line >= 0; --line) {
    std::string bars;
    for (std::size_t c = 0; c < columns; ++c) {
      const std::size_t first = c * points.size() / columns;
      const auto share = points.subspan(first, (c + 1) * points.size() / columns - first);
      const int width = std::ranges::max(share, {}, &SweepPoint::width).width;
      bars += blocks[std::clamp((8 * lines * width + peak - 1) / peak - 8 * line, 0, 8)];
    }
    bars.erase(bars.find_last_not_of(' ') + 1);
    print("{:>4} │{}\n", line == lines - 1 ? std::to_string(peak) : "", bars);
  }
  print("   0 └{:─<{}}\n", "", columns);
}

}  // namespace

Json width_json(const WidthReport& width) {
  Json json{{"heuristic", width.heuristic}};
  for (const auto& [key, value] : figures_of(width)) json[std::string(key)] = count_json(value);
  return json;
}

Json row_json(Json json, const Dataset& data, std::size_t row) {
  json.update(
      {{"row", row + 1}, {"voter", data.rows[row].voter}, {"count", count_json(data.rows[row].count)}});
  return json;
}

void print_widths(std::span<const MeasuredNetwork> columns, bool has_tables, const std::string& file) {
  std::vector<std::vector<std::string>> rows{{""}};
  for (auto& [label, value] : lines_of({}, has_tables)) rows.push_back({std::move(label)});
  for (const auto& [encoding, compiled, width, refusal] : columns) {
    rows[0].push_back(file.empty() ? std::string(name_of(*encoding)) : file);
    const auto lines = lines_of(width.value_or(WidthReport()), has_tables);
    for (std::size_t i = 0; i < lines.size(); ++i)
      rows[i + 1].push_back(width                               ? lines[i].second
                            : lines[i].first == "Table entries" ? "past the limit"
                                                                : "-");
  }
  print_table(rows);
}

void print_sweep(const Compiled& compiled, const ItemNames& names) {
  constexpr std::size_t most_shown = 12;
  if (compiled.widths.empty()) return;
  const SweepPoint peak = std::ranges::max(compiled.widths, {}, &SweepPoint::width);
  if (peak.width == 0) return;
  print("\nPositions tracked along the insertion sweep\n");
  print_bars(compiled.widths, peak.width);

  std::string open;
  const std::size_t shown = std::min(most_shown, compiled.peak_comparisons.size());
  for (const auto& [winner, loser] : std::span(compiled.peak_comparisons).first(shown))
    open += fmt::format("{}{} > {}", open.empty() ? "" : ", ", format_name(names[winner]),
                        format_name(names[loser]));
  if (const std::size_t more = compiled.peak_comparisons.size() - shown; more > 0)
    open += fmt::format(", and {} more (--json lists all)", more);
  print("The peak is at item {}{}{}\n", format_name(names[peak.item]),
        open.empty() ? "" : ", where these are open: ", open);
}

}  // namespace mallownet::cli
