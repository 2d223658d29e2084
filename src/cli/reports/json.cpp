#include "cli/reports/json.hpp"

#include <charconv>
#include <cmath>

#include "cli/reports/console.hpp"
#include "support/text.hpp"

namespace mallownet::cli {

Json::Json(double value) {
  if (!std::isfinite(value)) return;
  char digits[32];
  text_.assign(digits, std::to_chars(digits, std::end(digits), value + 0.0).ptr);  // -0 + 0 is 0.
}

Json::Json(std::string_view value) : text_(string_literal(value)) {}

Json::Json(const Matrix& rows) : Json(array()) {
  for (int r = 0; r < rows.rows(); ++r) push(array(rows[r]));
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json result;
  result.text_ = {'{', '}'};
  for (const auto& [key, value] : members) result.add(key, value);
  return result;
}

Json Json::array() {
  Json result;
  result.text_ = {'[', ']'};
  return result;
}

Json& Json::add(std::string_view key, const Json& value) { return append(string_literal(key) + ": ", value); }

Json& Json::push(const Json& value) { return append("", value); }

Json& Json::append(std::string_view prefix, const Json& value) {
  const char close = text_.back();
  text_.pop_back();
  if (text_.size() > 1) text_ += ", ";
  text_.append(prefix).append(value.text_).push_back(close);
  return *this;
}

void print_json(const Json& value) {
  print_text(value.text());
  print_text("\n");
}

}  // namespace mallownet::cli
