#include "io/names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/scanner.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mallownet {

NameIndex::NameIndex(std::span<const std::string> names) : names_(names) {
  items_.reserve(names.size());
  for (Item item = 0; item < std::ssize(names); ++item)
    if (!items_.emplace(names[item], item).second && first_repeat_ < 0) first_repeat_ = item;
}

Item NameIndex::find(std::string_view name) const {
  auto found = items_.find(name);
  if (found == items_.end()) found = items_.find(composed(name).value_or(""));  // As a flag may spell it.
  return found == items_.end() ? -1 : found->second;
}

Item NameIndex::at(std::string_view name, std::string_view place) const {
  if (const Item item = find(name); item >= 0) return item;
  std::string hint = suggestion(name, names_);
  if (std::ranges::equal(names_, numerals(static_cast<int>(names_.size()))))
    hint = fmt::format("; the items are 1 to {}", names_.size());
  else if (hint.empty())
    hint = fmt::format("; the items are {}{}",
                       joined(names_.first(std::min<std::size_t>(names_.size(), 8)), ", "),
                       names_.size() > 8 ? ", ..." : "");
  throw InputError(fmt::format("{}: unknown item {}{}", place, excerpt(name), hint));
}

std::vector<std::string> numerals(int count) {
  std::vector<std::string> names(count);
  for (int i = 0; i < count; ++i) names[i] = std::to_string(i + 1);
  return names;
}

bool are_numerals(std::span<const std::string> names) {
  const NameIndex index(names);
  return std::ranges::all_of(numerals(static_cast<int>(names.size())),
                             [&](const std::string& numeral) { return index.find(numeral) >= 0; });
}

void require_item_count(double count, std::string_view place) {
  constexpr double max_items = 1e6;
  if (count > max_items)
    throw LimitError(fmt::format("{}: {} items are past the limit of {}", place, show_count(count),
                                 show_count(max_items)));
}

void require_good_names(std::span<const std::string> names, const Place& place) {
  require_item_count(static_cast<double>(names.size()), place.text());
  for (const std::string& name : names) {
    if (name.empty()) place.fail("an item has an empty name");
    if (std::ranges::any_of(name, is_control))
      place.fail(
          fmt::format("the name {} holds a line break, a tab or another control character", excerpt(name)));
  }
  if (const Item repeat = NameIndex(names).first_repeat(); repeat >= 0)
    place.fail(fmt::format("duplicate item {}; give each item a name of its own", excerpt(names[repeat])));
}

std::vector<std::string> parse_names(std::string_view text, std::string_view place) {
  const Passage passage{std::string(trimmed(text)), {std::string(place)}};
  Scanner scanner(passage);
  std::vector<std::string> names;
  while (!scanner.at_end()) {
    scanner.skip(" \t\r\n");
    names.push_back(scanner.name(","));
    scanner.skip(" \t\r\n");
    if (!scanner.take(',') && !scanner.at_end()) scanner.fail("expected a comma");
  }
  return names;
}

std::string format_name(std::string_view name) {
  const bool is_bare = name != "*" && !name.starts_with('\'') && name.find_first_of("<>,;{}\"") == name.npos;
  return is_bare ? std::string(name) : string_literal(name);
}

std::string format_cycle(std::span<const Item> cycle, std::span<const std::string> names) {
  std::string text;
  for (const Item item : cycle) text += format_name(names[item]) + " > ";
  return text + format_name(names[cycle.front()]);
}

}  // namespace mallownet
