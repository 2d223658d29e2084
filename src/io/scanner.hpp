#pragma once

#include <string>
#include <string_view>

#include "mallownet/problem_keys.hpp"

namespace mallownet {

/// Walks through evidence, a tree or a list of names. The passage must outlive it.
class Scanner {
 public:
  explicit Scanner(const Passage& passage) : passage_(passage), text_(passage.text) {}

  bool at_end() const { return at_ == text_.size(); }
  /// The next character, or the null character at the end.
  char peek() const { return at_end() ? '\0' : text_[at_]; }
  bool take(char expected) { return !at_end() && text_[at_] == expected && ++at_; }
  void skip(std::string_view characters);
  std::size_t position() const { return at_; }

  bool at_quote() const { return peek() == '"' || peek() == '\''; }
  /// Up to the first of `stops`, trimmed.
  std::string_view bare_word(std::string_view stops);
  /// A bare word, or a name in either kind of quotes. A doubled quote stands for one, and between double
  /// quotes so do \" and \\ for their second character.
  std::string name(std::string_view stops);

  Place place(std::size_t position) const;
  /// Names the place, and quotes the text there.
  [[noreturn]] void fail(std::string_view cause, std::size_t position) const;
  [[noreturn]] void fail(std::string_view cause) const { fail(cause, at_); }

 private:
  const Passage& passage_;
  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace mallownet
