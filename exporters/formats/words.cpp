#include "exporters/formats/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <istream>

#include "support/text.hpp"

namespace mallownet {

std::int64_t count_lines(std::string_view text) {
  std::int64_t lines = 0;
  for (; !text.empty(); text.remove_prefix(std::min<std::size_t>(240, text.size()))) {
    std::uint8_t few = 0;  // Counting in bytes lets one instruction take many.
    for (char c : text.substr(0, 240)) few += c == '\n' ? 1 : 0;
    lines += few;
  }
  return lines;
}

Words::Words(std::istream& in, std::string_view source) : in_(in), source_(source) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text().starts_with(byte_order_mark)) skip(byte_order_mark.size());
  if (block_.find('\0') != std::string::npos) fail("this is not plain text; unpack it, or save it as UTF-8");
}

bool Words::refill() {
  constexpr std::size_t block_bytes = 1 << 16;
  if (!in_) return false;
  earlier_lines_ += count_lines({block_.data(), end_});
  const std::size_t carried = block_.size() - end_;
  std::copy_n(block_.data() + end_, carried, block_.data());
  block_.resize(block_bytes);
  in_.read(block_.data() + carried, static_cast<std::streamsize>(block_bytes - carried));
  block_.resize(carried + in_.gcount());
  at_ = 0;
  end_ = block_.size();
  if (in_.bad()) fail("the file cannot be read");
  while (in_ && !is_blank(block_[end_ - 1]))
    if (block_.size() - --end_ > longest_word) fail("a word is too long for this format");
  return true;
}

std::string_view Words::text() {
  do {
    while (at_ < end_ && is_blank(block_[at_])) ++at_;
  } while (at_ == end_ && refill());
  return {block_.data() + at_, end_ - at_};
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

std::string_view Words::next() {
  const std::string_view rest = text();
  const std::string_view word = rest.substr(0, std::ranges::find_if(rest, is_blank) - rest.begin());
  skip(word.size());
  return word;
}

std::int64_t Words::integer(std::string_view what, std::int64_t least, std::int64_t most) {
  skip_comments();
  const std::string_view word = next();
  if (word.empty()) fail(fmt::format("the file ends where {} should be", what));
  const auto value = to_integer(word);
  if (!value || *value < least || *value > most)
    fail(fmt::format("expected {} from {} to {}, but found {}", what, least, most, excerpt(word)));
  return *value;
}

Place Words::place() const {
  std::size_t last = at_;
  if (at_ == block_.size())
    while (last > 0 && is_blank(block_[last - 1])) --last;
  return {source_, static_cast<int>(1 + earlier_lines_ + count_lines({block_.data(), last}))};
}

}  // namespace mallownet
