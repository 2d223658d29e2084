// Drawings of a network and of its junction tree.
#include <fmt/format.h>

#include <ostream>
#include <utility>

#include "mallownet/formats.hpp"
#include "network/moral_graph.hpp"
#include "network/tables.hpp"
#include "support/graphviz.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

/// Breaks lines at spaces, so that boxes stay narrow.
std::string wrapped(std::string text) {
  constexpr std::size_t width = 28;
  for (std::size_t line = 0; line + width < text.size();) {
    std::size_t space = text.rfind(' ', line + width);
    if (space == std::string::npos || space < line) space = text.find(' ', line);
    if (space == std::string::npos) break;
    text[space] = '\n';
    line = space + 1;
  }
  return text;
}

/// X_1^3 with its subscript and superscript.
std::string typeset(std::string_view symbol) {
  std::string html = "<";
  std::string_view open;
  for (const char c : xml_escaped(symbol) + ' ') {
    if (!open.empty() && !is_digit(c)) html += fmt::format("</{}>", std::exchange(open, {}));
    if (c == '_' || c == '^') open = c == '_' ? "sub" : "sup";
    html += c == '_' || c == '^' ? fmt::format("<{}>", open) : std::string(1, c);
  }
  html.back() = '>';
  return html;
}

}  // namespace

void write_network_dot(std::ostream& out, const Network& network, bool with_meanings) {
  std::vector<bool> observed(network.variables.size());
  for (const Observation& observation : network.observations) observed[observation.variable] = true;
  out << dot_header(network.bayesian ? "digraph" : "graph", "network");
  for (std::size_t v = 0; v < observed.size(); ++v) {
    const Variable& variable = network.variables[v];
    if (variable.name == guard_name) continue;
    const std::string label =
        with_meanings ? fmt::format("{}, {}\n{}", variable.name,
                                    observed[v] ? "observed" : fmt::format("{} states", variable.size),
                                    wrapped(variable.meaning))
                      : variable.name;
    out << fmt::format("  v{} [label={}, tooltip={}{}];\n", v,
                       variable.symbol.empty() ? dot_string(label) : typeset(variable.symbol),
                       dot_string(variable.meaning),
                       observed[v] ? R"(, color="#b9770e", fillcolor="#fdebd0")" : "");
  }
  if (network.bayesian) {
    for (const Factor& factor : network.factors)
      for (int parent : parents_of(factor))
        out << fmt::format("  v{} -> v{};\n", parent, factor.scope.back());
  } else {
    const MoralGraph graph = moral_graph({false, network.variables, network.factors, {}});
    for (const auto& [a, b] : edges_of(graph))
      out << fmt::format("  v{} -- v{};\n", graph[a].variable, graph[b].variable);
  }
  out << "}\n";
}

void write_junction_tree_dot(std::ostream& out, const Network& network, const TreeDecomposition& tree) {
  const auto cells = transformed(tree.bags, [&](const auto& bag) { return cell_count(network, bag); });
  const auto largest = std::ranges::max_element(cells);
  out << dot_header("graph", "junction_tree");
  int guard = -1;
  for (int b = 0; b < std::ssize(cells); ++b) {
    const std::string names =
        joined(transformed(tree.bags[b], [&](int v) { return network.variables[v].shown_name(); }), ", ");
    if (names == guard_name) {
      guard = b;
      continue;
    }
    out << fmt::format("  b{} [label={}{}];\n", b,
                       dot_string(fmt::format("{}\n{} cells", wrapped(names), show_count(cells[b]))),
                       cells[b] == *largest ? R"(, color="#b03a2e", fillcolor="#fadbd8")" : "");
  }
  for (const auto& [a, b] : tree.edges)
    if (a != guard && b != guard) out << fmt::format("  b{} -- b{};\n", a, b);
  out << "}\n";
}

}  // namespace mallownet
