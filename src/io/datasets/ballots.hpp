#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/datasets/cells.hpp"
#include "mallownet/dataset_file.hpp"
#include "support/sequences.hpp"

// A data set is read in stages. The text is split into Cells. A Sheet finds the header, and drops titles and
// totals. Roles says what each column is for. The layout's function then makes a Ballot for each voter, and
// to_dataset checks the ballots and matches them to a model. A PrefLib file is parsed straight into ballots.
//
// In these files a "place" is a position in an order, such as the second choice. A "gap" is a missing value,
// and a "marker" is a cell such as "undervote", which is filled in but names no item.

namespace mallownet {

/// Why a ballot cannot be used. It stops only the work that needs that ballot.
struct Fault {
  int line;
  std::string cause;
  Setting remedy = Setting::none;
};

/// A voter's evidence as its file states it. It may repeat an item, or have a cycle.
struct Ballot {
  std::vector<Chain> chains{};
  double count = 1;
  std::string voter{};
  int line = 0;
  std::vector<int> later_lines{};  ///< These are the lines of the chains after the first.
  std::unique_ptr<Fault> fault{};

  int line_of(std::size_t chain) const { return chain > 0 ? later_lines[chain - 1] : line; }

  void relabel(std::span<const Item> new_item) {
    for (Chain& chain : chains)
      for (Group& group : chain)
        for (Item& item : group) item = new_item[item];
  }

  /// Only the first fault is kept.
  void reject(Fault found) {
    if (!fault) fault = std::make_unique<Fault>(std::move(found));
  }
};

/// Whether the names are 1 to m, in any order.
inline bool are_numerals(std::span<const std::string> names) {
  return std::ranges::all_of(
      names, [&](const std::string& name) { return ItemNames(int_size(names)).find(name).has_value(); });
}

/// A data set as its file states it: not yet matched to a model, and with unlisted items left out.
struct Ballots {
  std::string source;
  std::vector<std::string> names{};
  bool numbered = false;  ///< The file gives its items an order, for a model with `items = N` to follow.
  /// Whether rows say nothing of the items that they leave out. Otherwise each is one chain.
  bool comparisons = false;
  std::vector<Ballot> rows{};
  FileReading reading{};

  /// The order of the names numbers the items, unless the names are those numbers in another order.
  void name_in_order(std::vector<std::string> in_order) {
    names = std::move(in_order);
    numbered = !are_numerals(names) || names == ItemNames(int_size(names)).all();
  }
};

bool has_preflib_header(std::string_view text);
Ballots parse_preflib(std::string_view text, const std::string& source, const DatasetOptions& options);

/// Cells, then a role for each column, then the layout's rows.
Ballots read_cells(const Cells& cells, const DatasetOptions& options);

/// The data set is over a model's items, or the file's own if `model` is null. Throws InputError, which
/// lists the ballots that are needed and at fault.
Dataset to_dataset(Ballots ballots, const Model* model, DatasetOptions options);

}  // namespace mallownet
