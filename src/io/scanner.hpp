#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "mallownet/problem_keys.hpp"
#include "support/text.hpp"

namespace mallownet {

/// Walks through evidence, a tree or a list of names. The passage must outlive it.
class Scanner {
 public:
  explicit Scanner(const Passage& passage) : passage_(passage), text_(passage.text) {}

  bool at_end() const { return at_ == text_.size(); }
  /// The next character, or the null character at the end.
  char peek() const { return at_end() ? '\0' : text_[at_]; }
  bool take(char expected) { return !at_end() && text_[at_] == expected && ++at_; }
  void skip(std::string_view characters) {
    at_ = std::min(text_.find_first_not_of(characters, at_), text_.size());
  }

  std::size_t position() const { return at_; }

  bool at_quote() const { return peek() == '"' || peek() == '\''; }
  /// Up to the first of `stops`, trimmed.
  std::string_view bare_word(std::string_view stops) {
    const std::size_t start = at_;
    at_ = std::min(text_.find_first_of(stops, at_), text_.size());
    return trimmed(text_.substr(start, at_ - start));
  }

  /// A bare word, or a name in either kind of quotes. A doubled quote stands for one, and between double
  /// quotes so do \" and \\ for their second character.
  std::string name(std::string_view stops) {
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

  Place place(std::size_t position) const {
    Place place = passage_.place;
    if (passage_.spans_lines)
      place.line += static_cast<int>(std::ranges::count(text_.substr(0, position), '\n'));
    return place;
  }

  /// Names the place, and quotes the text there.
  [[noreturn]] void fail(std::string_view cause, std::size_t position) const {
    const std::string_view rest = text_.substr(position);
    if (trimmed(rest).empty()) place(position).fail(fmt::format("at the end: {}", cause));
    place(position).fail(fmt::format("at character {}, {}: {}", position + 1,
                                     excerpt(rest.substr(0, rest.find('\n', 1))), cause));
  }
  [[noreturn]] void fail(std::string_view cause) const { fail(cause, at_); }

 private:
  const Passage& passage_;
  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace mallownet
