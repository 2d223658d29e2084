#include "results/svg.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "support/text.hpp"

namespace mallownet::svg {

double widest(std::span<const std::string> labels) {
  constexpr double character_width = 7.8;
  int characters = 0;
  for (const std::string& label : labels) characters = std::max(characters, display_width(label));
  return character_width * characters;
}

double round_step(double least) {
  for (double power = 1;; power *= 10)
    for (const double factor : {1, 2, 5})
      if (factor * power >= least) return factor * power;
}

std::vector<double> PlotAxis::ticks() const {
  constexpr double least_spacing = 28;
  const auto [low, high] = std::minmax(first, last);
  const double step = round_step((high - low) * least_spacing / length);
  std::vector<double> values;
  for (auto k = std::llround(std::ceil(low / step)); k * step <= high; ++k) values.push_back(k * step);
  return values;
}

void Picture::text(double x, double y, std::string_view words, std::string_view style) {
  add(R"(<text x="{:g}" y="{:g}" {}>{}</text>)", x, y, style, xml_escaped(words));
}

void Picture::rule_rows(const PlotAxis& y, const char* label_pattern) {
  for (const double tick : y.ticks())
    add(R"(<path d="M0 {0:g}H{1:g}" stroke="#ddd"/>)"
        R"(<text x="-6" y="{0:g}" dy="4" font-size="11" text-anchor="end">{2}</text>)",
        y(tick), width, fmt::format(fmt::runtime(label_pattern), tick));
}

void Picture::rule_columns(const PlotAxis& x, double label_y) {
  for (const double tick : x.ticks())
    add(R"(<path d="M{0:g} 0V{1:g}" stroke="#ddd"/>)"
        R"(<text x="{0:g}" y="{2:g}" font-size="11" text-anchor="middle">{3}</text>)",
        x(tick), height, label_y, tick);
}

void Picture::place(const Picture& part, double x, double y, std::string_view style) {
  add("<g transform=\"translate({:g} {:g})\" {}>\n{}</g>", x, y, style, part.elements);
  width = std::max(width, x + part.width + margin);
  height = std::max(height, y + part.height + margin);
}

void Picture::write(std::ostream& out) const {
  out << fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
                     R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="sans-serif" font-size="13">)"
                     "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
                     width, height)
      << elements << "</svg>\n";
}

}  // namespace mallownet::svg
