#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mallownet/dataset_file.hpp"

namespace mallownet {

/// A row as its file states it.
struct Ballot {
  std::vector<Chain> chains;
  std::int64_t count = 1;
  std::string voter{};
  int line = 0;

  void relabel(std::span<const Item> new_item);
};

/// A data set as its file states it: not yet matched to a model, and with unlisted items left out.
struct Ballots {
  std::string source;
  std::vector<std::string> names{};
  bool numbered = false;     ///< The file gives its items an order, for a model with `items = N` to follow.
  bool comparisons = false;  ///< Rows are pairs. Otherwise each is one chain.
  std::vector<Ballot> rows{};
  double mentions = 0;
  std::int64_t voters = 0;

  /// Throws LimitError as soon as the file is too large.
  void add(Ballot ballot);
};

Ballots parse_preflib(std::string_view text, std::string_view source, const DatasetOptions& options);
Ballots parse_csv_ballots(std::string_view text, std::string_view source, const DatasetOptions& options);

/// Over a model's items, or over the file's own if `model` is null.
Dataset to_dataset(Ballots ballots, const ItemNames* model, const DatasetOptions& options);

/// Whether the names are 1 to m, in any order.
inline bool are_numerals(std::span<const std::string> names) {
  return std::ranges::all_of(names, [&](const std::string& name) {
    return ItemNames(static_cast<int>(names.size())).find(name).has_value();
  });
}

}  // namespace mallownet
