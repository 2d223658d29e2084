#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <span>
#include <string_view>

#include "mallownet/dataset.hpp"
#include "mallownet/model.hpp"

// Data sets as PrefLib and CSV files.
namespace mallownet {

/// What a CSV file's cells hold.
enum class Layout {
  pairs,    ///< A row is one comparison.
  ranks,    ///< A column is an item, and a cell its rank. 1 is best.
  orders,   ///< A row lists items, best first.
  ratings,  ///< A column is an item, and a cell its rating. Higher is better.
};

/// Nothing is guessed: a file that needs one of these is refused without it.
struct DatasetOptions {
  std::optional<Unlisted> unlisted{};
  std::optional<Layout> layout{};
  std::optional<bool> header{};  ///< Whether a CSV file's first row is a header.
  /// Told of a reading that the user may not expect, such as two items with one name.
  std::function<void(const InputError&)> warn = [](const InputError&) {};
};

/// Whether the name ends as those of PrefLib and CSV files do.
bool has_dataset_extension(const std::filesystem::path& path);

/// The extension picks the format: .soc, .soi, .toc, .toi and .cat are PrefLib, and the rest is CSV.
Dataset read_dataset(const std::filesystem::path& path, const DatasetOptions& options = {});

/// The same over a model's items, in its reference order. A file need not mention all of a numbered model's.
Dataset read_dataset_for(const Model& model, const std::filesystem::path& path,
                         const DatasetOptions& options = {});

/// A PrefLib .soc file. Equal rankings share a line.
void write_preflib(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& names);

/// CSV in the layout `orders` or `ranks`, a row a ranking.
void write_csv(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& names,
               Layout layout = Layout::orders);

/// {"rankings": [[NAME, ...], ...]}
void write_json(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& names);

}  // namespace mallownet
