#include "mallownet/formats.hpp"

#include <fmt/format.h>

#include "mallownet/error.hpp"
#include "support/input_stream.hpp"
#include "support/text.hpp"

namespace mallownet {

std::optional<Format> format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".uai") return Format::uai;
  if (extension == ".bifxml" || extension == ".xmlbif" || extension == ".xml") return Format::xmlbif;
  if (extension == ".gr") return Format::pace_graph;
  if (extension == ".td") return Format::pace_decomposition;
  if (extension == ".order") return Format::elimination_order;
  if (extension == ".dot") return Format::dot;
  if (extension == ".svg") return Format::svg;
  return std::nullopt;
}

Network read_network(const std::filesystem::path& path, const Resources& resources) {
  const std::optional<Format> format = format_of(path);
  const std::string source = path.string();
  std::ifstream in = open_file(path);
  if (format == Format::uai) return read_uai(in, source, resources);
  if (format == Format::xmlbif) return read_xmlbif(in, source, resources);
  if (format == Format::pace_graph) return read_pace_graph(in, source);
  throw InputError(fmt::format("{}: a network's name ends in .uai, .bifxml, .xmlbif or .xml", source));
}

}  // namespace mallownet
