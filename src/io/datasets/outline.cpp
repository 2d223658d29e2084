// Finds the header of a table. In a table of ranks or ratings, it is the row of words above the first scores.
// In any other table, data are recognised because they recur: an item or a voter is named in many rows, and a
// heading in only one. Whatever is above the header is a title.

#include "io/datasets/outline.hpp"

#include <algorithm>
#include <set>

#include "io/datasets/layouts.hpp"
#include "io/datasets/words.hpp"

namespace mallownet {
namespace {

constexpr std::size_t max_title_rows = 20, rows_compared = 200;
constexpr int max_header_rows = 3;

using CellSet = std::set<std::string_view>;

Records first_of(Records records, std::size_t count) {
  return records.first(std::min(records.size(), count));
}

bool is_wide(const CellRow& record) { return record.used_size() > 1; }

bool is_known(std::string_view heading) { return meaning_of(heading) != Meaning::none; }

// Whether the cells from `start` on are 0, 1, 2, ... or 1, 2, 3, ...
bool counts_up(const CellRow& record, int start) {
  const int first = record[start] != "0";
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
  return gap > 0 && !upper[gap].empty() && (gap > 1 || is_known(upper[0]));
}

struct OutlineFinder {
  Records records;
  const std::string& source;
  const DatasetOptions& options;
  Records top = first_of(records, max_title_rows);
  int width = std::ranges::max(transformed(top, &CellRow::used_size));
  const CellRow& first_wide = *std::ranges::max_element(top, {}, is_wide);
  Markers markers{options.ignore};
  bool lists_items = has_rows_of(RowKind::order, options);

  Records below(const CellRow& record) const { return records.subspan(&record + 1 - records.data()); }
  Records just_below(const CellRow& record) const { return first_of(below(record), rows_compared); }

  // The cells of these rows, or the items of their lists, but for the rows that equal `skipped`.
  CellSet values_in(Records rows, const CellRow& skipped = {}) const {
    CellSet values;
    for (const CellRow& row : rows)
      for (int c = 0, end = row == skipped ? 0 : row.size(); c < end; ++c) {
        std::string_view cell = row[c];
        const char* marks = options.layout != Layout::lists                ? "|"
                            : may_be_list(cell) || options.columns.empty() ? "|;>,"
                                                                           : "| ";
        for (std::size_t mark = 0; mark != cell.npos && !is_missing(cell);
             cell = trimmed(cell.substr(mark + 1)))
          values.insert(trimmed(cell.substr(0, mark = cell.find_first_of(marks))));
      }
    return values;
  }

  bool shares_value(const CellRow& record, const CellSet& values) const {
    return std::ranges::any_of(values_in({&record, 1}),
                               [&](std::string_view value) { return values.contains(value); });
  }
  bool recurs(const CellRow& record) const { return shares_value(record, values_in(just_below(record))); }

  [[noreturn]] void refuse_as_unclear(const CellRow& record) const {
    Place{source, record.line}.fail(
        "nothing in this row comes up again, so it may be a header, or a title that should be deleted",
        Setting::header);
  }

  bool has_row_names(const CellRow& header) const {
    return std::ranges::none_of(below(header), [](const CellRow& row) { return row[0].empty(); });
  }

  // Both pandas and R leave the corner of a table empty, above the row numbers.
  bool is_over_row_numbers(const CellRow& record) const {
    return record[0].empty() && !below(record).empty() && has_row_names(record) &&
           (counts_up(record, 1) || (to_integer(below(record)[0][0]) &&
                                     record.count(is_text) + 1 == record.size() && !recurs(record)));
  }

  // The number of different words that the record has above columns of scores.
  int words_over_scores(const CellRow& record) const {
    CellSet words;
    for (int c = 0; c < record.size(); ++c)
      if (is_text(record[c]) && !markers.has(record[c]) &&
          std::ranges::any_of(just_below(record),
                              [&](const CellRow& row) { return cell_score(row[c]).has_value(); }))
        words.insert(record[c]);
    return int_size(words);
  }

  bool is_asked_for(std::string_view cell) const {
    const auto names_it = [&](std::string_view column) {
      return column != no_column && folded(column) == folded(cell);
    };
    return is_text(cell) && !cell_rank(cell) &&
           (std::ranges::any_of(options.columns, names_it) ||
            std::ranges::any_of(options.roles, [&](const auto& role) { return names_it(role.second); }));
  }

  // Counts the signs that the record is a header. A heading that the user named, or that can be little else,
  // counts twice.
  int signs_of_header(const CellRow& record) const {
    // A header comes again where files were joined, but never in the very next row.
    const Records rows = just_below(record);
    const CellSet data = values_in(rows, rows.empty() || rows[0] == record ? CellRow() : record);
    const bool is_apart = !rows.empty() && !shares_value(record, data);
    // A voter may be called "id", but then that is in no other column, as an item would be.
    const bool heads_voters =
        surely_heads(record[0], Role::voter) && std::ranges::none_of(rows, [&](const CellRow& row) {
          return row[0] != record[0] && row.has(record[0]);
        });
    int signs = 2 * (heads_voters || is_over_row_numbers(record));
    std::set<int> numbers;  // Headings such as V1 and V2 count only as a series.
    for (int c = 0; c < record.size(); ++c) {
      const std::string_view cell = record[c];
      signs += 2 * is_asked_for(cell);
      if (data.contains(cell)) continue;
      signs += is_known(cell) + (meaning_of(cell) == Meaning::sure && is_wide(record) && !lists_items);
      numbers.insert(is_apart && !to_number(cell) ? heading_number(cell) : named_place(cell));
    }
    if (numbers.contains(1) && numbers.contains(2)) signs += int_size(numbers);
    if (is_apart && (options.layout != Layout::orders || !options.columns.empty()))
      signs += words_over_scores(record);
    // One sign is enough only in a first row of which nothing comes up again.
    return signs > 1 || (is_apart && &record == &first_wide && record.count(cell_number) == 0) ? signs : 0;
  }

  // The search ends at the first row of data. Two rows of a header may share a word, so the next does not
  // count.
  const CellRow* row_of_headings() const {
    const CellRow* best = nullptr;
    std::pair most{0, width};  // Of two rows with as many signs, the narrower is a title.
    for (const CellRow& record : top) {
      const std::pair signs{signs_of_header(record), record.used_size()};
      const bool is_below_header = best && most.second == width;
      if ((is_below_header || (signs.first == 0 && (lists_items || signs.second == width))) &&
          (below(record).size() < 2 || shares_value(record, values_in(just_below((&record)[1])))))
        break;
      if (signs > most) best = &record, most = signs;
    }
    return best;
  }

  // A first row that never comes up again, in a file where rows do, could be a title, a header or a voter.
  // Only one that holds no list, right above the lists, is a header. Without a layout, it just heads the
  // refusal.
  const CellRow* row_of_strangers() const {
    constexpr std::size_t rows_tried = 5;
    const CellRow& first = records[0];
    if (records.size() < 2 || first.count(is_text) == 0 || shares_value(first, values_in(below(first))))
      return nullptr;
    const bool have_repeats = std::ranges::any_of(first_of(below(first), rows_tried),
                                                  [&](const CellRow& row) { return recurs(row); });
    if (options.layout == Layout::lists
            ? first.count(may_be_list) == 0 && (!have_repeats || recurs(records[1]))
            : !options.layout && options.roles.empty())
      return &declared_header();
    if (have_repeats) refuse_as_unclear(first);
    return nullptr;
  }

  // It is the first row of several cells, unless that row's names come up again. Then that is a voter, and
  // the header is the single cell above it, such as "ranking".
  const CellRow& declared_header() const {
    const bool is_voter =
        lists_items && &first_wide != records.data() && first_wide.count(is_text) > 0 && recurs(first_wide);
    return (&first_wide)[-is_voter];
  }

  // Numbers name the items where they stand beside a known heading, or alone are in quotes as R writes them.
  bool is_header_of_numerals(const CellRow& record) const {
    const auto is_sure = [](std::string_view cell) { return meaning_of(cell) == Meaning::sure; };
    // A gap is no heading, and a decimal comma needs its quotes anyway.
    const auto rules_out = [](std::string_view cell) {
      return is_missing(cell) || (cell_number(cell) && !to_number(cell));
    };
    const Records rows = below(record);
    return is_known(record[0]) || record.count(is_sure) > 0 || is_over_row_numbers(record) ||
           (record.has_quotes && !rows.empty() && !rows[0].has_quotes && !is_text(rows[0][0]) &&
            record.count(rules_out) == 0);
  }

  // The header is the last row of words above the first scores. A title may hold a number, such as a year,
  // and a row of scores may hold a mistyped cell.
  Outline outline_of_scores() const {
    const CellRow* header = nullptr;
    for (const CellRow& record : top) {
      const int words = words_over_scores(record), header_width = header ? header->used_size() : 0;
      const int scores = record.count(cell_score);
      const bool is_data = header_width == width ? record.count(cell_rank) > 0
                                                 : scores >= words && scores > (record.size() < width);
      if (!is_data) {
        if (words > (header_width >= record.used_size()) && (is_wide(record) || width == 1)) header = &record;
        continue;
      }
      if (header && header_width + 1 >= record.used_size()) return around(*header);
      if (is_header_of_numerals(record)) return around(record);
      if (options.header) break;
      // Cells such as "rank_1" and "2nd" can be scores or headings.
      if (record.count(cell_number) == 0 && !shares_value(record, values_in(just_below(record), record)))
        refuse_as_unclear(record);
      if (record.used_size() > 2 && counts_up(record, is_text(record[0])))
        options.warn(Place{source, record.line}.error(
            "this row is read as a voter, though it could be a header", Setting::header));
      return {{}, {&record, records.data() + records.size()}};
    }
    return around(header ? *header : first_wide);
  }

  // A survey's second header row says again what the first says, or has gaps where each voter has a cell.
  bool continues_header(const CellRow& upper) const {
    const Records rows = below(upper);
    for (const CellRow& row : first_of(rows, 2))
      if (is_import_id(row[0])) return true;
    if (rows.size() < 2 || rows[0].count(cell_number) > 0 || recurs(rows[0])) return false;
    return rows[0][0].empty() ? is_known(upper[0]) && has_row_names(rows[0])
                              : folded(rows[0][0]) == folded(upper[0]);
  }

  Outline around(const CellRow& header) const {
    const CellRow *first = &header, *last = &header;
    while (last + 1 - first < max_header_rows && continues_header(*last)) ++last;
    while (last + 1 - first < max_header_rows && first != records.data() && stacks_on(first[-1], *first))
      --first;
    return {{first, last + 1}, below(*last)};
  }
};

}  // namespace

Outline find_outline(const Cells& cells, const DatasetOptions& options) {
  const Records records = cells.records;
  if (records.empty()) Place{cells.source}.fail("the file is empty");
  if (cells.is_frame) return {records.first(options.header != false), records.subspan(1)};
  if (options.header == false) return {{}, records};
  const OutlineFinder finder{records, cells.source, options};
  if (has_rows_of(RowKind::scores, options)) return finder.outline_of_scores();
  const CellRow* header = finder.row_of_headings();
  if (!header) header = options.header ? &finder.declared_header() : finder.row_of_strangers();
  return header ? finder.around(*header) : Outline{{}, records};
}

}  // namespace mallownet
