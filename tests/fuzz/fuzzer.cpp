// One libFuzzer program for every parser. MALLOWNET_FUZZ names the one to drive.
// A parser may refuse its input. It may not crash, hang, or accept something that it cannot write back.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <sstream>
#include <stdexcept>

#include "io/datasets/ballots.hpp"
#include "io/datasets/csv.hpp"
#include "io/datasets/layouts.hpp"
#include "mallownet/error.hpp"
#include "mallownet/formats.hpp"
#include "mallownet/problem_file.hpp"
#include "mallownet/problem_keys.hpp"
#include "support/input_file.hpp"

namespace mallownet {
namespace {

const Resources small{.memory_bytes = 1e8};

void require(bool holds) {
  if (!holds) std::abort();
}

// What we wrote must be read, so a refusal here is a finding.
template <class Read>
auto read_back(Read read) noexcept {  // NOLINT(bugprone-exception-escape)
  return read();
}

void fuzz_evidence(const std::string& text) {
  const std::vector<std::string> names{"a", "b", "c", "d", "e f", "g, h", "*", "\"", "'", "é"};
  const PartialOrder order = parse_evidence(text, names);
  require(read_back([&] { return parse_evidence(format_evidence(order, names), names); }) == order);
}

void fuzz_newick(const std::string& text) {
  const Model tree = parse_tree({text, {"fuzz"}});
  const std::string written = format_tree(tree);
  const Model again = read_back([&] { return parse_tree({written, {"fuzz"}}); });
  require(again.names() == tree.names() && format_tree(again) == written);
}

void fuzz_uai(const std::string& text) {
  std::istringstream in(text);
  std::stringstream written;
  const Network network = read_uai(in, "fuzz", small);
  write_uai(written, network);
  require(read_back([&] { return read_uai(written, "fuzz"); }).factors.size() == network.factors.size());
}

void fuzz_observations(const std::string& text) {
  Network network;
  network.variables = {{"a", 2}, {"b", 3}, {"c", 1}, {"d", 12}};
  std::istringstream in(text);
  for (const auto& [variable, state] : read_observations(in, "fuzz", network))
    require(state >= 0 && state < network.variables.at(variable).size);
}

template <auto Read>
void fuzz_named(const std::string& text) {
  std::istringstream in(text);
  std::stringstream written;
  const Network network = Read(in, "fuzz", small);
  write_uai(written, network);
  require(read_back([&] { return read_uai(written, "fuzz"); }).variables.size() == network.variables.size());
}

void fuzz_pace(const std::string& text) {
  std::istringstream in(text);
  const Network graph = read_pace_graph(in, "fuzz");
  for (const Factor& edge : graph.factors)
    for (const int vertex : edge.scope) require(vertex >= 0 && vertex < std::ssize(graph.variables));
}

void require_sound(Ballots ballots, const DatasetOptions& options) {
  const Dataset data = to_dataset(std::move(ballots), nullptr, options);
  require(read_back([&] { return data.voters(); }) > 0);
}

void fuzz_preflib(const std::string& text) {
  const DatasetOptions options{.unlisted = text.size() % 2 == 0 ? Unlisted::last : Unlisted::unknown};
  require_sound(parse_preflib(as_text(text, "fuzz"), "fuzz", options), options);
}

void fuzz_csv(const std::string& text) {
  DatasetOptions options{.unlisted = Unlisted::unknown};
  if (const auto layout = text.size() % (layouts().size() + 1); layout < layouts().size())
    options.layout = static_cast<Layout>(layout);
  require_sound(read_cells(read_csv(as_text(text, "fuzz"), "fuzz", options), options), options);
}

auto chosen_target() {
  const std::map<std::string, void (*)(const std::string&)> targets{{"evidence", fuzz_evidence},
                                                                    {"newick", fuzz_newick},
                                                                    {"uai", fuzz_uai},
                                                                    {"observations", fuzz_observations},
                                                                    {"xmlbif", fuzz_named<read_xmlbif>},
                                                                    {"bif", fuzz_named<read_bif>},
                                                                    {"net", fuzz_named<read_net>},
                                                                    {"pace", fuzz_pace},
                                                                    {"preflib", fuzz_preflib},
                                                                    {"csv", fuzz_csv}};
  const char* name = std::getenv("MALLOWNET_FUZZ");
  if (!name || !targets.contains(name)) throw std::invalid_argument("MALLOWNET_FUZZ must name a parser");
  return targets.at(name);
}

}  // namespace
}  // namespace mallownet

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const auto target = mallownet::chosen_target();
  try {
    target({bytes, bytes + size});
  } catch (const mallownet::InputError&) {
  } catch (const mallownet::LimitError&) {
  }
  return 0;
}
