#include "mallownet/names.hpp"

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>

#include "io/scanner.hpp"
#include "ranking/groups.hpp"
#include "support/contract.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {

struct ItemNames::Table {
  std::vector<std::string> names;
  tsl::robin_map<std::string_view, Item> items;
};

ItemNames::ItemNames(std::vector<std::string> names, const Place& place) : size_(int_size(names)) {
  require_item_count(size_, place.text());
  const auto table = std::make_shared<Table>(Table{std::move(names), {}});
  table->items.reserve(size_);
  for (std::string& name : table->names) {
    const std::optional<std::string> text = composed(trimmed(name));
    if (!text) place.fail("a name is not UTF-8 text");
    name = *text;
    if (name.empty()) place.fail("an item has an empty name");
    if (std::ranges::any_of(name, is_control))
      place.fail(
          fmt::format("the name {} holds a line break, a tab or another control character", excerpt(name)));
    if (!table->items.emplace(name, int_size(table->items)).second)
      place.fail(fmt::format("duplicate item {}; give each item a name of its own", excerpt(name)));
  }
  table_ = table;
}

std::string ItemNames::operator[](Item item) const {
  misuse_if(item < 0 || item >= size_, "no such item");
  return table_ ? table_->names[item] : std::to_string(item + 1);
}

std::vector<std::string> ItemNames::all() const { return table_ ? table_->names : of(all_items(size_)); }

std::vector<std::string> ItemNames::of(std::span<const Item> items) const { return looked_up(*this, items); }

std::optional<Item> ItemNames::find(std::string_view name) const {
  if (!table_) {
    const std::int64_t number = to_integer(name).value_or(0);
    if (number < 1 || number > size_ || name != std::to_string(number)) return std::nullopt;
    return static_cast<Item>(number - 1);
  }
  auto found = table_->items.find(name);
  if (found == table_->items.end()) found = table_->items.find(composed(name).value_or(""));
  return found == table_->items.end() ? std::nullopt : std::optional(found->second);
}

Item ItemNames::at(std::string_view name, const Place& place) const {
  constexpr int most_shown = 8;
  if (const auto item = find(name)) return *item;
  std::string hint = *this == ItemNames(size_) ? fmt::format("; the items are 1 to {}", size_)
                                               : suggestion(name, table_->names);
  if (hint.empty())
    hint = "; the items are " + joined(of(all_items(std::min(size_, most_shown))), ", ") +
           (size_ > most_shown ? ", ..." : "");
  place.fail(fmt::format("unknown item {}{}", excerpt(name), hint));
}

void require_item_count(double count, std::string_view place) {
  constexpr double max_items = 1e6;
  if (count > max_items)
    throw LimitError(fmt::format("{}: {} items are past the limit of {}", place, show_count(count),
                                 show_count(max_items)));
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

std::string format_ranking(std::span<const Item> items, const ItemNames& names) {
  return joined(transformed(names.of(items), format_name), " > ");
}

}  // namespace mallownet
