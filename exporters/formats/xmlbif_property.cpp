#include "exporters/formats/xmlbif_property.hpp"

#include <fmt/format.h>

#include <charconv>

namespace mallownet {

constexpr std::string_view key = "meaning = ";

std::string meaning_to_property(std::string_view meaning) {
  std::string property(key);
  for (const unsigned char c : meaning) {
    if (c == '=' || c == '%' || c < ' ') {
      property += fmt::format("%{:02X}", c);
    } else {
      property += static_cast<char>(c);
    }
  }
  return property;
}

std::string meaning_from_property(std::string_view property) {
  std::string meaning;
  if (!property.starts_with(key)) return meaning;
  for (std::size_t i = key.size(); i < property.size(); ++i) {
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
