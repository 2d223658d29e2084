#include "cli/options/network_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/names.hpp"
#include "mallownet/error.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

std::vector<std::pair<std::string, Encoding>> encodings() {
  return {{"auto", Encoding::automatic},
          {"insertion", Encoding::insertion},
          {"selection", Encoding::selection},
          {"paper", Encoding::paper}};
}

template <class T>
void add_once(std::vector<T>& values, T value) {
  if (std::ranges::find(values, value) == values.end()) values.push_back(value);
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

CompileOptions NetworkOptions::resolve(std::span<const std::string> names) const {
  CompileOptions options = options_;
  const NameIndex index(names);
  for (const std::string& text : ranks_) {
    const bool is_one_name = index.find(text) >= 0;  // It may hold a comma.
    for (const std::string& name : is_one_name ? std::vector{text} : parse_names(text, "--rank"))
      add_once(options.ranks, index.at(name, "--rank"));
  }
  for (const std::string& text : pairs_) {
    const std::vector<std::string> two = parse_names(text, "--pair");
    if (two.size() != 2 || two[0] == two[1])
      throw InputError(
          fmt::format("--pair takes two different items, as A,B, but was given {}", excerpt(text)));
    add_once(options.pairs, {index.at(two[0], "--pair"), index.at(two[1], "--pair")});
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

std::string show_encodings(std::span<const BlockSummary> blocks) {
  std::string text;
  for (const auto& [name, encoding] : encodings())
    if (std::ranges::count(blocks, encoding, &BlockSummary::encoding) > 0)
      text.append(text.empty() ? "" : ", ") += name;
  return text.empty() ? "none" : text;
}

std::string show_treewidth(const WidthReport& width) {
  if (width.treewidth_lower == width.treewidth_upper) return std::to_string(width.treewidth_upper);
  return fmt::format("{} to {}", width.treewidth_lower, width.treewidth_upper);
}

}  // namespace mallownet::cli
