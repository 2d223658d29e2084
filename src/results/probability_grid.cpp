#include "mallownet/drawings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "io/datasets/csv.hpp"
#include "mallownet/error.hpp"
#include "mallownet/predict.hpp"
#include "results/svg.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// White through teal to dark blue. The square root keeps small probabilities visible.
std::string colour(double share) {
  constexpr double stops[][3] = {
      {255, 255, 255}, {190, 228, 214}, {84, 178, 190}, {38, 106, 168}, {16, 36, 92}};
  const double place = std::sqrt(std::clamp(share, 0.0, 1.0)) * 4;
  const int below = std::min(3, static_cast<int>(place));
  const auto channel = [&](int c) {
    return std::lround(std::lerp(stops[below][c], stops[below + 1][c], place - below));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(1), channel(2));
}

// A long ranking has only small probabilities, so the scale ends at the first round number above them.
double darkest_of(const ProbabilityGrid& grid) {
  const double largest = std::ranges::max(grid.values.cells());
  for (const double round : {0.01, 0.02, 0.05, 0.1, 0.2, 0.5})
    if (largest <= round && grid.key == "rank") return round;
  return 1;
}

// A row's expected rank is the mean of its ranks, or the number of rivals that beat it.
Ranking rows_by_expected_rank(const ProbabilityGrid& grid) {
  std::vector<double> ranks(grid.rows.size());
  for (int r = 0; r < grid.values.rows(); ++r)
    for (int c = 0; c < grid.values.columns(); ++c)
      if (grid.has_cell(r, c)) ranks[r] += grid.key == "rank" ? c * grid.values[r][c] : 1 - grid.values[r][c];
  return by_expected_rank(ranks);
}

// A swatch for each of a few probabilities up to `darkest`.
svg::Picture colour_legend(double darkest) {
  constexpr double swatch_width = 40;
  svg::Picture legend{0, 26};
  for (const double share : {0.0, 0.1, 0.2, 0.5, 0.8, 1.0}) {
    legend.add(R"(<rect x="{}" width="{}" height="10" fill="{}" stroke="#999"/>)"
               R"(<text x="{}" y="22" font-size="10" text-anchor="middle">{:g}</text>)",
               legend.width, swatch_width, colour(share), legend.width + swatch_width / 2, share * darkest);
    legend.width += swatch_width;
  }
  return legend;
}

// Adds the grid's title, cells and legend at the foot of the page. Every item has a label, so its row and its
// column are at least as large as a line of text. The labels of ranks thin out where they would collide.
void add_heat_map(svg::Picture& page, const ProbabilityGrid& grid) {
  constexpr double line_height = 13, cell_with_number = 32, full_size = 960;
  const bool is_rank = grid.key == "rank";
  const int rows = grid.values.rows(), columns = grid.values.columns();
  const double width =
      std::clamp(std::floor(full_size / columns), is_rank ? 1 : line_height, cell_with_number);
  const double height = std::clamp(std::floor(full_size / rows), line_height, cell_with_number);
  const double darkest = darkest_of(grid), label_width = svg::widest(grid.columns) + 6;
  const Ranking order = rows_by_expected_rank(grid);

  svg::Picture cells{columns * width, rows * height};
  const bool is_upright = is_rank || label_width <= width;
  const int step = is_rank ? svg::round_step(label_width / width) : 1;
  for (int c = step - 1; c < columns; c += step)
    cells.add(R"svg(<text transform="translate({:g} -6) rotate({})" {}>{}</text>)svg", (c + 0.5) * width,
              is_upright ? 0 : -90, is_upright ? R"(text-anchor="middle")" : R"(dy="4")",
              xml_escaped(grid.columns[is_rank ? c : order[c]]));
  for (int r = 0; r < rows; ++r) {
    cells.text(-6, (r + 0.5) * height + 4, grid.rows[order[r]], R"(text-anchor="end")");
    for (int c = 0; c < columns; ++c) {
      const double value = grid.values[order[r]][is_rank ? c : order[c]];
      const std::string fill = grid.has_cell(r, c) ? colour(value / darkest) : "#e4e4e4";
      if (fill == "#ffffff") continue;
      cells.add(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="{}"/>)", c * width, r * height, width,
                height, fill);
      if (grid.has_cell(r, c) && value >= 0.005 && std::min(width, height) == cell_with_number)
        cells.add(
            R"(<text x="{:g}" y="{:g}" dy="3.5" font-size="10" text-anchor="middle" fill="{}">{:.2f}</text>)",
            (c + 0.5) * width, (r + 0.5) * height, value / darkest > 0.36 ? "white" : "black", value);
    }
  }
  cells.add(R"(<rect width="{:g}" height="{:g}" fill="none" stroke="#999"/>)", cells.width, cells.height);

  const double left = svg::margin + svg::widest(grid.rows) + 6;
  page.text(svg::margin, page.height + 14, grid.title, svg::bold);
  page.width = std::max(page.width, 2 * svg::margin + svg::widest({&grid.title, 1}));
  page.place(cells, left, page.height + 28 + (is_upright ? line_height + 6 : label_width),
             R"(font-size="12" shape-rendering="crispEdges")");
  page.place(colour_legend(darkest), left, page.height);
}

}  // namespace

std::vector<ProbabilityGrid> to_grids(Marginals marginals, const ItemNames& names,
                                      Marginals standard_errors) {
  const std::vector<std::string> rows = names.of(marginals.items);
  const std::string lead = standard_errors.items.empty() ? "" : "Estimate of ";
  std::vector<ProbabilityGrid> grids;
  if (marginals.rank.rows() > 0)
    grids.push_back({"rank", lead + "P(item has rank)", rows, ItemNames(marginals.rank.columns()).all(),
                     std::move(marginals.rank), std::move(standard_errors.rank)});
  if (marginals.pairwise.rows() > 0)
    grids.push_back({"pairwise", lead + "P(row beats column)", rows, rows, std::move(marginals.pairwise),
                     std::move(standard_errors.pairwise)});
  return grids;
}

void write_grids_csv(std::ostream& out, std::span<const ProbabilityGrid> grids) {
  out << (grids.front().is_estimate() ? "kind,item,rank,beats,estimate,standard_error\n"
                                      : "kind,item,rank,beats,probability\n");
  for (const ProbabilityGrid& grid : grids) {
    std::vector<std::string> columns;
    for (const std::string& label : grid.columns)
      columns.push_back(grid.key == "rank" ? label + ',' : ',' + csv_cell(label));
    for (int r = 0; r < grid.values.rows(); ++r) {
      const std::string start = grid.key + ',' + csv_cell(grid.rows[r]);
      fmt::memory_buffer lines;
      for (int c = 0; c < grid.values.columns(); ++c) {
        if (!grid.has_cell(r, c)) continue;
        fmt::format_to(fmt::appender(lines), "{},{},{}", start, columns[c], grid.values[r][c]);
        if (grid.is_estimate()) fmt::format_to(fmt::appender(lines), ",{}", grid.errors[r][c]);
        lines.push_back('\n');
      }
      out.write(lines.data(), static_cast<std::streamsize>(lines.size()));
    }
  }
}

void require_drawable(double cells) {
  constexpr double max_cells = 1e6;
  if (cells > max_cells)
    throw LimitError(fmt::format("a heat map of {} cells is past the limit of {}, which CSV does not have",
                                 show_count(cells), show_count(max_cells)),
                     Setting::items_asked_for, cells, max_cells);
}

void write_heat_map(std::ostream& out, std::span<const ProbabilityGrid> grids) {
  svg::Picture page{0, svg::margin};
  for (const ProbabilityGrid& grid : grids) add_heat_map(page, grid);
  page.write(out);
}

}  // namespace mallownet
