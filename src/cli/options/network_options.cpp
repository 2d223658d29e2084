#include "cli/options/network_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mallownet/error.hpp"
#include "mallownet/names.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

std::vector<std::pair<std::string, Encoding>> encodings() {
  std::vector<std::pair<std::string, Encoding>> choices;
  for (const Encoding encoding : all_encodings) choices.emplace_back(name_of(encoding), encoding);
  return choices;
}

}  // namespace

void NetworkOptions::declare(Options& options, Encoding encoding) {
  options_.encoding = encoding;
  options.section("Network");
  options.choice(
      "--encoding", options_.encoding, encodings(),
      fmt::format("The construction; auto is the cheapest for each piece (default: {})", name_of(encoding)));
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

void require_as_it_stands(const std::string& file, const ProblemInput& problem,
                          const NetworkOptions& network) {
  if (problem.has_flags() || network.shape_the_network())
    throw InputError(fmt::format("{} is taken as it stands, so a problem's options cannot apply", file));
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

std::string show_encodings(std::span<const PieceSummary> pieces) {
  std::string text;
  for (const auto& [name, encoding] : encodings())
    if (std::ranges::count(pieces, encoding, &PieceSummary::encoding) > 0)
      text.append(text.empty() ? "" : ", ") += name;
  return text.empty() ? "none" : text;
}

void declare_header(Options& options, ExportOptions& target) {
  options.flag("--markov", target.markov, "Write UAI under the MARKOV header, which is the default");
  options.flag("--bayes", target.markov, "Write UAI under the BAYES header, which toulbar2 1.3 can misread")
      .take = [&target](const std::string&) { target.markov = false; };
}

}  // namespace mallownet::cli
