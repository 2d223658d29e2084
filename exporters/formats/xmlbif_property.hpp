#pragma once

#include <string>
#include <string_view>

// A variable's meaning as an XMLBIF property. pgmpy fails on a second "=" and XML has no control characters,
// so those and "%" are percent-encoded.
namespace mallownet {

std::string meaning_to_property(std::string_view meaning);

/// Empty if the property is about something else.
std::string meaning_from_property(std::string_view property);

}  // namespace mallownet
