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

using svg::margin;
using svg::widest;

constexpr double title_height = 28;
constexpr double line_height = 13;
constexpr double legend_height = 36;
constexpr double swatch_width = 40;
constexpr double cell_with_number = 32;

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
ProbabilityGrid sorted_by_expected_rank(const ProbabilityGrid& grid) {
  const bool is_rank = grid.key == "rank";
  std::vector<double> ranks(grid.rows.size());
  for (int r = 0; r < grid.values.rows(); ++r)
    for (int c = 0; c < grid.values.columns(); ++c)
      if (grid.has_cell(r, c)) ranks[r] += is_rank ? c * grid.values[r][c] : 1 - grid.values[r][c];
  const Ranking order = by_expected_rank(ranks);
  ProbabilityGrid sorted = grid;
  for (int r = 0; r < grid.values.rows(); ++r) {
    sorted.rows[r] = grid.rows[order[r]];
    for (int c = 0; c < grid.values.columns(); ++c)
      sorted.values[r][c] = grid.values[order[r]][is_rank ? c : order[c]];
  }
  if (!is_rank) sorted.columns = sorted.rows;
  return sorted;
}

class Panel {
 public:
  Panel(const ProbabilityGrid& grid, double top)
      : grid_(sorted_by_expected_rank(grid)),
        cell_width_(std::max(cell_size(grid.columns.size()), grid.key == "rank" ? 0 : line_height)),
        cell_height_(std::max(cell_size(grid.rows.size()), line_height)),
        labels_upright_(grid.key == "rank" || widest(grid.columns) + 6 <= cell_width_),
        darkest_(darkest_of(grid)),
        title_top_(top),
        left_(margin + widest(grid.rows) + 6),
        top_(top + title_height + (labels_upright_ ? line_height : widest(grid.columns)) + 6) {}

  double right() const {
    return std::max(
        {x(grid_.values.columns()), left_ + 6 * swatch_width, margin + 8.5 * display_width(grid_.title)});
  }
  double bottom() const { return y(grid_.values.rows()) + legend_height + margin; }

  void draw(std::ostream& out) const {
    svg::text(out, margin, title_top_ + 14, grid_.title, R"(font-size="14" font-weight="bold")");
    draw_labels(out);
    draw_legend(out);
    for (int r = 0; r < grid_.values.rows(); ++r)
      for (int c = 0; c < grid_.values.columns(); ++c) draw_cell(out, r, c);
    out << fmt::format(R"(<rect x="{:g}" y="{:g}" width="{:g}" height="{:g}" fill="none" stroke="#999"/>)"
                       "\n",
                       left_, top_, x(grid_.values.columns()) - left_, y(grid_.values.rows()) - top_);
  }

 private:
  static double cell_size(std::size_t count) {
    return count <= 30 ? cell_with_number : std::max(1.0, std::floor(960.0 / count));
  }
  // Every item is labelled. Ranks thin out to a round step where they would collide.
  static int label_step(double room) {
    int step = 1;
    while (step < room) step *= step == 1 ? 5 : 2;
    return step;
  }
  double x(double column) const { return left_ + column * cell_width_; }
  double y(double row) const { return top_ + row * cell_height_; }

  void draw_labels(std::ostream& out) const {
    for (int r = 0; r < grid_.values.rows(); ++r)
      svg::text(out, left_ - 6, y(r + 0.5) + 4, grid_.rows[r], R"(text-anchor="end")");
    const int step = label_step((labels_upright_ ? widest(grid_.columns) + 6 : line_height) / cell_width_);
    for (int c = step - 1; c < grid_.values.columns(); c += step)
      out << fmt::format(R"svg(<text transform="translate({:g} {:g}){}>{}</text>)svg"
                         "\n",
                         x(c + 0.5) + (labels_upright_ ? 0 : 4), top_ - 6,
                         labels_upright_ ? R"(" text-anchor="middle")" : R"svg( rotate(-90)")svg",
                         xml_escaped(grid_.columns[c]));
  }

  void draw_legend(std::ostream& out) const {
    const double top = y(grid_.values.rows()) + 10;
    double left = left_;
    for (const double share : {0.0, 0.1, 0.2, 0.5, 0.8, 1.0}) {
      out << fmt::format(R"(<rect x="{:g}" y="{:g}" width="{}" height="10" fill="{}" stroke="#999"/>)"
                         R"(<text x="{:g}" y="{:g}" font-size="10" text-anchor="middle">{:g}</text>)"
                         "\n",
                         left, top, swatch_width, colour(share), left + swatch_width / 2, top + 22,
                         share * darkest_);
      left += swatch_width;
    }
  }

  void draw_cell(std::ostream& out, int r, int c) const {
    const double value = grid_.values[r][c];
    const std::string fill = grid_.has_cell(r, c) ? colour(value / darkest_) : "#e4e4e4";
    if (fill == "#ffffff") return;
    out << fmt::format(R"(<rect x="{:g}" y="{:g}" width="{:g}" height="{:g}" fill="{}"/>)"
                       "\n",
                       x(c), y(r), cell_width_, cell_height_, fill);
    if (grid_.has_cell(r, c) && value >= 0.005 && std::min(cell_width_, cell_height_) >= cell_with_number)
      out << fmt::format(
          R"(<text x="{:g}" y="{:g}" font-size="10" text-anchor="middle" fill="{}">{:.2f}</text>)"
          "\n",
          x(c + 0.5), y(r + 0.5) + 3.5, value / darkest_ > 0.36 ? "white" : "black", value);
  }

  ProbabilityGrid grid_;
  double cell_width_;
  double cell_height_;
  bool labels_upright_;
  double darkest_;
  double title_top_;
  double left_;
  double top_;
};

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
  std::vector<Panel> panels;
  double right = 0;
  double bottom = margin;
  for (const ProbabilityGrid& grid : grids) {
    const Panel& panel = panels.emplace_back(grid, bottom);
    right = std::max(right, panel.right());
    bottom = panel.bottom();
  }
  svg::open(out, {right + margin, bottom}, R"(font-size="12" shape-rendering="crispEdges")");
  for (const Panel& panel : panels) panel.draw(out);

  out << "</svg>\n";
}

}  // namespace mallownet
