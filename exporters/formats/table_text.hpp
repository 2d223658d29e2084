#pragma once

#include <functional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "exporters/formats/words.hpp"
#include "mallownet/network.hpp"
#include "mallownet/resources.hpp"
#include "network/tables.hpp"

// A table's entries as text, which every format spells alike.
namespace mallownet {

/// Writes tables row by row, with each entry in the fewest digits that read back as the same double.
class TableWriter {
 public:
  TableWriter(const Network& network, const Resources& resources, std::ostream& out);
  /// What stands around a row's entries.
  struct RowStyle {
    /// Appends what comes before the row in which the parents have these states.
    std::function<void(std::string& text, std::span<const int> states)> open{};
    char separator = ' ';
    std::string_view end = "\n";
  };

  void write(const Factor& factor) { write(factor, {}); }
  void write(const Factor& factor, const RowStyle& style);

 private:
  const Network& network_;
  Budget budget_;
  std::ostream& out_;
  std::vector<double> table_;
  std::string opening_;
  std::string text_;
};

/// Reads one table after another. Only entries that are not 0 are kept, and memory is taken as they come, so
/// no header can claim it.
class TableReader {
 public:
  explicit TableReader(const Resources& resources) : resources_(resources) {}

  /// Reads whole words until the table has `entries`, or one is no entry. Returns the bytes used.
  std::size_t read(std::string_view text, std::size_t entries, const Syntax& syntax = plain_syntax);
  /// Reads entries up to the next semicolon, which it takes too.
  void read_statement(Words& words);
  /// Why `read` stopped at this word.
  static std::string fault(std::string_view word);
  std::size_t size() const { return size_; }
  /// Ends the table, and returns it as a factor's `fill`.
  Fill finish();

 private:
  struct Run {
    std::size_t start;
    std::size_t end;
  };

  void keep(double value);

  std::vector<Run> runs_;
  std::vector<double> values_;
  std::size_t size_ = 0;
  const Resources& resources_;
  double bytes_ = 0;
};

}  // namespace mallownet
