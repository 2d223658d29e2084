// A scatter plot of networks: their junction-tree cells, on a logarithmic axis, against their treewidth.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "mallownet/results.hpp"
#include "results/svg.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {

void write_widths_plot(std::ostream& out, std::span<const WidthEntry> entries) {
  constexpr std::array colours{"#1f5fa8", "#c4661a", "#2a8450", "#9c3f94", "#b03a2e", "#555555"};
  const auto decades_of = [](const WidthReport& width) {
    return std::clamp(std::log10(width.junction_tree_cells), 0.0, 308.0);
  };
  svg::Picture plot{528, 316};
  svg::PlotAxis x{0, 1, plot.width};
  svg::PlotAxis y{1, 0, plot.height};
  for (const WidthEntry& entry : entries)
    for (const MeasuredNetwork& network : entry.networks)
      if (network.width) {
        x.last = std::max(x.last, network.width->treewidth_upper + 1.0);
        y.first = std::max(y.first, std::floor(decades_of(*network.width)) + 1);
      }
  plot.rule_rows(y, "1e{}");
  plot.rule_columns(x, plot.height + 18);

  svg::Picture picture{.height = 404};
  picture.text(svg::margin, 22, "Junction-tree cells");
  picture.text(56, 394, "Treewidth. A line spans the bounds where they differ.");
  std::vector<std::string_view> legend;  // An encoding joins it when it first appears.
  for (const WidthEntry& entry : entries)
    for (const MeasuredNetwork& network : entry.networks)
      if (const auto& width = network.width) {
        const std::string_view name = network.encoding ? network.name() : "network";
        const char* colour = colours[index_in(legend, name) % colours.size()];
        if (!contains(legend, name)) {
          picture.text(160 + 76 * legend.size(), 22, name, fmt::format(R"(fill="{}")", colour));
          legend.push_back(name);
        }
        plot.add(R"(<g fill="{0}" stroke="{0}" opacity="0.7"><title>{1}</title>)"
                 R"(<path d="M{2:.1f} {4:.1f}H{3:.1f}"/><circle cx="{3:.1f}" cy="{4:.1f}" r="3.5"/></g>)",
                 colour, xml_escaped(entry.file), x(width->treewidth_lower), x(width->treewidth_upper),
                 y(decades_of(*width)));
      }
  picture.place(plot, 56, 40);
  picture.write(out);
}

}  // namespace mallownet
