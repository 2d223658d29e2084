#include "exporters/structure_files.hpp"

#include <fmt/format.h>

#include <sstream>

#include "io/results/hasse_diagram.hpp"
#include "mallownet/error.hpp"
#include "support/graphviz.hpp"

namespace mallownet {
namespace {

void write_drawing(std::ostream& out, Drawing drawing, const NetworkStructure& structure) {
  const auto& [network, width, problem] = structure;
  switch (drawing) {
    case Drawing::network:
      return write_network_dot(out, network);
    case Drawing::junction_tree:
      return write_junction_tree_dot(out, network, decompose(network, width.cheapest_order));
    case Drawing::evidence:
      if (problem == nullptr) throw InputError("--draw evidence needs a problem, not a network or a graph");
      return write_hasse_diagram(out, *problem);
  }
}

}  // namespace

Format output_format(const std::filesystem::path& path) {
  if (const auto format = format_of(path)) return *format;
  throw InputError(
      fmt::format("{}: the extension picks the format, and must be .uai, .bifxml, .xmlbif, .xml, "
                  ".gr, .td, .order, .dot or .svg",
                  path.string()));
}

void write_structure(std::ostream& out, Format format, Drawing drawing, const NetworkStructure& structure) {
  const auto& [network, width, problem] = structure;
  if (format == Format::pace_graph) write_pace_graph(out, network);
  if (format == Format::pace_decomposition)
    write_pace_decomposition(out, network, decompose(network, width.narrowest_order));
  if (format == Format::elimination_order) write_elimination_order(out, network, width.cheapest_order);
  if (format == Format::dot) write_drawing(out, drawing, structure);
  if (format == Format::svg) {
    std::ostringstream dot;
    write_drawing(dot, drawing, structure);
    out << render_svg(dot.view());
  }
}

}  // namespace mallownet
