#include "mallownet/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>

#include "io/datasets/csv.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// Collects output, since a stream is slow to take a few bytes at a time.
class Buffer {
 public:
  explicit Buffer(std::ostream& out) : out_(out) {}

  void put(std::string_view text) { bytes_.append(text); }

  void put(double number) { fmt::format_to(fmt::appender(bytes_), "{}", number); }
  void flush(std::size_t from_size = 0) {
    if (bytes_.size() < from_size) return;
    out_.write(bytes_.data(), std::ssize(bytes_));
    bytes_.clear();
  }
  void flush_if_full() { flush(1 << 16); }

 private:
  std::ostream& out_;
  fmt::memory_buffer bytes_;
};

struct JsonWriter : Buffer {
  using Buffer::Buffer;

  void operator()(const Value& value) { std::visit(*this, value.held); }
  void operator()(std::monostate) { put("null"); }
  void operator()(bool truth) { put(truth ? "true" : "false"); }
  void operator()(std::uint64_t whole) { put(fmt::format_int(whole).c_str()); }
  void operator()(double number) { std::isfinite(number) ? put(number) : put("null"); }
  // JSON must be UTF-8, and a path need not be.
  void operator()(const std::string& text) {
    std::string literal = string_literal(text);
    if (!composed(text))
      std::ranges::replace_if(
          literal, [](unsigned char c) { return c >= 0x80; }, '?');
    put(literal);
  }
  void operator()(const std::ranges::range auto& list) {
    each("[]", list.size(), [&](std::size_t i) { (*this)(list[i]); });
  }
  void operator()(const Record& record) {
    each("{}", record.size(), [&](std::size_t i) {
      (*this)(record[i].first);
      put(":");
      (*this)(record[i].second);
    });
  }
  void operator()(const Table& table) {
    each("[]", table.rows, [&](std::size_t row) { (*this)(table.record(row)); });
  }

  void each(std::string_view brackets, std::size_t count, const auto& write) {
    put(brackets.substr(0, 1));
    for (std::size_t i = 0; i < count; ++i) {
      if (i > 0) put(",");
      write(i);
    }
    put(brackets.substr(1));
    flush_if_full();
  }
};

// Lists and records have no place in a cell of text.
std::optional<double> number_in(const Value& value) {
  if (const auto* whole = std::get_if<std::uint64_t>(&value.held)) return *whole;
  const auto* number = std::get_if<double>(&value.held);
  return number && !std::isnan(*number) ? std::optional(*number) : std::nullopt;
}

std::string shown(const Column& column, std::size_t row) {
  const Value value = column.cell(row);
  if (const auto* text = std::get_if<std::string>(&value.held)) return *text;
  const std::optional<double> number = number_in(value);
  if (column.continues && number.value_or(0) == 0) return "";
  return number ? column.style(*number) : "-";
}

// The columns that people see under a heading of their own.
std::vector<Column> headed(const Table& table) {
  std::vector<Column> columns = table.columns;
  std::erase_if(columns, [](const Column& column) { return column.heading.empty() || column.continues; });
  return columns;
}

std::string alignment_of(const Table& table) {
  std::string letters;
  for (const Column& column : headed(table)) letters += column.style ? 'r' : 'l';
  return letters;
}

// A control character would break the row, so it becomes a space.
std::string escaped(std::string_view text, std::string (*escape)(char)) {
  std::string result;
  for (const char letter : text) result += is_control(letter) ? " " : escape(letter);
  return result;
}

std::string with_backslash(char letter, std::string_view special) {
  return std::string(contains(special, letter), '\\') + letter;
}

std::string in_markdown(char letter) { return with_backslash(letter, "\\`*_[]<>|&~$"); }

std::string in_latex(char letter) {
  constexpr std::string_view spelled = "\\~^<>|";
  constexpr std::array words{"backslash", "asciitilde", "asciicircum", "less", "greater", "bar"};
  if (contains(spelled, letter)) return fmt::format("\\text{}{{}}", words[spelled.find(letter)]);
  // The line break before these two would take them for its argument.
  if (letter == '[' || letter == '*') return {'{', letter, '}'};
  return with_backslash(letter, "#$%&_{}");
}

// In a column of numbers, 4.9e+13 becomes a product with a power of ten.
std::string latex_cell(const std::string& cell, const Column& column) {
  const std::size_t e = cell.find('e');
  if (!column.style || e == cell.npos || !to_number(cell)) return escaped(cell, in_latex);
  return fmt::format("${} \\times 10^{{{}}}$", cell.substr(0, e), std::stoi(cell.substr(e + 1)));
}

}  // namespace

NumberStyle::NumberStyle(const char* pattern)
    : function([pattern](double number) { return fmt::format(fmt::runtime(pattern), number); }) {}

Record& operator+=(Record& record, Record more) {
  std::ranges::move(more, std::back_inserter(record));
  return record;
}

Table& Table::join(const Table& more) {
  append(columns, more.columns);
  return *this;
}

Table Table::only(std::initializer_list<std::string_view> names) const {
  Table table{rows};
  for (const std::string_view name : names)
    for (const Column& column : columns)
      if (column.key == name || column.heading == name) table.columns.push_back(column);
  return table;
}

Record Table::record(std::size_t row) const {
  Record record;
  for (const Column& column : columns) {
    if (column.key.empty()) continue;
    Value& value = record.emplace_back(column.key, column.cell(row)).second;
    if (column.labels.empty()) continue;
    Record named;
    for (Value& one : std::get<List>(value.held))
      named.emplace_back(column.labels[named.size()], std::move(one));
    value = std::move(named);
  }
  return record;
}

void write_json(std::ostream& out, const Value& value) {
  JsonWriter writer(out);
  writer(value);
  writer.put("\n");
  writer.flush();
}

void write_csv(std::ostream& out, const Table& table) {
  Buffer buffer(out);
  const auto put_line = [&](const auto& value_of) {
    for (bool is_first = true; const Column& column : table.columns) {
      if (column.key.empty()) continue;
      if (!std::exchange(is_first, false)) buffer.put(",");
      const Value value = value_of(column);
      if (const auto* text = std::get_if<std::string>(&value.held)) buffer.put(csv_cell(*text));
      if (const std::optional<double> number = number_in(value)) buffer.put(*number);
    }
    buffer.put("\n");
    buffer.flush_if_full();
  };
  put_line([](const Column& column) { return column.key; });
  for (std::size_t row = 0; row < table.rows; ++row)
    put_line([row](const Column& column) { return column.cell(row); });
  buffer.flush();
}

Grid to_grid(const Table& table) {
  Grid grid(table.rows + 1);
  for (std::string group; const Column& column : table.columns) {
    if (column.heading.empty()) continue;
    const bool starts_group = std::exchange(group, column.group) != column.group && !group.empty();
    if (!column.continues) grid[0].push_back((starts_group ? group + ": " : "") + column.heading);
    for (std::size_t row = 0; row < table.rows; ++row) {
      const std::string text = shown(column, row);
      if (!column.continues) grid[row + 1].push_back(text);
      if (column.continues && !text.empty()) grid[row + 1].back() += column.heading + text;
    }
  }
  return grid;
}

std::string to_text(const Grid& grid, std::string_view alignment) {
  std::vector<int> widths;
  for (const auto& row : grid) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], display_width(row[c]));
  }
  std::string text;
  for (const auto& row : grid) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      const std::size_t padding = widths[c] - display_width(row[c]);
      const std::size_t before = alignment[std::min(c, alignment.size() - 1)] == 'r' ? padding : 0;
      text.append(before, ' ').append(row[c]).append(padding - before + 2, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string to_text(const Table& table) { return to_text(to_grid(table), alignment_of(table)); }

void write_markdown(std::ostream& out, const Table& table) {
  Grid grid = to_grid(table);
  auto& rule = *grid.emplace(grid.begin() + 1);
  for (const char side : alignment_of(table)) rule.emplace_back(side == 'r' ? "---:" : "---");
  for (const auto& row : grid) {
    for (const std::string& cell : row) out << "| " << escaped(cell, in_markdown) << ' ';
    out << "|\n";
  }
}

void write_latex(std::ostream& out, const Table& table) {
  const std::vector<Column> columns = headed(table);
  Grid grid = to_grid(table);
  std::vector<std::string> groups;
  for (std::size_t c = 0, first = 0; c < columns.size(); ++c) {
    grid[0][c] = columns[c].heading;
    if (c + 1 < columns.size() && columns[c + 1].group == columns[c].group) continue;
    groups.push_back(fmt::format("\\multicolumn{{{}}}{{c}}{{{}}}", c + 1 - std::exchange(first, c + 1),
                                 escaped(columns[c].group, in_latex)));
  }
  out << "\\begin{tabular}{" << alignment_of(table) << "}\n\\hline\n";
  if (groups.size() > 1) out << joined(groups, " & ") << " \\\\\n";
  for (auto& row : grid) {
    std::ranges::transform(row, columns, row.begin(), latex_cell);
    out << joined(row, " & ") << (&row == grid.data() ? " \\\\\n\\hline\n" : " \\\\\n");
  }
  out << "\\hline\n\\end{tabular}\n";
}

}  // namespace mallownet
