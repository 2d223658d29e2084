#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "mallownet/matrix.hpp"

namespace mallownet::cli {

/// A JSON value, held as its text:
///   print_json(Json::object({{"items", Json::array(names)}, {"log_probability", value}}));
/// JSON has no infinity, so a number that is not finite is null. Beside a logarithm that can be ln 0, print
/// the probability too.
class Json {
 public:
  Json() = default;  ///< null
  Json(bool value) : text_(value ? "true" : "false") {}
  Json(std::integral auto value) : text_(std::to_string(value)) {}
  Json(double value);
  Json(std::string_view value);
  Json(const std::string& value) : Json(std::string_view(value)) {}
  Json(const char* value) : Json(std::string_view(value)) {}
  Json(const Matrix& rows);

  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});
  static Json array();
  template <class Range>
  static Json array(const Range& values) {
    Json result = array();
    for (const auto& value : values) result.push(value);
    return result;
  }

  /// Appends to an object.
  Json& add(std::string_view key, const Json& value);
  /// Appends to an array.
  Json& push(const Json& value);

  const std::string& text() const { return text_; }

 private:
  Json& append(std::string_view prefix, const Json& value);

  std::string text_ = "null";
};

/// On one line.
void print_json(const Json& value);

}  // namespace mallownet::cli
