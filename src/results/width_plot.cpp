#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>
#include <set>

#include "mallownet/compare.hpp"
#include "results/svg.hpp"
#include "support/text.hpp"

namespace mallownet {

std::string title_of(std::optional<Encoding> encoding) {
  return std::string(encoding ? name_of(*encoding) : "network");
}

std::set<std::optional<Encoding>> encodings_in(std::span<const WidthEntry> entries) {
  std::set<std::optional<Encoding>> encodings;
  for (const WidthEntry& entry : entries)
    for (const MeasuredNetwork& network : entry.networks) encodings.insert(network.encoding);
  return encodings;
}

void write_widths_plot(std::ostream& out, std::span<const WidthEntry> entries) {
  constexpr std::array colours{"#1f5fa8", "#c4661a", "#2a8450", "#9c3f94", "#555555"};
  constexpr double plot_width = 640;
  constexpr double top = 76;
  constexpr double lane = 7;  // Each encoding has its own, so that equal networks all show.
  const auto encodings = encodings_in(entries);
  const auto colour = [&](std::optional<Encoding> encoding) {
    return encoding ? colours[static_cast<int>(*encoding) % colours.size()] : colours.back();
  };
  const auto decades_of = [](const WidthReport& width) {
    return std::clamp(std::log10(width.junction_tree_cells), 0.0, 308.0);
  };
  double left = 0;
  double decades = 1;
  for (const WidthEntry& entry : entries) {
    left = std::max(left, 30 + svg::text_width(entry.file));
    for (const MeasuredNetwork& network : entry.networks)
      if (network.width) decades = std::max(decades, std::ceil(decades_of(*network.width)));
  }
  const double row_height = 16 + lane * static_cast<double>(encodings.size());
  const double bottom = top + row_height * static_cast<double>(entries.size());
  const auto x = [&](double decade) { return left + plot_width * decade / decades; };
  const auto line = [&]<class... Args>(fmt::format_string<Args...> format, Args&&... args) {
    out << fmt::format(format, std::forward<Args>(args)...) << '\n';
  };

  svg::open(out, {left + plot_width + 30, bottom + 16}, R"(font-size="12")");
  svg::text(out, svg::margin, 22,
            "Junction-tree cells. The number in each mark is an upper bound on the treewidth.",
            R"(font-size="14" font-weight="bold")");
  for (double at = 22; const auto& encoding : encodings)
    line(R"(<circle cx="{}" cy="40" r="6" fill="{}"/><text x="{}" y="44">{}</text>)", at, colour(encoding),
         at + 10, title_of(encoding)),
        at += 100;
  for (int decade = 0; decade <= decades; decade += static_cast<int>(std::ceil(decades / 14)))
    line(
        R"(<path d="M{0:.1f} {1}V{2}" stroke="#ddd"/><text x="{0:.1f}" y="{3}" text-anchor="middle">1e{4}</text>)",
        x(decade), top, bottom, top - 6, decade);
  for (double y = top; const WidthEntry& entry : entries) {
    line(R"(<path d="M16 {0}H{1:.0f}" stroke="#eee"/><text x="16" y="{2}">{3}</text>)", y, x(decades),
         y + row_height / 2 + 4, xml_escaped(entry.file));
    for (const MeasuredNetwork& network : entry.networks) {
      const double offset = 11.5 + lane * static_cast<double>(std::distance(
                                              encodings.begin(), encodings.find(network.encoding)));
      if (network.width)
        line(
            R"svg(<g transform="translate({:.1f} {})"><circle r="8" fill="{}" stroke="white"/><text y="3" font-size="9" text-anchor="middle" fill="white">{}</text></g>)svg",
            x(decades_of(*network.width)), y + offset, colour(network.encoding),
            network.width->treewidth_upper);
    }
    y += row_height;
  }
  out << "</svg>\n";
}

}  // namespace mallownet
