#include "io/datasets/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <memory>
#include <new>
#include <utility>

#include "io/datasets/words.hpp"
#include "mallownet/error.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// What the first lines hold outside quotes.
class Marks {
 public:
  explicit Marks(std::string_view text) {
    bool in_quotes = false;
    while (lines_ < 100 && !text.empty()) {
      const std::string_view line = trimmed(take_line(text));
      if (line.empty()) continue;
      std::bitset<256> seen;
      for (const unsigned char c : line)
        if (!(in_quotes ^= c == '"'))
          seen[c] = true;
        else
          quoted_[c] = true;
      for (const unsigned char mark : std::string_view("\t;,|> ")) lines_with_[mark] += seen[mark];
      if (lines_++ == 0) in_first_line_ = seen;
      spaced_numbers_ += seen[' '] && line.find_first_not_of("0123456789.-NA ") == line.npos;
    }
  }

  // The mark that most lines have. In a tie, commas are taken for decimal marks.
  char separator() const {
    const char common = most_common("\t;,");
    if (spaced_numbers_ > lines_with(common)) return ' ';
    if (lines_with(common) > 0) return common;
    for (const char mark : {'|', ' '})
      if (in_first_line_[mark] && 2 * lines_with(mark) > lines_) return mark;
    return ',';
  }

  // The null character if each line is one list.
  char separator_beside_lists() const {
    const char common = most_common("\t,;");
    const auto is_left = [&](char mark) { return quoted_[mark] || (mark != common && lines_with(mark) > 0); };
    return common == '\t' || std::ranges::any_of(list_marks, is_left) ? common : '\0';
  }

 private:
  int lines_with(unsigned char mark) const { return lines_with_[mark]; }
  char most_common(std::string_view marks) const {
    return *std::ranges::max_element(marks, {}, [&](char mark) { return lines_with(mark); });
  }

  int lines_ = 0;
  int spaced_numbers_ = 0;
  std::array<int, 256> lines_with_{};
  std::bitset<256> in_first_line_, quoted_;
};

struct Splitter {
  Cells cells;
  bool skips_empty;  // A run of spaces is one separator.
  int line = 0;      // Where the open record starts.
  bool has_quotes = false;

  static void on_cell(void* cell, std::size_t size, void* state) {
    auto& self = *static_cast<Splitter*>(state);
    if (size > 0 || !self.skips_empty) self.cells.add({static_cast<const char*>(cell), size});
  }
  static void on_record(int, void* state) {
    auto& self = *static_cast<Splitter*>(state);
    self.cells.end_record(std::exchange(self.line, 0), std::exchange(self.has_quotes, false));
  }
};

}  // namespace

std::string csv_cell(std::string_view text) {
  std::string guarded(looks_like_formula(text), '\'');
  guarded += text;
  if (guarded.find_first_of(",;\t\r\n\"") == std::string::npos) return guarded;
  std::string quoted(csv_write(nullptr, 0, guarded.data(), guarded.size()), '\0');
  csv_write(quoted.data(), quoted.size(), guarded.data(), guarded.size());
  return quoted;
}

Cells read_csv(std::string_view text, const std::string& source, bool has_lists) {
  const char separator = has_lists ? Marks(text).separator_beside_lists() : Marks(text).separator();
  csv_parser state{};
  csv_init(&state, CSV_STRICT | CSV_STRICT_FINI);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser(&state, csv_free);
  csv_set_delim(&state, separator);
  csv_set_blk_size(&state, 1 << 16);
  Splitter splitter{Cells(source), separator == ' '};

  // libcsv counts no lines, so it is fed one at a time.
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (splitter.line == 0 && !trimmed(line).empty()) splitter.line = number;
    splitter.has_quotes |= line.find('"') != line.npos;
    if (csv_parse(&state, line.data(), line.size(), Splitter::on_cell, Splitter::on_record, &splitter) ==
        line.size())
      continue;
    if (csv_error(&state) != CSV_EPARSE) throw std::bad_alloc();
    Place{source, splitter.line}.fail(R"(a stray quote; write a cell that holds one as "12"" pizza")");
  }
  if (csv_fini(&state, Splitter::on_cell, Splitter::on_record, &splitter) != 0)
    Place{source, splitter.line}.fail("a quote is never closed");
  splitter.cells.finish();
  return std::move(splitter.cells);
}

}  // namespace mallownet
