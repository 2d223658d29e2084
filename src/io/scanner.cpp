#include "io/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace mallownet {

void Scanner::skip(std::string_view characters) {
  at_ = std::min(text_.find_first_not_of(characters, at_), text_.size());
}

std::string_view Scanner::bare_word(std::string_view stops) {
  const std::size_t start = at_;
  at_ = std::min(text_.find_first_of(stops, at_), text_.size());
  return trimmed(text_.substr(start, at_ - start));
}

std::string Scanner::name(std::string_view stops) {
  if (!at_quote()) return std::string(bare_word(stops));
  const std::size_t start = at_;
  const char quote = text_[at_++];
  std::string name;
  while (!at_end()) {
    char c = text_[at_++];
    if (c == quote && !take(quote)) return std::string(trimmed(name));
    if (c == '\\' && quote == '"' && (peek() == '"' || peek() == '\\')) c = text_[at_++];
    name += c;
  }
  fail("this quote is never closed", start);
}

Place Scanner::place(std::size_t position) const {
  Place place = passage_.place;
  if (passage_.spans_lines)
    place.line += static_cast<int>(std::ranges::count(text_.substr(0, position), '\n'));
  return place;
}

void Scanner::fail(std::string_view cause, std::size_t position) const {
  const std::string_view rest = text_.substr(position);
  if (trimmed(rest).empty()) place(position).fail(fmt::format("at the end: {}", cause));
  place(position).fail(fmt::format("at character {}, {}: {}", position + 1,
                                   excerpt(rest.substr(0, rest.find('\n', 1))), cause));
}

}  // namespace mallownet
