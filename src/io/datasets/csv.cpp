#include "io/datasets/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>
#include <new>

#include "io/problems/evidence.hpp"
#include "mallownet/error.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// Leading apostrophes count as part of it, so that guarding can always be undone.
bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != text.npos && std::string_view("=+-@").find(text[first]) != text.npos;
}

// The one that most of the first lines have outside quotes. In a tie, commas are taken for decimal marks.
char delimiter_of(std::string_view text) {
  constexpr std::string_view candidates = "\t;,";
  int lines_with[candidates.size()] = {};
  for (int lines = 0; lines < 100 && !text.empty(); ++lines) {
    const std::string_view line = trimmed(take_line(text));
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      bool in_quotes = false;
      lines_with[i] +=
          std::ranges::any_of(line, [&](char c) { return !(in_quotes ^= c == '"') && c == candidates[i]; });
    }
  }
  return candidates[std::ranges::max_element(lines_with) - lines_with];
}

}  // namespace

std::string csv_cell(std::string_view text) {
  std::string guarded(looks_like_formula(text), '\'');
  guarded += text;
  if (guarded.find_first_of(",;\t\r\n\"") == std::string::npos) return guarded;
  std::string quoted(csv_write(nullptr, 0, guarded.data(), guarded.size()), '\0');
  csv_write(quoted.data(), quoted.size(), guarded.data(), guarded.size());
  return quoted;
}

CsvTable::CsvTable(std::string_view text, std::string_view source) {
  csv_parser state{};
  csv_init(&state, CSV_STRICT | CSV_STRICT_FINI);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser(&state, csv_free);
  csv_set_delim(&state, delimiter_of(text));
  csv_set_blk_size(&state, 1 << 16);
  const auto on_cell = [](void* cell, std::size_t size, void* table) {
    static_cast<CsvTable*>(table)->add_cell({static_cast<const char*>(cell), size});
  };
  const auto on_record = [](int, void* table) { static_cast<CsvTable*>(table)->end_record(); };

  // libcsv counts no lines, so it is fed one at a time.
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (open_.line == 0 && !trimmed(line).empty()) open_.line = number;
    open_.has_quotes |= line.find('"') != line.npos;
    const bool is_parsed =
        csv_parse(&state, line.data(), line.size(), on_cell, on_record, this) == line.size();
    if (!is_parsed && csv_error(&state) != CSV_EPARSE) throw std::bad_alloc();
    if (!is_parsed)
      Place{std::string(source), open_.line}.fail(
          R"(a stray quote; write a cell that holds one as "12"" pizza")");
    require_mention_count(static_cast<double>(bounds_.size()), source);
  }
  if (csv_fini(&state, on_cell, on_record, this) != 0)
    Place{std::string(source), open_.line}.fail("a quote is never closed");

  for (std::size_t r = 0; r < records_.size(); ++r) {
    records_[r].text_ = text_.data();
    records_[r].bounds_ =
        std::span(bounds_).subspan(first_cells_[r], first_cells_[r + 1] - first_cells_[r] + 1);
  }
}

// A line break inside a cell, as in a wrapped heading, becomes a space.
void CsvTable::add_cell(std::string_view cell) {
  cell = trimmed(cell);
  if (cell.starts_with('\'') && looks_like_formula(cell)) cell.remove_prefix(1);
  for (std::size_t i = 0; i < cell.size(); ++i)
    if (!is_control(cell[i]))
      text_ += cell[i];
    else if (i > 0 && !is_control(cell[i - 1]))
      text_ += ' ';
  bounds_.push_back(static_cast<unsigned>(text_.size()));
}

void CsvTable::end_record() {
  if (bounds_[first_cells_.back()] == text_.size()) {
    bounds_.resize(first_cells_.back() + 1);
  } else {
    records_.push_back(open_);
    first_cells_.push_back(bounds_.size() - 1);
  }
  open_ = {};
}

}  // namespace mallownet
