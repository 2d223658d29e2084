#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

#include "mallownet/error.hpp"
#include "support/text.hpp"

namespace mallownet {

std::int64_t count_lines(std::string_view text);

/// Past this a word is no number, and is refused rather than held.
constexpr std::size_t longest_word = 2000;

/// A stream as words between blanks, read a block at a time.
class Words {
 public:
  Words(std::istream& in, std::string_view source) : in_(in), source_(source) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (text().starts_with(byte_order_mark)) skip(byte_order_mark.size());
    if (block_.find('\0') != std::string::npos)
      fail("this is not plain text; unpack it, or save it as UTF-8");
  }

  /// The unread text of this block, from a word's start to a word's end. Empty at the end of the stream.
  std::string_view text() {
    do {
      while (at_ < end_ && is_blank(block_[at_])) ++at_;
    } while (at_ == end_ && refill());
    return {block_.data() + at_, end_ - at_};
  }

  void skip(std::size_t bytes) { at_ += bytes; }
  void skip_line() {
    do {
      while (at_ < end_ && block_[at_] != '\n' && block_[at_] != '\r') ++at_;
    } while (at_ == end_ && refill());
  }

  /// Skips the lines that start with c, and returns whether there were any.
  bool skip_comments() {
    const bool found = text().starts_with('c');
    while (text().starts_with('c')) skip_line();
    return found;
  }

  /// Whether the character is in the part of the stream that is being read.
  bool is_near(char c) const { return block_.find(c) != std::string::npos; }

  /// Empty at the end of the stream. It lasts until the next call.
  std::string_view next() {
    const std::string_view rest = text();
    const std::string_view word = rest.substr(0, std::ranges::find_if(rest, is_blank) - rest.begin());
    skip(word.size());
    return word;
  }

  /// After any comments, a whole number from `least` to `most`. `what` names it in the message.
  std::int64_t integer(std::string_view what, std::int64_t least, std::int64_t most);

  /// Returns the place of the last word that was read.
  Place place() const {
    std::size_t last = at_;
    if (at_ == block_.size())
      while (last > 0 && is_blank(block_[last - 1])) --last;
    return {source_, static_cast<int>(1 + earlier_lines_ + count_lines({block_.data(), last}))};
  }

  [[noreturn]] void fail(std::string_view cause) const { place().fail(cause); }

 private:
  bool refill();

  std::istream& in_;
  std::string source_;
  std::string block_;
  std::size_t at_ = 0;
  std::size_t end_ = 0;  // What lies beyond is a word that the next block completes.
  std::int64_t earlier_lines_ = 0;
};

}  // namespace mallownet
