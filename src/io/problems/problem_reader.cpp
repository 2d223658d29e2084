#include <fmt/format.h>
#include <toml++/toml.h>
#include <tsl/robin_set.h>

#include <algorithm>

#include "mallownet/names.hpp"
#include "mallownet/problem_file.hpp"
#include "mallownet/problem_keys.hpp"
#include "support/input_file.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// Where two keys conflict, the message then names the line of the later one.
std::vector<std::pair<std::string_view, const toml::node*>> in_file_order(const toml::table& table) {
  std::vector<std::pair<std::string_view, const toml::node*>> entries;
  for (const auto& [key, node] : table) entries.emplace_back(key.str(), &node);
  std::ranges::sort(entries, {}, [](const auto& entry) { return entry.second->source().begin.line; });
  return entries;
}

// The key in lower case, if it can stand where it does.
std::string known_key(std::string_view spelling, const Place& place, bool in_cluster) {
  const std::vector<std::string> outer{"evidence", "noise", "certain", "cluster", "format"};
  std::vector<std::string> known{"reference", "items", "phi", "theta", "norm_phi", "tree"};
  in_cluster ? known.push_back("weight") : append(known, outer);
  std::string key = lower_case(spelling);
  if (contains(known, key)) return key;
  if (contains(outer, key))
    place.fail(key + " belongs to the whole problem; move it above the first [[cluster]]");
  const std::string near = suggestion(key, known);
  place.fail(fmt::format("unknown key {}{}", excerpt(spelling),
                         near.empty() ? "; the keys are " + joined(known, ", ") : near));
}

// Turns the nodes of one file into keys.
struct KeyReader {
  ProblemKeys keys;

  // Reads the keys of `cluster`, or those of the whole problem if that is null.
  void read(const toml::table& table, ClusterKeys* cluster = nullptr) {
    ModelKeys& model = cluster ? static_cast<ModelKeys&>(*cluster) : keys;
    for (const auto& [spelling, entry] : in_file_order(table)) {
      const toml::node& node = *entry;
      const Place place = place_of(node);
      const std::string key = known_key(spelling, place, cluster != nullptr);
      if (key == "items")
        model.set(Structure{number(node, R"(items must be a number; give names as reference = ["a", "b"])"),
                            place});
      if (key == "reference") model.set(Structure{names(node), place});
      if (key == "tree") {
        const Passage newick = passage(node, key);
        model.set(Structure{newick.text, newick.place, newick.spans_lines});
      }
      for (const Scale scale : {Scale::phi, Scale::theta, Scale::norm_phi})
        if (key == key_of(scale)) model.set(dispersion(scale, node));
      if (key == "weight") cluster->weight = {number(node, "weight must be a number without quotes"), place};
      if (key == "noise") keys.noise = {number(node, "noise must be a number without quotes"), place};
      if (key == "evidence" || key == "certain")
        for (const toml::node* statements : elements(node))
          (key == "certain" ? keys.certain : keys.evidence).push_back(passage(*statements, key));
      if (key == "cluster") read_clusters(node);
    }
  }

  void read_clusters(const toml::node& node) {
    if (!node.is_array_of_tables()) place_of(node).fail("start each cluster with a line [[cluster]]");
    for (const toml::node& table : *node.as_array())
      read(*table.as_table(), &keys.clusters.emplace_back(ClusterKeys{{}, {}, place_of(table)}));
  }

  void check_format(const toml::node& node) const {
    const std::int64_t version = node.value_exact<std::int64_t>().value_or(0);
    if (version < 1) place_of(node).fail("format must be a version number, such as 1");
    if (version > problem_format)
      place_of(node).fail(fmt::format("format {} is from a later release; this one reads up to format {}",
                                      version, problem_format));
  }

  Place place_of(const toml::node& node) const {
    return {keys.source, static_cast<int>(node.source().begin.line)};
  }

  // A single value stands for a list of one.
  static std::vector<const toml::node*> elements(const toml::node& node) {
    if (!node.is_array()) return {&node};
    return transformed(*node.as_array(), [](const toml::node& element) { return &element; });
  }

  double number(const toml::node& node, std::string_view complaint) const {
    if (node.is_integer()) return node.as_integer()->get();
    if (!node.is_floating_point()) place_of(node).fail(complaint);
    return node.as_floating_point()->get();
  }

  // Lines are counted back from the string's end, since TOML drops a line break after the opening quotes.
  Passage passage(const toml::node& node, std::string_view key) const {
    if (!node.is_string()) place_of(node).fail(fmt::format("{} must be text in quotes", key));
    Passage passage{node.as_string()->get(), place_of(node)};
    const int last_line = static_cast<int>(node.source().end.line);
    const int first_line = last_line - static_cast<int>(std::ranges::count(passage.text, '\n'));
    passage.spans_lines = first_line >= passage.place.line;
    if (passage.spans_lines) passage.place.line = first_line;
    return passage;
  }

  std::vector<std::string> names(const toml::node& node) const {
    if (node.is_string()) return parse_names(node.as_string()->get(), place_of(node).text());
    if (!node.is_array()) place_of(node).fail("reference must be a list of names; give a count as items = 5");
    std::vector<std::string> list;
    tsl::robin_set<std::string> seen(2 * node.as_array()->size());
    for (const toml::node& name : *node.as_array()) {
      if (name.is_integer())
        list.push_back(std::to_string(name.as_integer()->get()));
      else if (name.is_string())
        list.emplace_back(trimmed(name.as_string()->get()));
      else
        place_of(name).fail("an item's name must be text in quotes");
      if (!seen.insert(list.back()).second)
        place_of(name).fail(
            fmt::format("duplicate item {}; give each item a name of its own", excerpt(list.back())));
    }

    return list;
  }

  Dispersion dispersion(Scale scale, const toml::node& node) const {
    Dispersion result{scale, {}, node.is_array(), place_of(node)};
    const std::string complaint =
        fmt::format("{} must be a number without quotes, or a list of them", key_of(scale));
    for (const toml::node* element : elements(node)) result.values.push_back(number(*element, complaint));
    return result;
  }
};

// toml++ recurses once for each part of a dotted key, without a limit of its own.
void require_shallow(std::string_view text, std::string_view source) {
  constexpr int max_depth = 200;
  int depth = 0;
  for (const char c : text) {
    if (c == ',' || c == '<' || c == '>' || c == ';' || c == ')' || c == '\n') depth = 0;
    if ((c == '.' || c == '[' || c == '{') && ++depth > max_depth)
      throw LimitError(fmt::format("{}: nested past the limit of {} levels; no key needs more than a list",
                                   source, max_depth));
  }
}

ProblemKeys parse_problem_keys(std::string_view bytes, std::string_view source) try {
  const std::string text = as_text(bytes, source);
  require_shallow(text, source);
  const toml::table table = toml::parse(text);
  KeyReader reader{{{}, std::string(source)}};
  // A later format may have keys that this release does not know, so that is checked first.
  if (const toml::node* format = table.get("format")) reader.check_format(*format);
  reader.read(table);
  return std::move(reader.keys);
} catch (const toml::parse_error& error) {
  Place{std::string(source), static_cast<int>(error.source().begin.line)}.fail(
      fmt::format("not valid TOML: {}", error.description()));
}

}  // namespace

ProblemKeys read_problem_keys(const std::filesystem::path& path) {
  constexpr double max_bytes = 1e8;
  return parse_problem_keys(read_file(path, max_bytes), path.string());
}

Problem parse_problem(std::string_view toml, std::string_view source) {
  return parse_problem_keys(toml, source).to_problem();
}

Problem read_problem(const std::filesystem::path& path) { return read_problem_keys(path).to_problem(); }

}  // namespace mallownet
