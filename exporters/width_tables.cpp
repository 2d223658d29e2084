#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>
#include <set>

#include "io/datasets/csv.hpp"
#include "io/results/svg.hpp"
#include "mallownet/compare.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

std::string title_of(std::optional<Encoding> encoding) {
  return std::string(encoding ? name_of(*encoding) : "network");
}

// Those that some entry has, in the order of the enum.
std::set<std::optional<Encoding>> encodings_in(std::span<const WidthEntry> entries) {
  std::set<std::optional<Encoding>> encodings;
  for (const WidthEntry& entry : entries)
    for (const MeasuredNetwork& network : entry.networks) encodings.insert(network.encoding);
  return encodings;
}

template <class Escape>
void write_rows(std::ostream& out, std::span<const std::vector<std::string>> rows, std::string_view pattern,
                std::string_view separator, const Escape& escape) {
  for (const auto& row : rows) {
    std::vector<std::string> cells(row.size());
    for (std::size_t c = 0; c < row.size(); ++c)
      for (const char letter : row[c]) cells[c] += is_control(letter) ? " " : escape(letter);
    out << fmt::format(fmt::runtime(pattern), joined(cells, separator));
  }
}

}  // namespace

std::vector<std::pair<std::string_view, double>> figures_of(const WidthReport& width) {
  return {{"treewidth_lower", width.treewidth_lower},
          {"treewidth_upper", width.treewidth_upper},
          {"variables", width.variables},
          {"arcs", width.arcs},
          {"vertices", width.vertices},
          {"edges", width.edges},
          {"table_entries", width.table_entries},
          {"junction_tree_cells", width.junction_tree_cells},
          {"largest_clique_cells", width.largest_clique},
          {"least_file_bytes", width.least_file_bytes},
          {"most_file_bytes", width.most_file_bytes},
          {"solver_bytes", width.solver_bytes}};
}

std::string show_treewidth(const WidthReport& width) {
  if (width.treewidth_lower == width.treewidth_upper) return std::to_string(width.treewidth_upper);
  return fmt::format("{} to {}", width.treewidth_lower, width.treewidth_upper);
}

void write_widths_csv(std::ostream& out, std::span<const WidthEntry> entries) {
  out << "file,encoding";
  for (const auto& [key, value] : figures_of({})) out << ',' << key;
  out << ",heuristic\n";
  for (const WidthEntry& entry : entries)
    for (const MeasuredNetwork& network : entry.networks) {
      const WidthReport width = network.width.value_or(WidthReport());
      out << csv_cell(entry.file) << ',' << (network.encoding ? name_of(*network.encoding) : "");
      for (const auto& [key, value] : figures_of(width))
        out << (network.width ? fmt::format(",{}", value) : ",");
      out << ',' << width.heuristic << '\n';
    }
}

std::vector<std::vector<std::string>> side_by_side(std::span<const WidthEntry> entries) {
  const auto encodings = encodings_in(entries);
  std::vector<std::vector<std::string>> rows{{"File"}};
  for (const auto& encoding : encodings)
    rows[0].insert(rows[0].end(), {title_of(encoding) + ": treewidth", "cells"});
  for (const WidthEntry& entry : entries) {
    rows.push_back({entry.file});
    for (const auto& encoding : encodings) {
      const auto found = std::ranges::find(entry.networks, encoding, &MeasuredNetwork::encoding);
      if (found != entry.networks.end() && found->width)
        rows.back().insert(rows.back().end(),
                           {show_treewidth(*found->width), show_count(found->width->junction_tree_cells)});
      else
        rows.back().insert(rows.back().end(), {"", found == entry.networks.end() ? "" : "too large"});
    }
  }
  return rows;
}

void write_widths_markdown(std::ostream& out, std::span<const WidthEntry> entries) {
  auto rows = side_by_side(entries);
  rows.emplace(rows.begin() + 1, rows[0].size(), "---:")->front().pop_back();
  write_rows(out, rows, "| {} |\n", " | ", [](char c) {
    return std::string(std::string_view("\\`*_[]<>|&~$").find(c) != std::string_view::npos, '\\') + c;
  });
}

void write_widths_latex(std::ostream& out, std::span<const WidthEntry> entries) {
  const auto escape = [](char c) -> std::string {
    constexpr std::string_view spelled = "\\~^<>|";
    constexpr std::array words{"backslash", "asciitilde", "asciicircum", "less", "greater", "bar"};
    if (spelled.find(c) != spelled.npos) return fmt::format("\\text{}{{}}", words[spelled.find(c)]);
    if (c == '[' || c == '*')
      return {'{', c, '}'};  // The line break before it would take it for an argument.
    return std::string(std::string_view("#$%&_{}").find(c) != std::string_view::npos, '\\') + c;
  };
  const auto rows = side_by_side(entries);
  out << "\\begin{tabular}{l" << std::string(rows[0].size() - 1, 'r') << "}\n\\hline\n";
  for (const auto& encoding : encodings_in(entries))
    out << fmt::format(" & \\multicolumn{{2}}{{c}}{{{}}}", title_of(encoding));
  out << " \\\\\nFile";
  for (std::size_t column = 1; column < rows[0].size(); column += 2) out << " & Treewidth & Cells";
  out << " \\\\\n\\hline\n";
  write_rows(out, std::span(rows).subspan(1), "{} \\\\\n", " & ", escape);
  out << "\\hline\n\\end{tabular}\n";
}

void write_widths_plot(std::ostream& out, std::span<const WidthEntry> entries) {
  constexpr std::array colours{"#1f5fa8", "#c4661a", "#2a8450", "#9c3f94", "#555555"};
  constexpr double plot_width = 640;
  constexpr double top = 76;
  constexpr double lane = 7;  // Each encoding has its own, so that equal networks all show.
  const auto encodings = encodings_in(entries);
  const auto colour = [&](std::optional<Encoding> encoding) {
    return encoding ? colours[static_cast<int>(*encoding)] : colours.back();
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
