#pragma once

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

struct Dataset {
  std::string source = "data";  ///< The file's name, for messages.
  ItemNames names{};
  std::vector<Row> rows{};
  bool has_numbering = false;  ///< The items have numbers too, in this order, as PrefLib's do.

  /// Adds a row of statements, such as "a > {b, c} > *".
  void add(std::string_view evidence, double count = 1, std::string voter = {});
  /// Adds a row that lists items, best first.
  void add_list(const std::vector<std::string>& listed, Unlisted others, double count = 1,
                std::string voter = {});

  /// The sum of the counts. Throws InputError, which names the row, if one is not above 0 or has other items.
  double voters() const;
  /// The same rows over a model's items. They match by name, or by number if the model's items are numbered
  /// and these have a numbering. Throws InputError if an item of either has no match.
  Dataset over(const ItemNames& model) const;
  /// For each item, the model's that matches it. With `may_lack_items`, the model may have more.
  std::vector<Item> matches_in(const ItemNames& model, bool may_lack_items = false) const;
};

}  // namespace mallownet
