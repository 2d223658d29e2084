#include "io/datasets/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <boost/algorithm/string/replace.hpp>
#include <memory>
#include <new>
#include <utility>

#include "io/datasets/words.hpp"
#include "mallownet/error.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// The separator is the mark that most of the first lines hold outside quotes. It is the null character if
// each line is one list.
char separator_of(std::string_view text, const DatasetOptions& options) {
  constexpr int lines_compared = 100;
  int lines = 0, spaced_numbers = 0;
  std::array<int, 256> lines_with{};
  std::bitset<256> in_first_line, quoted;
  const std::string column = options.columns.empty() ? "1" : folded(options.columns[0]);
  bool may_be_one_column = column == "1";
  for (bool in_quotes = false; lines < lines_compared && !text.empty();) {
    const std::string_view line = trimmed(take_line(text));
    if (line.empty()) continue;
    std::bitset<256> seen;
    for (const unsigned char c : line) ((in_quotes ^= c == '"') ? quoted : seen)[c] = true;
    for (const char mark : std::string_view("\t;,|> ")) lines_with[mark] += seen[mark];
    if (lines++ == 0) in_first_line = seen;
    spaced_numbers += seen[' '] && line.find_first_not_of("0123456789.-NA ") == line.npos;
    may_be_one_column |= folded(line) == column;
  }
  // In a tie, semicolons are taken to separate the items of lists, or else commas to be decimal marks.
  const bool has_lists = options.layout == Layout::lists;
  const char common = std::ranges::max(std::string_view(has_lists ? "\t,;" : "\t;,"), {},
                                       [&](char mark) { return lines_with[mark]; });
  if (has_lists) {
    const auto is_left = [&](char mark) { return quoted[mark] || (mark != common && lines_with[mark] > 0); };
    return common == '\t' || !may_be_one_column || std::ranges::any_of(list_marks, is_left) ? common : '\0';
  }
  if (spaced_numbers > lines_with[common]) return ' ';
  if (lines_with[common] > 0) return common;
  for (const char mark : {'|', ' '})
    if (in_first_line[mark] && 2 * lines_with[mark] > lines) return mark;
  return ',';
}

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
  return '"' + boost::replace_all_copy(guarded, "\"", "\"\"") + '"';
}

Cells read_csv(std::string_view text, const std::string& source, const DatasetOptions& options) {
  const char separator = separator_of(text, options);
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
    Place{source, splitter.line}.fail(
        R"(a stray quote; put the whole cell in quotes and double the quote inside, as in "12"" pizza")");
  }
  if (csv_fini(&state, Splitter::on_cell, Splitter::on_record, &splitter) != 0)
    Place{source, splitter.line}.fail("a quote is never closed");
  splitter.cells.finish();
  return std::move(splitter.cells);
}

}  // namespace mallownet
