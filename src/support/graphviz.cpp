#include "support/graphviz.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "mallownet/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/transient_path.hpp"

namespace mallownet {

std::string dot_string(std::string_view text) {
  std::string label = boost::replace_all_copy(std::string(text), "&", "&amp;");  // Graphviz reads entities.
  std::ranges::replace_if(
      label, [](char c) { return is_control(c) && c != '\n'; }, ' ');
  return string_literal(label);
}

std::string dot_header(std::string_view kind, std::string_view name) {
  return fmt::format(R"({} {} {{
  graph [nodesep=0.25, ranksep=0.35, pad=0.1];
  node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11, height=0.3, width=0.4,
        color="#4c6a92", fillcolor="#eaf1fb"];
  edge [color="#66707a", arrowsize=0.6];
)",
                     kind, name);
}

std::string render_svg(std::string_view dot) {
  constexpr double most_elements = 5000;
  constexpr double most_seconds = 60;
  constexpr std::string_view mend = "write a .dot file instead";
  if (const double lines = std::ranges::count(dot, '\n'); lines > most_elements)
    throw LimitError(fmt::format("the drawing has about {} nodes and edges, and an SVG may have {}; {}",
                                 show_count(lines), show_count(most_elements), mend));
  ScratchFolder folder;
  ProgramRun run = run_program({"dot", "-Tsvg", folder.write("drawing.dot", dot)}, most_seconds);
  if (run.ending == ProgramRun::Ending::missing)
    throw InputError(fmt::format("an SVG is laid out by Graphviz's dot; install graphviz, or {}", mend));
  if (!run.succeeded())
    throw LimitError(fmt::format("Graphviz gave no layout ({}); {}", run.failure(), mend));
  return std::move(run.output);
}

}  // namespace mallownet
