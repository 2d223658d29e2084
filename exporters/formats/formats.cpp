#include "mallownet/formats.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "mallownet/error.hpp"
#include "support/graphviz.hpp"
#include "support/input_file.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

void write_svg(std::ostream& out, const NetworkStructure& structure) {
  std::ostringstream dot;
  structure.draw(dot);
  out << render_svg(dot.view());
}

}  // namespace

std::span<const Format> formats() {
  using Structure = const NetworkStructure&;
  static const std::vector<Format> table{
      {"UAI", {".uai"}, read_uai, write_uai, nullptr, true},
      {"XMLBIF", {".bifxml", ".xmlbif", ".xbif", ".xml"}, read_xmlbif, write_xmlbif, nullptr, true, true},
      {"BIF", {".bif"}, read_bif, write_bif, nullptr, false, true},
      {"NET", {".net"}, read_net, write_net, nullptr, false, true},
      {"PACE graph",
       {".gr"},
       read_pace_graph,
       nullptr,
       [](std::ostream& out, Structure of) { write_pace_graph(out, of.network); }},
      {"PACE decomposition",
       {".td"},
       nullptr,
       nullptr,
       [](std::ostream& out, Structure of) {
         write_pace_decomposition(out, of.network, decompose(of.network, of.width.narrowest_order));
       }},
      {"elimination order",
       {".order"},
       nullptr,
       nullptr,
       [](std::ostream& out, Structure of) {
         write_elimination_order(out, of.network, of.width.cheapest_order);
       }},
      {"DOT", {".dot"}, nullptr, nullptr, [](std::ostream& out, Structure of) { of.draw(out); }, false, true},
      {"SVG", {".svg"}, nullptr, nullptr, write_svg, false, true},
  };
  return table;
}

const Format* format_of(const std::filesystem::path& path) {
  for (const Format& format : formats())
    if (contains(format.extensions, lower_case(path.extension().string()))) return &format;
  return nullptr;
}

const Format& required_format(const std::filesystem::path& path) {
  if (const Format* format = format_of(path)) return *format;
  std::vector<std::string> known;
  for (const Format& format : formats())
    known.push_back(fmt::format("{} ({})", fmt::join(format.extensions, ", "), format.name));
  Place{path.string()}.fail("the extension picks the format, and must be one of " + joined(known, ", "));
}

Network read_network(const std::filesystem::path& path, const Resources& resources) {
  std::ifstream in = open_file(path);
  const Format& format = required_format(path);
  if (format.read == nullptr)
    Place{path.string()}.fail(fmt::format("{} files hold no network to read", format.name));
  return format.read(in, path.string(), resources);
}

}  // namespace mallownet
