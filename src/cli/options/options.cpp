#include "cli/options/options.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "mallownet/error.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

[[noreturn]] void expected(std::string_view what, std::string_view text) {
  throw InputError(fmt::format("expected {}, found {}", what, excerpt(text)));
}

double whole_number(const std::string& text, double largest) {
  const auto number = to_number(trimmed(text));
  if (!number || *number < 0 || *number != std::floor(*number)) expected("a whole number, 0 or more", text);
  if (*number > largest) throw LimitError(fmt::format("{} is past the limit of {:.0f}", text, largest));
  return *number;
}

}  // namespace

void parse_value(const std::string& text, std::string& target) { target = text; }

void parse_value(const std::string& text, double& target) {
  const auto number = to_number(trimmed(text));
  if (!number || *number < 0) expected("a number, 0 or more", text);
  target = *number;
}

void parse_value(const std::string& text, int& target) {
  target = static_cast<int>(whole_number(text, std::numeric_limits<int>::max()));
}

void parse_value(const std::string& text, std::uint64_t& target) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), target);
  if (error != std::errc{} || *end != '\0') target = static_cast<std::uint64_t>(whole_number(text, 0x1p63));
}

void parse_value(const std::string& text, Bytes& target) {
  const std::string lower = lower_case(text);
  std::string_view rest = trimmed(lower);
  const auto take = [&](char suffix) { return rest.ends_with(suffix) && (rest.remove_suffix(1), true); };
  const double base = take('b') && take('i') ? 1024 : 1000;
  const int power = take('k') ? 1 : take('m') ? 2 : take('g') ? 3 : take('t') ? 4 : 0;
  const auto number = to_number(trimmed(rest));
  if (!number || *number <= 0) expected("a size such as 500MB or 8GB", text);
  target.count = *number * std::pow(base, power);
}

std::vector<std::string> Option::spellings() const {
  const std::size_t comma = names.find(',');
  if (comma == std::string::npos) return {names};
  return {names.substr(0, comma), names.substr(comma + 1)};
}

Option& Options::flag(std::string names, bool& target, std::string help) {
  return add({std::move(names), "", std::move(help), [&target](const std::string&) { target = true; }});
}

Option& Options::positional(std::string name, std::string& target, std::string help) {
  return value(std::move(name), "", target, std::move(help));
}

Option& Options::repeatable(std::string names, std::string value_name,
                            std::function<void(const std::string&)> take, std::string help) {
  Option& option = add({std::move(names), std::move(value_name), std::move(help), std::move(take)});
  option.is_repeatable = true;
  return option;
}

Option& Options::add(Option option) {
  option.section = option.is_positional() ? "Arguments" : section_;
  return options_.emplace_back(std::move(option));
}

}  // namespace mallownet::cli
