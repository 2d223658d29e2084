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

std::int64_t Words::integer(std::string_view what, std::int64_t least, std::int64_t most) {
  skip_comments();
  const std::string_view word = next();
  if (word.empty()) fail(fmt::format("the file ends where {} should be", what));
  const auto value = to_integer(word);
  if (!value || *value < least || *value > most)
    fail(fmt::format("expected {} from {} to {}, but found {}", what, least, most, excerpt(word)));
  return *value;
}

}  // namespace mallownet
