#pragma once

#include <fmt/format.h>

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "mallownet/fit.hpp"

// Each drawing is a function that returns a Picture, and larger drawings are put together from smaller ones.
// Lengths are in pixels, and y runs downwards.

namespace mallownet::svg {

inline constexpr double margin = 16;

// Styles of text.
inline constexpr std::string_view bold = R"(font-weight="bold")";
inline constexpr std::string_view caption = R"(font-size="12" fill="#555")";

/// Roughly the width of the longest label.
double widest(std::span<const std::string> labels);

/// The first of 1, 2, 5, 10, 20, 50, ... that is at least `least`.
double round_step(double least);

/// Maps the values from `first` to `last` onto the positions from 0 to `length`.
struct PlotAxis {
  double first;
  double last;
  double length;

  double operator()(double value) const { return length * (value - first) / (last - first); }

  /// The round values on the axis, far enough apart to be labelled.
  std::vector<double> ticks() const;
};

/// SVG elements in a box whose top left corner is the origin. A plot's labels may lie outside the box.
struct Picture {
  double width = 0;
  double height = 0;
  std::string elements{};

  /// Adds markup. Users' text must be escaped first.
  template <class... Args>
  void add(fmt::format_string<Args...> markup, Args&&... args) {
    fmt::format_to(std::back_inserter(elements), markup, std::forward<Args>(args)...);
    elements += '\n';
  }

  void text(double x, double y, std::string_view words, std::string_view style = "");

  /// Draws a line across the box at each tick, with a label to its left.
  void rule_rows(const PlotAxis& y, const char* label_pattern = "{:.10g}");

  /// Draws a line down the box at each tick, with a label at the height `label_y`.
  void rule_columns(const PlotAxis& x, double label_y);

  /// Puts the origin of `part` at (x, y). The box grows to hold it, with a margin.
  void place(const Picture& part, double x, double y, std::string_view style = "");

  /// Writes a whole SVG document.
  void write(std::ostream& out) const;
};

/// A dendrogram of the model's tree.
Picture tree_picture(const Model& model);

}  // namespace mallownet::svg
