#include "mallownet/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "options/values.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// A limit may be infinite.
std::optional<double> amount_in(std::string_view text) {
  const std::optional<double> number = text == "inf" ? HUGE_VAL : to_number(trimmed(text));
  return number >= 0 ? number : std::nullopt;
}

double whole_number(const Passage& value, double largest) {
  const std::optional<double> number = amount_in(value.text);
  if (!number || *number != std::floor(*number)) expected("a whole number, 0 or more", value);
  if (*number > largest)
    throw LimitError(
        fmt::format("{}: {} is past the limit of {:.0f}", value.place.text(), value.text, largest));
  return *number;
}

}  // namespace

void expected(std::string_view what, const Passage& value) {
  value.place.fail(fmt::format("expected {}, found {}", what, excerpt(value.text)));
}

void parse(const Passage& value, bool& target) {
  target = value.text == "yes" || value.text == "1";
  if (!target && value.text != "no" && value.text != "0") expected("yes or no", value);
}

void parse(const Passage& value, int& target) {
  target = static_cast<int>(whole_number(value, std::numeric_limits<int>::max()));
}

// A seed can have more digits than a double holds.
void parse(const Passage& value, std::uint64_t& target) {
  const auto [end, error] = std::from_chars(value.text.data(), value.text.data() + value.text.size(), target);
  if (error != std::errc{} || *end != '\0') target = static_cast<std::uint64_t>(whole_number(value, 0x1p63));
}

void parse(const Passage& value, double& target) {
  const std::optional<double> number = amount_in(value.text);
  if (!number) expected("a number, 0 or more", value);
  target = *number;
}

double parse_size(const Passage& value) {
  const std::string lower = lower_case(value.text);
  std::string_view rest = trimmed(lower);
  const auto take = [&](char suffix) { return rest.ends_with(suffix) && (rest.remove_suffix(1), true); };
  const double base = take('b') && take('i') ? 1024 : 1000;
  const int power = take('k') ? 1 : take('m') ? 2 : take('g') ? 3 : take('t') ? 4 : 0;
  const double number = amount_in(rest).value_or(0);
  if (number == 0) expected("a size such as 500MB or 8GB", value);
  return number * std::pow(base, power);
}

std::vector<Item> items_named(std::span<const Passage> values, const ItemNames& names) {
  std::vector<Item> items;
  std::vector<bool> is_named(values.empty() ? 0 : names.size());
  for (const Passage& value : values)
    for (const std::string& name : names.find(value.text) ? std::vector{value.text} : names_in(value))
      if (const Item item = names.at(name, value.place); !is_named[item])
        is_named[items.emplace_back(item)] = true;
  if (items.empty() && !values.empty()) values[0].place.fail("expected an item");
  return items;
}

void require_choice(const Passage& value, std::span<const std::string> choices) {
  if (!contains(choices, value.text))
    value.place.fail(fmt::format("{} is not one of {}{}", excerpt(value.text), joined(choices, ", "),
                                 suggestion(value.text, choices)));
}

void Option::give(const Passage& value) {
  if (std::exchange(is_given, true) && !repeats && !value_name.empty())
    throw InputError(value.place.text() + " is given twice");
  if (!choices.empty()) require_choice(value, choices);
  take(value);
}

Option* Options::find(std::string_view name) {
  const auto found = std::ranges::find(all, name, &Option::name);
  return found == all.end() ? nullptr : &*found;
}

const Option* Options::first_given(std::string_view in_section) const {
  for (const Option& option : all)
    if (option.is_given && option.section == in_section) return &option;
  return nullptr;
}

}  // namespace mallownet
