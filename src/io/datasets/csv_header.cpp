#include "io/datasets/csv_sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/datasets/csv_words.hpp"
#include "mallownet/error.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

using Record = CsvTable::Record;
using Records = std::span<const Record>;

constexpr std::size_t max_title_rows = 20;

template <class Test>
int count_cells(const Record& record, Test test) {
  int count = 0;
  for (int c = 0; c < record.size(); ++c) count += test(record[c]) ? 1 : 0;
  return count;
}

bool is_wide(const Record& record) { return record.used_size() > 1; }

bool is_pairs_header(const Record& record) {
  return count_cells(record, names_winner) > 0 && count_cells(record, names_loser) > 0;
}

// A label or a mistyped cell must not make a row of numbers a header.
bool is_mostly_numbers(const Record& record) {
  const int numbers = count_cells(record, cell_number);
  const int texts = count_cells(record, is_text);
  return numbers >= texts || (numbers > 0 && is_text(record[0]) && numbers >= texts - 1);
}

// Whether the cells from `start` on are 0, 1, 2, ... or 1, 2, 3, ...
bool counts_up(const Record& record, int start) {
  const std::int64_t first = to_integer(record[start]).value_or(-1);
  if (first != 0 && first != 1) return false;
  for (int c = start; c < record.used_size(); ++c)
    if (to_integer(record[c]) != first + c - start) return false;
  return true;
}

class OutlineFinder {
 public:
  OutlineFinder(Records records, const std::string& source, const DatasetOptions& options)
      : records_(records), source_(source), options_(options) {}

  Outline find() const {
    if (records_.empty()) Place{source_}.fail("the file is empty");
    const Layout layout = options_.layout ? *options_.layout : evident_layout();
    if (options_.header == false) return {layout, nullptr, records_};
    const bool is_matrix = layout == Layout::ranks || layout == Layout::ratings;
    const Record* header = is_matrix                 ? matrix_header()
                           : layout == Layout::pairs ? near_top(is_pairs_header)
                                                     : orders_header();
    if (!header && options_.header == true) header = near_top(is_wide);
    if (header && below(*header).empty()) Place{source_}.fail("the file has a header but no rows");
    if (header) return {layout, header, below(*header)};
    return {layout, nullptr, is_matrix ? bare_matrix() : bare_names()};
  }

 private:
  Records from(const Record& record) const { return records_.subspan(&record - records_.data()); }
  Records below(const Record& record) const { return from(record).subspan(1); }

  template <class Test>
  const Record* near_top(Test test) const {
    const Records top = records_.first(std::min(records_.size(), max_title_rows));
    const auto found = std::ranges::find_if(top, test);
    return found == top.end() ? nullptr : &*found;
  }

  bool recurs_below(const Record& record) const {
    std::set<std::string_view> cells;
    for (int c = 0; c < record.size(); ++c)
      if (!is_missing(record[c])) cells.insert(record[c]);
    return std::ranges::any_of(below(record), [&](const Record& row) {
      return count_cells(row, [&](std::string_view cell) { return cells.contains(cell); }) > 0;
    });
  }

  // Only names can tell: a numeric matrix could be ranks, ratings or orders.
  Layout evident_layout() const {
    if (near_top(is_pairs_header)) return Layout::pairs;
    const Record* header = near_top([&](const Record& record) { return names_places(record); });
    if (header && std::ranges::none_of(below(*header), is_mostly_numbers)) return Layout::orders;
    Place{source_}.fail("the file does not say what its cells hold", Setting::layout);
  }

  // Items may be called x1, x2, ... too, but then they come up again.
  bool names_places(const Record& record) const {
    std::set<int> places{0};
    for (int c = 0; c < record.size(); ++c) places.insert(named_place(record[c]));
    if (places.size() < 3 || *places.rbegin() + 1 != std::ssize(places)) return false;
    if (names_row(record[0]) || folded(record[0]) == "rank1") return true;
    return !below(record).empty() && !recurs_below(record);
  }

  const Record* orders_header() const {
    return near_top([&](const Record& record) {
      return names_voter(record[0]) || names_places(record) ||
             (count_cells(record, names_voter) > 0 && !recurs_below(record));
    });
  }

  // Items that are named by numbers: under a heading for the voters, or alone in quotes as R writes them.
  bool is_marked_as_header(const Record& record) const {
    if (names_voter(record[0]) || may_name_voter(record[0])) return true;
    if (below(record).empty()) return false;
    const Record& next = below(record).front();
    if (record[0].empty() && counts_up(record, 1) &&
        std::ranges::none_of(below(record), [](const Record& row) { return row[0].empty(); }))
      return true;
    return record.has_quotes && !next.has_quotes && !is_text(next[0]) &&
           count_cells(record, is_missing) == 0 && count_cells(record, [](std::string_view cell) {
                                                     return cell.find(',') != cell.npos && cell_number(cell);
                                                   }) == 0;
  }

  const Record* matrix_header() const {
    const Record* numbers = near_top(is_mostly_numbers);
    if (!numbers) return near_top(is_wide);
    const Record* above = nullptr;
    for (const Record* record = records_.data(); record != numbers; ++record)
      if (count_cells(*record, is_text) >= std::min(2, numbers->size()) &&
          record->used_size() + 1 >= numbers->used_size())
        above = record;
    if (!above) return is_marked_as_header(*numbers) ? numbers : nullptr;
    if (above != records_.data() && above->used_size() > 2 && above[-1].used_size() == above->used_size())
      Place{source_, above->line}.fail("both this row and the one above could be the header; keep one");
    return above;
  }

  Records bare_matrix() const {
    const Record* numbers = near_top(is_mostly_numbers);
    const Record& first = numbers ? *numbers : records_.front();
    if (first.used_size() > 2 && counts_up(first, is_text(first[0]) ? 1 : 0))
      options_.warn(InputError(
          fmt::format("{}:{}: this row is read as a voter, though it could be a header", source_, first.line),
          Setting::header));
    return from(first);
  }

  Records bare_names() const {
    if (records_.size() > 2 && count_cells(records_[0], is_text) > 0 && !recurs_below(records_[0]) &&
        (recurs_below(records_[1]) || recurs_below(records_[2])))
      Place{source_, records_[0].line}.fail(
          "nothing in this row comes up again, so it may be a title or a header", Setting::header);
    return records_;
  }

  Records records_;
  const std::string& source_;
  const DatasetOptions& options_;
};

}  // namespace

Outline find_outline(const CsvTable& table, const std::string& source, const DatasetOptions& options) {
  return OutlineFinder(table.records(), source, options).find();
}

}  // namespace mallownet
