#pragma once

#include <fmt/format.h>

#include <ostream>
#include <string_view>

#include "mallownet/fit.hpp"
#include "support/text.hpp"

// What the pictures of fits share.
namespace mallownet::svg {

struct Size {
  double width;
  double height;
};

inline void open(std::ostream& out, Size size) {
  out << fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
      R"(font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>)"
      "\n",
      size.width, size.height);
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
