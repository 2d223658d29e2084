#include "exporters/formats/table_text.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>
#include <utility>

#include "network/tables.hpp"
#include "support/text.hpp"

namespace mallownet {

TableWriter::TableWriter(const Network& network, const Resources& resources, std::ostream& out)
    : network_(network), budget_(resources, table_entries(network)), out_(out), text_(block_bytes, ' ') {
  table_.reserve(std::min(largest_table(network), resources.memory_bytes / sizeof(double)));
}

void TableWriter::write(const Factor& factor, const RowStyle& style) {
  fill_table(network_, factor, table_);
  const int row_size = factor.scope.empty() ? 1 : network_.variables[factor.scope.back()].size;
  char* const start = text_.data();
  const char* const nearly_full = start + text_.size() - 64;
  char* out = start;
  const auto flush = [&] { out_.write(start, std::exchange(out, start) - start); };
  // The loop works on copies, since the compiler must assume that a character it stores may change the style.
  const auto [open, separator, row_ending] = style;
  const std::array<char, 8> zeros{'0', separator, '0', separator, '0', separator, '0', separator};

  std::vector<int> states(factor.scope.size() - !factor.scope.empty());
  for (const double *next = table_.data(), *end = next + table_.size(); next != end;) {
    if (open) {
      opening_.clear();
      open(opening_, states);
      for (std::size_t p = states.size(); p-- > 0 && ++states[p] == network_.variables[factor.scope[p]].size;)
        states[p] = 0;
      for (const char c : opening_)
        if (*out++ = c; out > nearly_full) flush();
    }
    for (const double* row_end = next + row_size; next != row_end;) {
      if (out > nearly_full) flush();
      if (row_end - next >= 4 && are_four_zeros(next)) {
        out = std::ranges::copy(zeros, out).out;
        next += 4;
        continue;
      }
      if (const double entry = *next++; entry == 0 || entry == 1) {
        *out++ = entry == 0 ? '0' : '1';
      } else {
        out = fmt::format_to(out, FMT_COMPILE("{}"), entry);
      }
      *out++ = separator;
    }
    --out;
    for (const char c : row_ending) *out++ = c;
  }
  flush();
  budget_.advance(table_.size());
}

// Most entries of a compiled network are 0, so eight are taken at once where they can be.
std::size_t TableReader::read(std::string_view text, std::size_t entries, const Syntax& syntax) {
  constexpr std::size_t run = 8;
  const char* const zeros = &syntax == &bif_syntax ? "0,0,0,0,0,0,0,0," : "0 0 0 0 0 0 0 0 ";
  const char* at = text.data();
  const char* const end = at + text.size();
  const auto ends_word = [&](const char* next) { return next == end || syntax[*next] != Syntax::letter; };
  while (at != end && size_ < entries) {
    if (at + 2 * run <= end && entries - size_ >= run && std::memcmp(at, zeros, 2 * run) == 0) {
      at += 2 * run;
      size_ += run;
    } else if (syntax[*at] >= Syntax::spacer) {
      ++at;
    } else if ((*at == '0' || *at == '1') && at + 1 != end && ends_word(at + 1)) {
      if (*at == '1') keep(1);
      ++size_;
      at += syntax[at[1]] >= Syntax::spacer ? 2 : 1;
    } else {
      if (ends_word(at)) break;
      double value = 0;
      const auto [stop, error] = std::from_chars(at + (*at == '+' ? 1 : 0), end, value);
      if (error != std::errc() || !ends_word(stop) || !(value >= 0 && value < HUGE_VAL)) break;
      if (value > 0) keep(value);
      ++size_;
      at = stop;
    }
  }
  return at - text.data();
}

void TableReader::read_statement(Words& words) {
  while (!words.take(";")) {
    if (words.text().empty()) words.fail_expecting("a number or \";\"");
    const std::size_t used = read(words.text(), SIZE_MAX, words.syntax);
    if (used == 0) words.fail(fault(words.peek()));
    words.skip(used);
  }
}

std::string TableReader::fault(std::string_view word) {
  double value = 0;
  const bool is_extreme =
      std::from_chars(word.begin(), word.end(), value).ec == std::errc::result_out_of_range;
  return fmt::format("the entry {} {}", excerpt(word),
                     is_extreme  ? "is beyond the range of a double"
                     : value < 0 ? "is negative"
                                 : "is not a finite number");
}

void TableReader::keep(double value) {
  if (runs_.empty() || runs_.back().end != size_) {
    runs_.push_back({size_, size_});
    bytes_ += sizeof(Run);
  }
  ++runs_.back().end;
  values_.push_back(value);
  if ((bytes_ += sizeof(value)) > resources_.memory_bytes)
    resources_.require({.memory_bytes = bytes_}, "holding the network's tables");
}

Fill TableReader::finish() {
  // Copies are exactly as large as they need to be, and the buffers serve the next table.
  const auto stored =
      std::make_shared<const std::pair<std::vector<Run>, std::vector<double>>>(runs_, values_);
  runs_.clear();
  values_.clear();
  size_ = 0;
  return [stored](std::span<double> table) {
    const double* value = stored->second.data();
    for (const Run& run : stored->first)
      for (std::size_t i = run.start; i < run.end; ++i) table[i] = *value++;
  };
}

}  // namespace mallownet
