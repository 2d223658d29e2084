// A scatter plot of networks: their junction-tree cells, on a logarithmic axis, against their treewidth.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>

#include "mallownet/results.hpp"
#include "results/svg.hpp"
#include "support/sequences.hpp"

namespace mallownet {

void write_widths_plot(std::ostream& out, std::span<const WidthEntry> entries) {
  constexpr std::array colours{"#1f5fa8", "#c4661a", "#2a8450", "#9c3f94", "#b03a2e", "#555555"};
  constexpr int left = 56;
  constexpr int right = 580;
  constexpr int top = 40;
  constexpr int bottom = 356;
  constexpr int most_ticks = 12;
  std::vector<std::string_view> encodings;  // In the order in which they first appear.
  const auto colour = [&](std::string_view name) {
    return colours[index_in(encodings, name) % colours.size()];
  };
  const auto decades_of = [](const WidthReport& width) {
    return std::clamp(std::log10(width.junction_tree_cells), 0.0, 308.0);
  };
  int widest = 1;
  int decades = 1;
  for (const WidthEntry& entry : entries)
    for (const MeasuredNetwork& network : entry.networks)
      if (network.width) {
        if (!contains(encodings, network.name())) encodings.push_back(network.name());
        widest = std::max(widest, network.width->treewidth_upper + 1);
        decades = std::max<int>(decades, decades_of(*network.width) + 1);
      }
  const auto x = [&](double width) { return left + (right - left) * width / widest; };
  const auto y = [&](double decade) { return bottom - (bottom - top) * decade / decades; };

  svg::open(out, {right + 20, bottom + 48});
  svg::text(out, svg::margin, 22, "Junction-tree cells");
  svg::text(out, left, bottom + 38, "Treewidth. A line spans the bounds where they differ.");
  for (int at = 84; const std::string_view encoding : encodings)
    svg::text(out, at += 76, 22, encoding.empty() ? "network" : encoding,
              fmt::format(R"(fill="{}")", colour(encoding)));
  for (int width = 0; width <= widest; width += 1 + widest / most_ticks)
    svg::text(out, x(width), bottom + 18, std::to_string(width), R"(text-anchor="middle")");
  for (int decade = 0; decade <= decades; decade += 1 + decades / most_ticks)
    out << fmt::format(
        R"(<path d="M{0} {1:.1f}H{2}" stroke="#ddd"/><text x="16" y="{1:.1f}" dy="4">1e{3}</text>)"
        "\n",
        left, y(decade), right, decade);
  for (const WidthEntry& entry : entries)
    for (const MeasuredNetwork& network : entry.networks)
      if (const auto& width = network.width)
        out << fmt::format(
            R"(<g fill="{0}" stroke="{0}" opacity="0.7"><title>{1}</title>)"
            R"(<path d="M{2:.1f} {4:.1f}H{3:.1f}"/><circle cx="{3:.1f}" cy="{4:.1f}" r="3.5"/></g>)"
            "\n",
            colour(network.name()), xml_escaped(entry.file), x(width->treewidth_lower),
            x(width->treewidth_upper), y(decades_of(*width)));
  out << "</svg>\n";
}

}  // namespace mallownet
