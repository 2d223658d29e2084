#include "exporters/formats/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <istream>
#include <utility>

#include "support/text.hpp"

namespace mallownet {

// Text in quotes is refused past this, and a statement is cut.
constexpr std::size_t longest_text = 1 << 20;

std::int64_t count_lines(std::string_view text) {
  std::int64_t lines = 0;
  for (; !text.empty(); text.remove_prefix(std::min<std::size_t>(240, text.size()))) {
    std::uint8_t few = 0;  // Counting in bytes lets one instruction take many.
    for (char c : text.substr(0, 240)) few += c == '\n' ? 1 : 0;
    lines += few;
  }
  return lines;
}

Words::Words(std::istream& in, std::string_view source, const Syntax& characters)
    : syntax(characters), in_(in), source_(source) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  refill();
  if (block_.starts_with(byte_order_mark)) skip(byte_order_mark.size());
  if (is_near('\0')) fail("this is not plain text; unpack it, or save it as UTF-8");
}

bool Words::refill() {
  if (!in_) return false;
  line_ += count_lines({block_.data() + counted_, end_ - counted_});
  const std::size_t carried = block_.size() - end_;
  std::copy_n(block_.data() + end_, carried, block_.data());
  block_.resize(block_bytes);
  in_.read(block_.data() + carried, static_cast<std::streamsize>(block_bytes - carried));
  block_.resize(carried + in_.gcount());
  at_ = counted_ = 0;
  end_ = block_.size();
  if (in_.bad()) fail("the file cannot be read");
  while (in_ && syntax[block_[end_ - 1]] < Syntax::spacer)
    if (--end_ == 0) fail("a word is too long for this format");
  return true;
}

// The line end that closes a file starts no further line.
int Words::line() {
  const std::size_t from = std::exchange(counted_, at_ > 0 && at_ == block_.size() ? at_ - 1 : at_);
  return static_cast<int>(line_ += count_lines({block_.data() + from, counted_ - from}));
}

void Words::skip_line() {
  do {
    while (at_ < end_ && block_[at_] != '\n' && block_[at_] != '\r') ++at_;
  } while (at_ == end_ && refill());
}

bool Words::skip_comments() {
  const bool found = text().starts_with('c');
  while (text().starts_with('c')) skip_line();
  return found;
}

char Words::character_of(std::string_view enclosure) {
  while (at_ == end_)
    if (!refill()) fail(fmt::format("{} is never closed", enclosure));
  return block_[at_++];
}

bool Words::skip_comment() {
  if (block_.compare(at_, 2, "/*") != 0) return skip_line(), true;
  skip(2);
  for (char before = 0, c = 0; before != '*' || c != '/';)
    before = std::exchange(c, character_of("a comment"));
  return true;
}

std::string_view Words::rest_of_string() {
  string_.clear();
  for (char c = 0; (c = character_of("a quote")) != '"' || string_.ends_with('\\'); string_ += c) {
    if (c == '"') string_.pop_back();
    if (string_.size() > longest_text) fail("a quoted text is too long for this format");
  }
  return string_;
}

std::vector<std::string> Words::names(std::string_view what) {
  std::vector<std::string> found;
  for (; !take(")"); take(",")) found.emplace_back(name(what));
  return found;
}

std::string Words::rest_of_statement() {
  std::string statement;
  while (!take(";")) {
    if (text().empty()) fail_expecting("\";\"");
    const std::string_view token = take("\"") ? rest_of_string() : next();
    if (statement.size() < longest_text) statement.append(statement.empty() ? "" : " ") += token;
  }
  return statement;
}

void Words::fail_expecting(std::string_view what) {
  fail(text().empty() ? fmt::format("the file ends where {} should be", what)
                      : fmt::format("expected {}, but found {}", what, excerpt(peek())));
}

}  // namespace mallownet
