#pragma once

#include "mallownet/options.hpp"

// Values that several sets of options take.
namespace mallownet {

/// Throws InputError: "expected `what`, found ...".
[[noreturn]] void expected(std::string_view what, const Passage& value);

/// Splits a list such as `a, "b, the film", c`.
inline std::vector<std::string> names_in(const Passage& value) {
  return parse_names(value.text, value.place.text());
}

/// A value is one name if there is such an item, and else a list of names. Each item comes once.
std::vector<Item> items_named(std::span<const Passage> values, const ItemNames& names);

/// Reads "3", or "1-8" if the mark is a hyphen.
template <class Number>
std::pair<Number, Number> parse_range(const Passage& value, char mark) {
  const std::size_t at = value.text.find(mark);
  std::pair<Number, Number> range;
  parse({value.text.substr(0, at), value.place}, range.first);
  parse({value.text.substr(at == std::string::npos ? 0 : at + 1), value.place}, range.second);
  if (range.first < 1 || range.second < range.first)
    value.place.fail("a range must start at 1 or more, and end no lower than it starts");
  return range;
}

}  // namespace mallownet
