#include "io/datasets/outline.hpp"

#include <tsl/robin_set.h>

#include <algorithm>
#include <set>
#include <utility>

#include "io/datasets/words.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

constexpr std::size_t max_title_rows = 20;
constexpr std::size_t max_header_rows = 3;
constexpr std::size_t rows_compared = 200;

Records first_of(Records records, std::size_t count) {
  return records.first(std::min(records.size(), count));
}

bool is_wide(const CellRow& record) { return record.used_size() > 1; }

// Whether the cells from `start` on are 0, 1, 2, ... or 1, 2, 3, ...
bool counts_up(const CellRow& record, int start) {
  const std::int64_t first = to_integer(record[start]).value_or(-1);
  if (first != 0 && first != 1) return false;
  for (int c = start, end = record.used_size(); c < end; ++c)
    if (to_integer(record[c]) != first + c - start) return false;
  return true;
}

// Whether `upper` is a row of the same header as `lower`, and not a title.
bool stacks_on(const CellRow& upper, const CellRow& lower) {
  if (upper.size() != lower.size()) return false;
  if (upper.used_size() >= lower.used_size()) return is_wide(upper);
  int gap = 0;
  while (lower[gap].empty() && !upper[gap].empty()) ++gap;
  return gap > 0 && !upper[gap].empty() && (gap > 1 || HeadingMeaning(upper[0]).is_known());
}

class OutlineFinder {
 public:
  OutlineFinder(const Cells& cells, const DatasetOptions& options)
      : records_(cells.records()),
        top_(first_of(records_, max_title_rows)),
        source_(cells.source()),
        options_(options),
        markers_(options.ignore) {
    for (const std::string& column : options.columns) asked_for_.insert(folded(column));
    for (const auto& [role, column] : options.roles) asked_for_.insert(folded(column));
  }

  Outline find() const {
    if (records_.empty()) Place{source_}.fail("the file is empty");
    if (options_.header == false) return {{}, records_};
    const CellRow* header = is_matrix(options_.layout) ? row_over_scores() : row_of_known_headings();
    if (!header && !is_matrix(options_.layout) && (options_.layout != Layout::orders || !asked_for_.empty()))
      header = row_over_scores();
    if (!header && options_.header == true) header = &declared_header();
    if (!header && !is_matrix(options_.layout)) header = row_of_strangers();
    if (!header) return {{}, is_matrix(options_.layout) ? bare_matrix() : records_};
    const Records block = block_around(*header);
    if (below(block.back()).empty()) Place{source_}.fail("the file has a header but no rows");
    return {block, below(block.back())};
  }

 private:
  Records from(const CellRow& record) const { return records_.subspan(&record - records_.data()); }
  Records below(const CellRow& record) const { return from(record).subspan(1); }
  Records just_below(const CellRow& record) const { return first_of(below(record), rows_compared); }
  bool is_word(std::string_view cell) const { return is_text(cell) && !markers_.has(cell); }
  bool lists_items() const { return options_.layout == Layout::orders || options_.layout == Layout::lists; }

  const CellRow& first_wide() const {
    const auto found = std::ranges::find_if(top_, is_wide);
    return found == top_.end() ? top_.front() : *found;
  }

  // Whether one of the record's cells is in those rows too.
  bool recurs(const CellRow& record, Records rows) const {
    tsl::robin_set<std::string_view> cells;
    const auto any_part = [&](const CellRow& row, auto test) {
      return row.count([&](std::string_view cell) {
        if (options_.layout != Layout::lists) return test(cell);
        const auto mark = std::ranges::find_first_of(list_marks, cell);
        bool passes = false;
        while (!cell.empty())
          passes |= test(trimmed(take_until(cell, mark == list_marks.end() ? ';' : *mark)));
        return passes;
      }) > 0;
    };
    any_part(record, [&](std::string_view part) { return !is_missing(part) && cells.insert(part).second; });
    return std::ranges::any_of(rows, [&](const CellRow& row) {
      return any_part(row, [&](std::string_view part) { return cells.contains(part); });
    });
  }

  // Headings such as "rank 2" or "V2". Items may be called that too, but then they come up again.
  int numbered_headings_in(const CellRow& record, Records rows, bool is_apart) const {
    std::set<std::string_view> cells_below;
    for (const CellRow& row : rows)
      for (int c = 0; c < row.size() && !is_apart; ++c)
        if (!cell_number(row[c])) cells_below.insert(row[c]);
    std::set<int> numbers;
    for (int c = 0; c < record.size() && (!rows.empty() || &record == &first_wide()); ++c) {
      const std::string_view cell = record[c];
      if (!rows.empty() && is_worded_score(cell) && is_worded_score(rows[0][c]))
        return 0;  // A voter's ranks.
      if (is_apart ? !cell_number(cell) || is_text(rows[0][c])
                   : named_place(cell) > 0 && !cells_below.contains(cell))
        numbers.insert(heading_number(cell));
    }
    numbers.erase(-1);
    return numbers.contains(1) && numbers.contains(2) ? int_size(numbers) : 0;
  }

  // Items may be called "left" too, but then they come up again. A side's heading may come up as a winner.
  int known_headings_in(const CellRow& record) const {
    const Records rows = just_below(record);
    const bool is_apart = !rows.empty() && !recurs(record, rows);
    const bool is_plainly_header = HeadingMeaning(record[0]).is(Role::voter) ||
                                   folded(record[0]) == "rank1" || is_over_row_numbers(record);
    int known = is_plainly_header ? 2 : 0;
    if (options_.layout != Layout::pairs) known += numbered_headings_in(record, rows, is_apart);
    // A pair of items may be called "left" and "right", but not beside a column of winners.
    const bool may_be_pair = options_.layout == Layout::pairs && record.count([](std::string_view cell) {
      return HeadingMeaning(cell).may_be(Role::winner);
    }) == 0;
    for (int c = 0; c < record.size(); ++c) {
      const std::string_view cell = record[c];
      const HeadingMeaning meaning(cell);
      const bool is_side = may_be_pair && (meaning.may_be(Role::first) || meaning.may_be(Role::second));
      if ((meaning.is_known() && !is_side) || (asked_for_.contains(folded(cell)) && is_word(cell)))
        known += is_apart || (!lists_items() &&
                              std::ranges::none_of(rows, [&](const CellRow& row) { return row[c] == cell; }));
    }
    return known > 1 || (is_apart && is_wide(record) && record.count(cell_number) == 0) ? known : 0;
  }

  // Both pandas and R leave the corner of a table empty, above the row numbers.
  bool is_over_row_numbers(const CellRow& record) const {
    if (!record[0].empty() || below(record).empty() || !has_row_names(record)) return false;
    return counts_up(record, 1) ||
           (to_integer(below(record)[0][0]) && record.count(is_text) + 1 == record.size() &&
            !recurs(record, just_below(record)));
  }

  const CellRow* row_of_known_headings() const {
    const CellRow* best = nullptr;
    int most = 0;
    for (const CellRow& record : top_) {
      const int known = known_headings_in(record);
      if (known > most && (known > 1 || &record == &first_wide())) best = &record, most = known;
      if (known == 0 && (most > 1 || (lists_items() && recurs(record, just_below(record))))) break;
    }
    return best;
  }

  // The different words that the record has above columns of scores.
  int words_over_scores(const CellRow& record) const {
    std::set<std::string_view> words;
    for (int c = 0; c < record.size(); ++c)
      if (is_word(record[c]) && std::ranges::any_of(just_below(record), [&](const CellRow& row) {
            return cell_score(row[c]).has_value();
          }))
        words.insert(record[c]);
    return int_size(words);
  }

  // The first row of scores. A title may hold a number, such as a year, and a row a mistyped cell.
  const CellRow* first_scores() const {
    int width = 0;
    for (const CellRow& record : top_) width = std::max(width, record.used_size());
    bool is_below_header = false;
    for (const CellRow& record : top_) {
      const int scores = record.count(cell_score);
      const bool may_be_title = scores == 1 && record.size() < width;
      if (scores > 0 && (is_below_header || (!may_be_title && scores >= words_over_scores(record))))
        return &record;
      is_below_header |= record.used_size() == width;
    }
    return nullptr;
  }

  const CellRow* row_over_scores() const {
    const CellRow* scores = first_scores();
    if (!scores) return is_matrix(options_.layout) ? &first_wide() : nullptr;
    const CellRow* header = nullptr;
    for (const CellRow* record = records_.data(); record != scores; ++record) {
      const bool spans_table =
          record->used_size() + 1 >= scores->used_size() && (is_wide(*record) || scores->size() == 1);
      const bool continues = record != records_.data() && stacks_on(record[-1], *record);
      if ((spans_table || continues) &&
          words_over_scores(*record) > (header && header->used_size() >= record->used_size() ? 1 : 0) &&
          (is_matrix(options_.layout) || !recurs(*record, just_below(*record))))
        header = record;
    }
    return header || !is_header_of_numerals(*scores) ? header : scores;
  }

  bool has_row_names(const CellRow& header) const {
    return std::ranges::none_of(below(header), [](const CellRow& row) { return row[0].empty(); });
  }

  // Items that are named by numbers: beside a heading for the voters, or alone in quotes as R writes them.
  bool is_header_of_numerals(const CellRow& record) const {
    if (const HeadingMeaning first(record[0]);
        first.may_be(Role::voter) || first.may_be(Role::count) || first.is_aside())
      return true;
    if (record.count([](std::string_view cell) { return HeadingMeaning(cell).is(Role::count); }) > 0)
      return true;
    if (below(record).empty()) return false;
    if (is_over_row_numbers(record)) return true;
    const CellRow& next = below(record).front();
    const auto needs_quotes = [](std::string_view cell) {
      return cell.find(',') != cell.npos && cell_number(cell);
    };
    return is_matrix(options_.layout) && record.has_quotes && !next.has_quotes && !is_text(next[0]) &&
           record.count(is_missing) == 0 && record.count(needs_quotes) == 0;
  }

  // The header, where the user says that there is one. It is the first row of several cells, unless that
  // row's names come up again. Then it is a voter, and the header is the single cell above it, such as
  // "ranking".
  const CellRow& declared_header() const {
    const CellRow& wide = first_wide();
    return lists_items() && &wide != records_.data() && wide.count(is_text) > 0 && recurs(wide, below(wide))
               ? (&wide)[-1]
               : wide;
  }

  // A first row of names that never come up again, in a file where names do. It could be a voter too, unless
  // it is as full as a header over columns that were asked for.
  const CellRow* row_of_strangers() const {
    const CellRow& first = records_[0];
    if (options_.layout == Layout::lists && records_.size() == 2 && first.count(may_be_list) == 0 &&
        !recurs(first, below(first)))
      return &first;
    if (records_.size() < 3 || first.count(is_text) == 0 || recurs(first, below(first))) return nullptr;
    if (!recurs(records_[1], below(records_[1])) && !recurs(records_[2], below(records_[2]))) return nullptr;
    const CellRow& header = declared_header();
    const bool is_full = header.count(is_text) == header.size() && !recurs(header, below(header));
    if (is_full && (!options_.layout || options_.layout == Layout::lists || !asked_for_.empty()))
      return &header;
    if (!options_.layout) return nullptr;
    ReadingError doubt(Place{source_, first.line}.error(
        "nothing in this row comes up again, so it may be a title or a header", Setting::header));
    doubt.likely.emplace(options_).header = is_full || !is_wide(first);
    throw doubt;
  }

  Records bare_matrix() const {
    const CellRow* scores = first_scores();
    const CellRow& first = scores ? *scores : records_.front();
    if (first.used_size() > 2 && counts_up(first, is_text(first[0]) ? 1 : 0))
      options_.warn(Place{source_, first.line}.error(
          "this row is read as a voter, though it could be a header", Setting::header));
    return from(first);
  }

  // A survey's second header row says again what the first says, or has gaps where each voter has a cell.
  bool continues_header(const CellRow& upper, const CellRow& record) const {
    for (const CellRow& row : first_of(from(record), 2))
      if (is_import_id(row[0])) return true;
    if (below(record).empty() || record.count(cell_number) > 0 || recurs(record, just_below(record)))
      return false;
    if (record[0].empty()) return HeadingMeaning(upper[0]).is_known() && has_row_names(record);
    return folded(record[0]) == folded(upper[0]);
  }

  Records block_around(const CellRow& header) const {
    const CellRow* first = &header;
    const CellRow* last = &header;
    const auto has_room = [&] { return std::cmp_less(last - first + 1, max_header_rows); };
    while (has_room() && !below(*last).empty() && continues_header(*last, last[1])) ++last;
    while (has_room() && first != records_.data() && stacks_on(first[-1], *first)) --first;
    return {first, last + 1};
  }

  Records records_;
  Records top_;
  const std::string& source_;
  const DatasetOptions& options_;
  Markers markers_;
  std::set<std::string> asked_for_;
};

}  // namespace

Outline find_outline(const Cells& cells, const DatasetOptions& options) {
  return OutlineFinder(cells, options).find();
}

}  // namespace mallownet
