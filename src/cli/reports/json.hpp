#pragma once

#include <nlohmann/json.hpp>

#include <cmath>
#include <optional>

#include "cli/reports/console.hpp"

namespace mallownet::cli {

/// A number that is not finite is written as null. Beside a logarithm that can be ln 0, give the probability
/// too.
using Json = nlohmann::ordered_json;

/// Without a point where it is whole, as scripts expect of a count.
inline Json count_json(double count) {
  return count == std::floor(count) && count < 0x1p63 ? Json(static_cast<std::int64_t>(count)) : Json(count);
}

inline Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

/// On one line. A path need not be UTF-8.
inline void print_json(const Json& value) {
  print_text(value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace mallownet::cli
