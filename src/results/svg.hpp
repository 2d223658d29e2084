#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <span>
#include <string_view>

#include "mallownet/fit.hpp"
#include "support/text.hpp"

// What the pictures share.
namespace mallownet::svg {

inline constexpr double margin = 16;

struct Size {
  double width;
  double height;
};

/// Roughly, at the size that `open` sets.
inline double text_width(std::string_view words) { return 7.8 * display_width(words); }

inline double widest(std::span<const std::string> labels) {
  double width = 0;
  for (const std::string& label : labels) width = std::max(width, text_width(label));
  return width;
}

inline void open(std::ostream& out, Size size, std::string_view style = R"(font-size="13")") {
  out << fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
      R"(font-family="sans-serif" {2}><rect width="100%" height="100%" fill="white"/>)"
      "\n",
      size.width, size.height, style);
}

inline void text(std::ostream& out, double x, double y, std::string_view words, std::string_view style = "") {
  out << fmt::format("<text x=\"{:g}\" y=\"{:g}\" {}>{}</text>\n", x, y, style, xml_escaped(words));
}

inline constexpr std::string_view caption = R"(font-size="12" fill="#555")";

template <class Draw>
void shifted(std::ostream& out, double x, double y, const Draw& draw) {
  out << fmt::format("<g transform=\"translate({:g} {:g})\">\n", x, y);
  draw();
  out << "</g>\n";
}

Size fit_size(const Fit& fit);
/// From the origin.
void draw_fit(std::ostream& out, const Fit& fit, std::string_view title = "Items");

Size tree_size(const Model& model);
/// From the origin.
void draw_tree(std::ostream& out, const Model& model);

}  // namespace mallownet::svg
