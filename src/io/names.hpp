#pragma once

#include <tsl/robin_map.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/place.hpp"
#include "mallownet/item.hpp"

namespace mallownet {

/// Finds items by name. The names must outlive it.
class NameIndex {
 public:
  explicit NameIndex(std::span<const std::string> names);

  std::span<const std::string> names() const { return names_; }
  /// -1 if there is no such item.
  Item find(std::string_view name) const;
  /// Throws InputError, which starts with `place` and suggests the nearest name.
  Item at(std::string_view name, std::string_view place) const;
  /// The first item whose name an earlier one has too, or -1.
  Item first_repeat() const { return first_repeat_; }

 private:
  std::span<const std::string> names_;
  tsl::robin_map<std::string_view, Item> items_;
  Item first_repeat_ = -1;
};

/// "1", "2", ...
std::vector<std::string> numerals(int count);
/// Whether the names are those, in any order.
bool are_numerals(std::span<const std::string> names);

/// Throws LimitError, which starts with `place`, past the most items that a model or data set may have.
void require_item_count(double count, std::string_view place);

/// Throws InputError if a name is empty, holds a control character, or is there twice.
void require_good_names(std::span<const std::string> names, const Place& place);

/// Splits a flag's value such as `a, "b, the film", c`. Names are quoted as in evidence.
std::vector<std::string> parse_names(std::string_view text, std::string_view place);

/// The name as evidence spells it: quoted where it must be.
std::string format_name(std::string_view name);

/// "a > b > c > a".
std::string format_cycle(std::span<const Item> cycle, std::span<const std::string> names);

}  // namespace mallownet
