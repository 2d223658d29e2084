#include "support/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

namespace mallownet {
namespace {

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<std::string> mapped(std::string_view text, int options) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return std::string(text);
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                                 &result, static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (size < 0) return std::nullopt;
  return std::string(reinterpret_cast<const char*>(result), size);
}

// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

struct Unit {
  double size;
  const char* name;
};

std::string in_largest_unit(double value, std::initializer_list<Unit> ascending) {
  Unit best = *ascending.begin();
  for (const Unit& unit : ascending)
    if (value >= unit.size * 0.9995) best = unit;
  return fmt::format("{:.3g} {}", value / best.size, best.name);
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00A0";

  while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break_space)))
    text.remove_prefix(is_blank(text.front()) ? 1 : no_break_space.size());
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space)))
    text.remove_suffix(is_blank(text.back()) ? 1 : no_break_space.size());
  return text;
}

std::string_view take_line(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const auto length = static_cast<std::size_t>(end - text.begin());
  const std::string_view line = text.substr(0, length + (text.substr(length).starts_with("\r\n") ? 2 : 1));
  text.remove_prefix(line.size());
  return line;
}

std::string_view take_until(std::string_view& text, char mark) {
  const std::string_view part = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

std::optional<std::string> composed(std::string_view text) { return mapped(text, UTF8PROC_COMPOSE); }

std::string ascii_word(std::string_view text) {
  std::string word;
  for (const unsigned char c :
       mapped(text, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_STRIPMARK).value_or(""))
    if (const bool is_kept = c < 0x80 && std::isalnum(c) != 0;
        is_kept || (!word.empty() && word.back() != '_'))
      word += is_kept ? static_cast<char>(c) : '_';
  if (word.ends_with('_')) word.pop_back();
  return word;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  return result;
}

std::string joined(std::span<const std::string> parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) result.append(&part == parts.data() ? "" : separator).append(part);
  return result;
}

std::optional<double> to_number(std::string_view text) {
  const auto value = whole_text_as<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> to_integer(std::string_view text) { return whole_text_as<std::int64_t>(text); }

std::string xml_escaped(std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  constexpr std::array entities{"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
  std::string result;
  for (const char c : text)  // XML 1.0 has no way to spell most control characters.
    special.find(c) != special.npos ? result += entities[special.find(c)] : result += is_control(c) ? ' ' : c;
  return result;
}

std::string string_literal(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    if (c == '\n')
      result += "\\n";
    else if (is_control(c))
      result += fmt::format("\\u{:04x}", static_cast<int>(c));
    else
      result += c;
  }
  return result += '"';
}

std::string shell_command(std::vector<std::string> words) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("_-./=,", c) != nullptr;
  };
  for (std::string& word : words)
    if (word.empty() || !std::ranges::all_of(word, is_plain))
      word = '\'' + boost::replace_all_copy(word, "'", R"('\'')") + '\'';
  return joined(words, " ");
}

std::string excerpt(std::string_view text) {
  std::size_t length = 60;
  if (text.size() <= length) return string_literal(text);
  while (length > 0 && continues_character(text[length])) --length;
  return string_literal(std::string(text.substr(0, length)) + "...");
}

std::string suggestion(std::string_view word, std::span<const std::string> candidates) {
  constexpr std::size_t compared = 40;  // Bounds the work for each candidate.
  const std::string typed = lower_case(word.substr(0, compared));
  const std::string* nearest = nullptr;
  std::size_t least = typed.size() / 2 + 1;
  for (const std::string& candidate : candidates) {
    const std::string name = lower_case(std::string_view(candidate).substr(0, compared));
    std::size_t distance = edit_distance(typed, name);
    if (typed.size() >= 3 && name.find(typed) != std::string::npos)
      distance = std::min<std::size_t>(distance, 1);
    if (distance < least) least = distance, nearest = &candidate;
  }
  return nearest ? fmt::format("; did you mean {}?", string_literal(*nearest)) : "";
}

int display_width(std::string_view text) {
  int width = 0;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                        std::ssize(text), &character);
    width += bytes > 0 ? utf8proc_charwidth(character) : 1;
    text.remove_prefix(bytes > 0 ? bytes : 1);
  }
  return width;
}

std::string show_bytes(double bytes) {
  return in_largest_unit(bytes, {{1, "bytes"}, {1e3, "kB"}, {1e6, "MB"}, {1e9, "GB"}, {1e12, "TB"}});
}

std::string show_seconds(double seconds) {
  return in_largest_unit(seconds, {{1, "s"}, {60, "min"}, {3600, "h"}, {86400, "days"}, {31557600, "years"}});
}

std::string show_count(double count) {
  if (count != std::floor(count) && count < 1e3) return fmt::format("{:g}", count);
  if (count >= 1e12) return fmt::format("{:.2g}", count);
  return fmt::format("{}", fmt::group_digits(std::llround(count)));
}

}  // namespace mallownet
