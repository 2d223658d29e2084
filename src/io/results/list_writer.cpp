#include "io/results/list_writer.hpp"

#include <algorithm>
#include <cstring>
#include <ostream>

namespace mallownet {

ListWriter::ListWriter(std::ostream& out, std::span<const std::string> words, std::string_view separator)
    : out_(out), separator_size_(separator.size()), starts_{0} {
  for (const std::string& word : words) starts_.push_back(words_.append(word).append(separator).size());
  words_.append(block, ' ');
}

void ListWriter::write(std::string_view before, std::span<const int> list, std::string_view after) {
  buffer_.resize(std::max(buffer_.size(), used_ + before.size() + words_.size() + after.size()));
  char* end = std::ranges::copy(before, &buffer_[used_]).out;
  const char* const words = words_.data();
  const std::size_t* const starts = starts_.data();
  for (const int word : list) {
    const std::size_t size = starts[word + 1] - starts[word];
    if (size <= block)
      std::memcpy(end, words + starts[word], block);
    else
      std::memcpy(end, words + starts[word], size);
    end += size;
  }
  used_ = std::ranges::copy(after, end - separator_size_).out - buffer_.data();
  if (used_ >= 1 << 16) flush();
}

void ListWriter::flush() {
  out_.write(buffer_.data(), static_cast<std::streamsize>(used_));
  used_ = 0;
}

}  // namespace mallownet
