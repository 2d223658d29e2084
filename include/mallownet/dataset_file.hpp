#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "mallownet/dataset.hpp"
#include "mallownet/model.hpp"

// Data sets as PrefLib files, CSV files and data frames.
namespace mallownet {

/// What a CSV file's cells hold.
enum class Layout {
  pairs,       ///< A row is one comparison.
  ranks,       ///< A column is an item, and a cell its rank. 1 is best.
  orders,      ///< A row lists items, best first.
  ratings,     ///< A column is an item, and a cell its rating. Higher is better.
  long_form,   ///< A row is a voter, an item, and its rank or rating.
  matches,     ///< A row is two sides, and the winner or both scores.
  best_worst,  ///< A row is the items shown, and the best and worst of them.
  lists,       ///< One cell holds a whole order.
};

/// What a single column can be for.
enum class Role {
  voter,
  count,
  winner,
  loser,
  item,
  rank,
  rating,
  first,
  second,
  first_score,
  second_score,
  best,
  worst
};

inline constexpr std::array<std::string_view, 13> role_names{
    "voter", "count",  "winner",      "loser",        "item", "rank", "rating",
    "first", "second", "first_score", "second_score", "best", "worst"};

constexpr std::string_view name_of(Role role) { return role_names[static_cast<int>(role)]; }

/// In place of a role's column: no column plays it, whatever the headings say.
inline constexpr std::string_view no_column = "none";

/// What becomes of a row that lists an item twice.
enum class Repeats { refuse, first };

/// Nothing is guessed: a file that needs one of these is refused without it.
struct DatasetOptions {
  std::optional<Unlisted> unlisted{};
  std::optional<Layout> layout{};
  std::optional<bool> header{};  ///< Whether a CSV file's first row is a header.
  /// Told of a reading that the user may not expect, such as two items with one name.
  std::function<void(const InputError&)> warn = [](const InputError&) {};

  /// The columns of items or places. Each is a heading, a number from 1, or a range such as "4-6".
  std::vector<std::string> columns{};
  /// Each role's column is a heading, a number from 1, or `no_column`. Only the voter may have several.
  std::multimap<Role, std::string> roles{};
  std::vector<std::string> ignore{};  ///< More cell values that mean no item.
  Repeats repeats = Repeats::refuse;
  bool worst_first = false;  ///< Turns every row's order round.
  /// Takes each comparison as a report, which may be wrong, and refuses longer statements. A model with noise
  /// implies it.
  bool reports = false;

  /// Either keeps one row, so that faults in the others do not matter. `row` counts from 1.
  std::optional<std::string> voter{};
  std::optional<int> row{};

  std::optional<std::string> charset{};  ///< The file's character set, by iconv's name, if it is not UTF-8.
};

struct ColumnSample {
  std::string heading;
  std::string value;
};

/// A table whose columns are in doubt. It shows them, so that the user can say what they hold.
struct ReadingError : InputError {
  explicit ReadingError(const InputError& error) : InputError(error) {}
  std::vector<ColumnSample> columns{};
};

/// Whether the name ends as those of PrefLib and CSV files do.
bool has_dataset_extension(const std::filesystem::path& path);

/// PrefLib is known by its header or its extension, and the rest is CSV. The path "-" is standard input.
Dataset read_dataset(const std::filesystem::path& path, const DatasetOptions& options = {});

/// The same over a model's items, in its reference order. An item that the file lacks is unlisted.
Dataset read_dataset_for(const Model& model, const std::filesystem::path& path,
                         const DatasetOptions& options = {});

/// A table in memory. It has no title to skip, a blank row is a voter who said nothing, and only an empty
/// cell is a gap. In messages the headings are line 1, and the first row is line 2.
struct DataFrame {
  /// A list holds places, best first, and each place holds the names that are tied there.
  using List = std::vector<std::vector<std::string>>;

  struct Column {
    std::string heading;
    std::vector<std::variant<std::string, List>> values;  ///< Each is a name, a number or a list.
    std::vector<int> codes;  ///< For each row, an index into `values`, or -1 for a gap.
  };

  std::vector<Column> columns;
  int index_columns = 0;  ///< The first so many label the rows. They may play a role, but hold no items.
};

/// The data set is over a model's items, unless that is null. The headings count unless options.header is
/// false.
Dataset read_frame(const DataFrame& frame, const Model* model = nullptr, const DatasetOptions& options = {});

/// The same for draws: each row of `rankings` lists all the items of `names`, best first.
Dataset read_rankings(std::span<const Item> rankings, const ItemNames& names, const Model* model = nullptr,
                      const DatasetOptions& options = {});

/// A PrefLib .soc file. Equal rankings share a line. Its header gives the name in `path`, if that ends in
/// .soc.
void write_preflib(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& names,
                   const std::filesystem::path& path = {});

/// CSV in the layout `orders` or `ranks`, a row a ranking.
void write_csv(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& names,
               Layout layout = Layout::orders);

/// {"rankings": [[NAME, ...], ...]}
void write_json(std::ostream& out, std::span<const Ranking> rankings, const ItemNames& names);

}  // namespace mallownet
