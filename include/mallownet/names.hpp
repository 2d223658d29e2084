#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mallownet/error.hpp"
#include "mallownet/item.hpp"

namespace mallownet {

/// What items are called. It never changes, and copies are cheap.
class ItemNames {
 public:
  /// Items without names of their own, as `items = N` states them. They go by "1" to "N".
  explicit ItemNames(int count = 0) : size_(count) {}
  /// Trims each name and composes its accents. Throws InputError, which starts with `place`, if one is empty,
  /// is not UTF-8, holds a control character or is there twice.
  ItemNames(std::vector<std::string> names, const Place& place = {"names"});

  int size() const { return size_; }
  bool is_numbered() const { return !table_; }
  std::string operator[](Item item) const;
  std::vector<std::string> all() const;
  std::vector<std::string> of(std::span<const Item> items) const;

  std::optional<Item> find(std::string_view name) const;
  /// Throws InputError, which starts with `place` and suggests the nearest name.
  Item at(std::string_view name, const Place& place = {"names"}) const;

  bool operator==(const ItemNames& other) const {
    return size_ == other.size_ && (table_ == other.table_ || all() == other.all());
  }

 private:
  struct Table;
  int size_;
  std::shared_ptr<const Table> table_;
};

/// Throws LimitError, which starts with `place`, past the most items that a model or data set may have.
void require_item_count(double count, std::string_view place);

/// Splits a list such as `a, "b, the film", c`. Names are quoted as in evidence.
std::vector<std::string> parse_names(std::string_view text, std::string_view place);

/// The name as evidence spells it: quoted where it must be.
std::string format_name(std::string_view name);

/// "a > b > c".
std::string format_ranking(std::span<const Item> items, const ItemNames& names);

}  // namespace mallownet
