// The text that width prints for one problem or file.
#include <algorithm>
#include <array>

#include "cli/commands/reports.hpp"

namespace mallownet::cli {
namespace {

// Names the encoding that auto picked, and explains the choice if another has a smaller treewidth.
void print_choice(std::span<const MeasuredNetwork> networks) {
  const MeasuredNetwork& chosen = networks.front();
  if (chosen.name() != name_of(Encoding::automatic) || chosen.compiled.pieces.empty()) return;
  print("\nauto picks: {}\n", show_encodings(chosen.compiled.pieces));
  const auto cost = [](const WidthReport& width) { return width.table_entries + width.junction_tree_cells; };
  for (const MeasuredNetwork& other : networks)
    if (other.width && other.width->treewidth_upper < chosen.width->treewidth_upper &&
        cost(*other.width) > cost(*chosen.width))
      return print(
          "{} has the smaller treewidth, but larger domains: its entries and cells come to {:.3g} times as "
          "many.\n",
          other.name(), cost(*other.width) / cost(*chosen.width));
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

}  // namespace

void print_widths(std::span<const MeasuredNetwork> networks, bool has_tables, const std::string& file) {
  const Table all = widths_table(networks);
  Grid columns = to_grid(
      has_tables ? all : all.only({"encoding", "Treewidth", "vertices", "edges", "heuristic", "proof"}));
  columns[0][0] = "";
  for (auto column = columns.begin() + 1; const MeasuredNetwork& network : networks) {
    std::vector<std::string>& cells = *column++;
    if (!file.empty()) cells[0] = file;
    if (!network.width) cells[1] = "past the limit";
    if (network.width && network.width->treewidth_lower == network.width->treewidth_upper)
      cells[1] += " (exact)";
  }
  Grid rows(columns[0].size());
  for (const auto& column : columns)
    for (std::size_t r = 0; r < rows.size(); ++r) rows[r].push_back(column[r]);
  print_text(to_text(rows, "lr"));
}

void print_causes(std::span<const MeasuredNetwork> networks, const Compiled& sweep, const ItemNames& names) {
  print_choice(networks);
  print_sweep(sweep, names);
}

}  // namespace mallownet::cli
