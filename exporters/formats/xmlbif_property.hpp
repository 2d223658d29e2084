#pragma once

#include <fmt/format.h>

#include <charconv>
#include <string>

// A variable's meaning as an XMLBIF property. pgmpy fails on a second "=" and XML has no control characters,
// so those and "%" are percent-encoded.
namespace mallownet {

inline constexpr std::string_view meaning_key = "description = ";  // The one that pyAgrum shows.

inline std::string meaning_to_property(std::string_view meaning) {
  std::string property(meaning_key);
  for (const unsigned char c : meaning) {
    if (c == '=' || c == '%' || c < ' ') {
      property += fmt::format("%{:02X}", c);
    } else {
      property += static_cast<char>(c);
    }
  }
  return property;
}

/// Empty if the property is about something else.
inline std::string meaning_from_property(std::string_view property) {
  std::string meaning;
  if (!property.starts_with(meaning_key) && !property.starts_with("meaning = ")) return meaning;
  for (std::size_t i = property.find('=') + 2; i < property.size(); ++i) {
    unsigned char c = property[i];
    if (c == '%' && i + 2 < property.size()) {
      const char* digits = &property[i + 1];
      i += std::from_chars(digits, digits + 2, c, 16).ptr - digits;
    }
    meaning += static_cast<char>(c);
  }
  return meaning;
}

}  // namespace mallownet
