#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// The one form that results take on their way out, and its renderers. results.hpp puts each result into this
// form, and no renderer knows any result.
namespace mallownet {

struct Value;
using List = std::vector<Value>;
/// Values by key, in order.
using Record = std::vector<std::pair<std::string, Value>>;

/// How a number is written for people: by a function, or by a pattern such as "{:.2f}". The pattern "{}"
/// gives all the digits.
struct NumberStyle : std::function<std::string(double)> {
  using function::function;
  NumberStyle() = default;
  NumberStyle(const char* pattern);
};

struct Column {
  std::string key;      ///< Its name in CSV, JSON and data frames. It is left out of those if this is empty.
  std::string heading;  ///< Its name in text, Markdown and LaTeX. It is left out of those if this is empty.
  std::function<Value(std::size_t row)> cell;
  NumberStyle style{};  ///< A column without one holds text, and is aligned left.
  /// For people, its value is appended to the cell on its left, with the heading between them, as in
  /// "0.5 ± 0.1". A 0 is left out.
  bool continues = false;
  std::string group{};                ///< A heading that neighbours share.
  std::vector<std::string> labels{};  ///< If each cell is a list, JSON has its values by these names.
};

/// Cells are computed as they are rendered, so a table takes no memory, and its result must outlive it.
struct Table {
  std::size_t rows = 0;
  std::vector<Column> columns{};

  /// Appends the columns of a table of the same rows.
  Table& join(const Table& more);
  /// The columns with these keys or headings, in this order.
  Table only(std::initializer_list<std::string_view> names) const;
  Record record(std::size_t row = 0) const;
};

/// A cell, or a whole result. A missing number is NaN, and anything else that is missing is std::monostate.
struct Value {
  std::variant<std::monostate, bool, std::uint64_t, double, std::string, std::span<const double>, List,
               Record, Table>
      held{};

  Value() = default;
  Value(bool truth) : held(truth) {}
  Value(std::integral auto whole) : held(static_cast<std::uint64_t>(whole)) {}
  Value(double number) : held(number + 0.0) {}  // -0 + 0 is 0.
  Value(const char* text) : held(std::string(text)) {}
  Value(std::string_view text) : held(std::string(text)) {}
  Value(std::string text) : held(std::move(text)) {}
  /// A member of one of the library's enumerations goes by its name.
  template <class Enumeration, class = std::enable_if_t<std::is_enum_v<Enumeration>>>
  Value(Enumeration member) : Value(name_of(member)) {}
  /// It refers to the numbers, where a vector is copied.
  Value(std::span<const double> numbers) : held(numbers) {}
  Value(List list) : held(std::move(list)) {}
  Value(Record record) : held(std::move(record)) {}
  Value(Table table) : held(std::move(table)) {}
  template <class Element>
  Value(const std::vector<Element>& list) : held(List(list.begin(), list.end())) {}
  template <class Element>
  Value(const std::optional<Element>& value) : Value(value ? Value(*value) : Value()) {}
};

/// Appends more values.
Record& operator+=(Record& record, Record more);
inline Record operator+(Record record, Record more) { return std::move(record += std::move(more)); }

/// Builds a table with a row for each element of a list.
template <class Row>
class TableOf : public Table {
 public:
  explicit TableOf(std::span<const Row> list) : Table{list.size()}, list_(list.data(), [](const Row*) {}) {}
  explicit TableOf(std::vector<Row>&& list) : Table{list.size()} {
    const auto kept = std::make_shared<std::vector<Row>>(std::move(list));
    list_ = {kept, kept->data()};
  }

  /// `get` is a member of Row, or a function of a Row or of its index.
  template <class Get>
  Column& add(std::string key, std::string heading, Get get, NumberStyle style = {}) {
    const auto cell = [list = list_, get](std::size_t row) -> Value {
      if constexpr (std::is_invocable_v<Get, const Row&>) {
        return std::invoke(get, list.get()[row]);
      } else {
        return get(row);
      }
    };
    return columns.emplace_back(Column{std::move(key), std::move(heading), cell, std::move(style)});
  }

  /// A column that is for programs only.
  Column& add(std::string key, auto get) { return add(std::move(key), "", get); }

 private:
  std::shared_ptr<const Row> list_;
};

/// One line. A table is a list of objects, and a number that is not finite is null.
void write_json(std::ostream& out, const Value& value);
/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
void write_csv(std::ostream& out, const Table& table);
void write_markdown(std::ostream& out, const Table& table);
void write_latex(std::ostream& out, const Table& table);
/// For a terminal.
std::string to_text(const Table& table);

/// Rows of text, as people see them.
using Grid = std::vector<std::vector<std::string>>;
/// The headings, and then each row.
Grid to_grid(const Table& table);
/// Sets columns two spaces apart. `alignment` has an l or an r for each column, and its last letter repeats.
std::string to_text(const Grid& grid, std::string_view alignment);

}  // namespace mallownet
