#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "mallownet/names.hpp"
#include "mallownet/partial_order.hpp"

namespace mallownet {

/// What it means that a row leaves an item out.
enum class Unlisted { last, unknown };

/// What one voter said, or `count` voters who said the same.
struct Row {
  PartialOrder order;
  double count = 1;     ///< Its weight: above 0, and not necessarily whole.
  std::string voter{};  ///< Empty where the file names no voters.
  int line = 0;
};

/// A column of a table, and what it was read as.
struct ColumnUse {
  std::string heading;  ///< Empty if it has none.
  std::string use;      ///< A role's name, "items" or "places". Empty if it was not read.
};

/// How a file was read.
struct FileReading {
  std::string layout{};  ///< A layout's name, or "preflib". Empty for a data set that was built in memory.
  int header_rows = 0;
  std::vector<ColumnUse> columns{};
  std::vector<std::string> categories{};  ///< Of a PrefLib file, best first.
  bool worst_first = false;
  double voters = 0;  ///< In the whole file, even if one was picked.

  // What was left out.
  std::int64_t ties = 0;     ///< Matches that neither side won.
  std::int64_t markers = 0;  ///< Cells such as "undervote".
  std::int64_t repeats = 0;  ///< Later mentions of an item in its row.
  std::int64_t rows = 0;  ///< Totals, a repeated header, rows without an answer, and those with the count 0.
};

struct Dataset {
  std::string source = "data";  ///< The file's name, for messages.
  ItemNames names{};
  std::vector<Row> rows{};
  bool has_numbering = false;  ///< The items have numbers too, in this order, as PrefLib's do.
  FileReading reading{};
  /// Each row ranks all the items, as full rankings and Unlisted::last do. It is then in doubt where a
  /// further item of a model would go.
  bool ranks_all_items = false;

  /// Adds a row of statements, such as "a > {b, c} > *".
  void add(std::string_view evidence, double count = 1, std::string voter = {});
  /// Adds a row of reports, such as "a > b, b > a".
  void add_reports(std::string_view reports, double count = 1, std::string voter = {});
  /// Adds a row that lists items, best first.
  void add_list(const std::vector<std::string>& listed, Unlisted others, double count = 1,
                std::string voter = {});

  /// The sum of the counts. Throws InputError, which names the row, if one is not above 0 or has other items.
  double voters() const;
  /// A copy over a model's items. They match by name, or by number if the model's items are numbered and
  /// these have a numbering. No row compares an item that only the model has. Throws InputError if the
  /// model lacks an item, or if it has more and `ranks_all_items` is set.
  Dataset over(const ItemNames& model) const;
  /// The same voters, who each said `more` too. Throws InputError, which names a row that contradicts it.
  Dataset with_evidence(const PartialOrder& more) const;
  /// For each item, the model's that matches it. With `may_lack_items`, the model may have more.
  std::vector<Item> matches_in(const ItemNames& model, bool may_lack_items = false) const;
};

/// Checks the rows, and gives them over a model's items, as Dataset::over does. If they are in the model's
/// order already, it refers to `data` and copies nothing.
std::shared_ptr<const Dataset> matched(const Dataset& data, const ItemNames& model);

/// A row's voter, or where the data name none, its number from 1.
std::string voter_of(const Dataset& data, std::size_t row);

}  // namespace mallownet
