#include "cli/options/network_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/options/problem_input.hpp"
#include "mallownet/error.hpp"
#include "mallownet/names.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

std::vector<std::pair<std::string, Encoding>> encodings() {
  return {{"auto", Encoding::automatic},
          {"insertion", Encoding::insertion},
          {"selection", Encoding::selection},
          {"paper", Encoding::paper}};
}

}  // namespace

void NetworkOptions::declare(Options& options) {
  options.section("Network");
  declare_encoding(options, options_.encoding,
                   "The construction (default: auto, the cheapest for each block)");
  options.value("--rank", "ITEM", ranks_, "Add a variable for the item's final rank");
  options.value("--pair", "A,B", pairs_, "Add a variable for whether A beats B");
  options.flag("--full", options_.full,
               "Make assignments stand for whole rankings, so that the MPE is the mode");
  options.value("--max-entries", "N", options_.max_entries,
                "The size limit, in table entries (default: 5e8)");
  options.section("Options");
}

CompileOptions NetworkOptions::resolve(const ItemNames& names) const {
  CompileOptions options = options_;
  options.ranks = items_named(ranks_, names, "--rank");
  for (const std::string& text : pairs_) {
    const std::vector<std::string> two = parse_names(text, "--pair");
    if (two.size() != 2 || two[0] == two[1])
      throw InputError(
          fmt::format("--pair takes two different items, as A,B, but was given {}", excerpt(text)));
    const std::pair pair(names.at(two[0], {"--pair"}), names.at(two[1], {"--pair"}));
    if (std::ranges::count(options.pairs, pair) == 0) options.pairs.push_back(pair);
  }
  return options;
}

bool NetworkOptions::shape_the_network() const {
  return options_.encoding != Encoding::automatic || options_.full || !ranks_.empty() || !pairs_.empty();
}

void declare_encoding(Options& options, Encoding& target, std::string help) {
  options.choice("--encoding", target, encodings(), std::move(help));
}

void declare_drawing(Options& options, Drawing& target) {
  options.choice("--draw", target,
                 {{"network", Drawing::network},
                  {"junction-tree", Drawing::junction_tree},
                  {"evidence", Drawing::evidence}},
                 "What a .dot or .svg output shows (default: network)");
}

void declare_task(Options& options, std::optional<Task>& target, std::string help) {
  options.choice("--task", target,
                 {{"PR", Task::probability}, {"MAR", Task::marginals}, {"MPE", Task::most_probable}},
                 std::move(help));
}

std::string name_of(Encoding encoding) { return encodings()[static_cast<int>(encoding)].first; }

std::string show_encodings(std::span<const PieceSummary> pieces) {
  std::string text;
  for (const auto& [name, encoding] : encodings())
    if (std::ranges::count(pieces, encoding, &PieceSummary::encoding) > 0)
      text.append(text.empty() ? "" : ", ") += name;
  return text.empty() ? "none" : text;
}

std::string show_treewidth(const WidthReport& width) {
  if (width.treewidth_lower == width.treewidth_upper) return std::to_string(width.treewidth_upper);
  return fmt::format("{} to {}", width.treewidth_lower, width.treewidth_upper);
}

}  // namespace mallownet::cli
