#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mallownet {

/// Writes many lists of the same few words. A short word is copied as one fixed-size block, which is several
/// times faster than appending it.
class ListWriter {
 public:
  /// Each word must be spelled as the format needs it.
  ListWriter(std::ostream& out, std::span<const std::string> words, std::string_view separator);

  /// `before`, the words that `list` picks with separators between them, and `after`. The list is not empty,
  /// and picks no word twice.
  void write(std::string_view before, std::span<const int> list, std::string_view after);
  /// Call it after the last list.
  void flush();

 private:
  static constexpr std::size_t block = 16;

  std::ostream& out_;
  std::size_t separator_size_;
  std::string words_;  // Each with its separator, end to end.
  std::vector<std::size_t> starts_;
  std::string buffer_;
  std::size_t used_ = 0;
};

}  // namespace mallownet
