#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <istream>
#include <ostream>

#include "exporters/formats/named_network.hpp"
#include "exporters/formats/tokens.hpp"
#include "exporters/formats/xmlbif_property.hpp"
#include "mallownet/formats.hpp"
#include "network/tables.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

// The Bayesian Interchange Format, version 0.15, in the dialect that bnlearn and pyAgrum both read.
namespace mallownet {
namespace {

using StateIndex = tsl::robin_map<std::string, std::size_t>;

class BifReader {
 public:
  BifReader(std::istream& in, std::string_view source, const Resources& resources)
      : tokens_(in, source, Tokens::Comments::of_c), network_(source), entries_(resources) {}

  Network read() && {
    if (!tokens_.take("network")) tokens_.fail_expecting("BIF's first word \"network\"");
    while (!tokens_.take("{")) tokens_.name("\"{\"");
    while (!tokens_.take("}")) property();
    while (!tokens_.at_end()) {
      const int line = tokens_.line();
      if (tokens_.take("variable")) {
        read_variable(line);
      } else if (tokens_.take("probability")) {
        read_probability(line);
      } else {
        tokens_.fail_expecting("\"variable\" or \"probability\"");
      }
    }
    return std::move(network_).finish();
  }

 private:
  std::string property() {
    tokens_.expect("property");
    return tokens_.rest_of_statement();
  }

  void read_variable(int line) {
    Variable variable{tokens_.name("a variable's name"), 0};
    std::string observed;
    for (tokens_.expect("{"); !tokens_.take("}");) {
      if (tokens_.take("type")) {
        read_states(variable);
        continue;
      }
      const std::string text = property();
      if (observed.empty()) observed = observed_state(text);
      if (variable.meaning.empty()) variable.meaning = meaning_from_property(text);
    }
    auto& index = state_index_[variable.name];
    for (const std::string& state : variable.states)
      if (!index.emplace(state, index.size()).second)
        network_.fail(line,
                      fmt::format("{} has two states named {}", excerpt(variable.name), excerpt(state)));
    network_.add_variable(std::move(variable), observed, line);
  }

  std::string read_state() {
    const std::string state = tokens_.name("a state");
    return tokens_.take("=") ? state + '=' + tokens_.name("the rest of a state") : state;  // As in >=7.5.
  }

  void read_states(Variable& variable) {
    if (!tokens_.take("discrete")) tokens_.fail("only discrete variables can be read");
    tokens_.expect("[");
    const std::string count = tokens_.name("the number of states");
    tokens_.expect("]");
    for (tokens_.expect("{"); !tokens_.is("}");) variable.states.push_back(read_state());
    if (to_integer(count) != std::ssize(variable.states))
      tokens_.fail(fmt::format("{} should have {} states, but has {}", excerpt(variable.name), excerpt(count),
                               variable.states.size()));
    tokens_.expect("}");
    tokens_.take(";");
  }

  // A block gives the whole table, or rows in any order and perhaps a default for the others.
  void read_probability(int line) {
    tokens_.expect("(");
    NamedNetwork::Table table{line, tokens_.name("a variable's name")};
    for (tokens_.take("|"); !tokens_.take(")");) table.parents.push_back(tokens_.name("a parent's name"));
    const auto size = static_cast<std::size_t>(network_.variable(table.child, line).size);
    table.entries = size;
    for (const std::string& parent : table.parents) table.entries *= network_.variable(parent, line).size;
    if (table.entries > 0x1p53)
      throw LimitError(fmt::format("{}: the table of {} has {} entries", tokens_.place().text(),
                                   excerpt(table.child), show_count(table.entries)));
    const auto rows = static_cast<std::size_t>(table.entries) / size;

    const auto indexes = transformed(
        table.parents, [&](const std::string& parent) { return &std::as_const(state_index_).at(parent); });
    std::vector<std::size_t> listed;  // In file order. `rows` stands for the default.
    bool is_whole = false;
    for (tokens_.expect("{"); !tokens_.take("}");) {
      if (tokens_.is("property")) {
        property();
        continue;
      }
      const int row_line = tokens_.line();
      if (is_whole || (tokens_.is("table") && !listed.empty()))
        tokens_.fail("a block with a whole table can have no other entries");
      is_whole = tokens_.take("table");
      if (!is_whole) listed.push_back(tokens_.take("default") ? rows : read_row(table, indexes));
      const std::size_t before = entries_.size();
      tokens_.read_entries(entries_);
      if (const std::size_t expected = is_whole ? rows * size : size; entries_.size() - before != expected)
        network_.fail(row_line, fmt::format("expected {} entries for {}, but found {}", expected,
                                            excerpt(table.child), entries_.size() - before));
    }
    if (!is_whole) require_each_row_once(listed, rows, table);
    table.fill =
        is_whole ? transposed(entries_.finish(), size) : placed(entries_.finish(), std::move(listed), size);
    network_.add_table(std::move(table));
  }

  std::size_t read_row(const NamedNetwork::Table& table, std::span<const StateIndex* const> indexes) {
    std::size_t row = 0;
    tokens_.expect("(");
    for (std::size_t p = 0; p < indexes.size(); ++p) {
      const StateIndex& index = *indexes[p];
      const std::string state = read_state();
      const auto found = index.find(state);
      if (found == index.end())
        tokens_.fail(fmt::format("{} has no state {}", excerpt(table.parents[p]), excerpt(state)));
      row = row * index.size() + found->second;
    }
    tokens_.expect(")");
    return row;
  }

  void require_each_row_once(std::vector<std::size_t> listed, std::size_t rows,
                             const NamedNetwork::Table& table) const {
    std::ranges::sort(listed);
    if (std::ranges::adjacent_find(listed) != listed.end())
      network_.fail(table.line, fmt::format("the table of {} has a row twice", excerpt(table.child)));
    if (listed.size() < rows && (listed.empty() || listed.back() != rows))
      network_.fail(table.line, fmt::format("the table of {} should have {} rows, but has {}",
                                            excerpt(table.child), rows, listed.size()));
  }

  // A whole table lists its own variable slowest, where ours has it fastest.
  static Fill transposed(Fill in_file, std::size_t size) {
    return [in_file = std::move(in_file), size](std::span<double> table) {
      Matrix stated(size, table.size() / size);
      in_file(stated.cells());
      for (std::size_t entry = 0; entry < table.size(); ++entry)
        table[entry] = stated[entry % size][entry / size];
    };
  }

  static Fill placed(Fill in_file, std::vector<std::size_t> listed, std::size_t size) {
    return [in_file = std::move(in_file), listed = std::move(listed), size](std::span<double> table) {
      const std::size_t rows = table.size() / size;
      const int fallback = index_in(listed, rows);
      if (fallback == std::ssize(listed) && std::ranges::is_sorted(listed)) return in_file(table);
      Matrix stated(listed.size(), size);
      in_file(stated.cells());
      for (std::size_t row = 0; row < rows && fallback < std::ssize(listed); ++row)
        std::ranges::copy(stated[fallback], &table[row * size]);
      for (std::size_t r = 0; r < listed.size(); ++r)
        if (listed[r] < rows) std::ranges::copy(stated[r], &table[listed[r] * size]);
    };
  }

  Tokens tokens_;
  NamedNetwork network_;
  TableReader entries_;
  std::unordered_map<std::string, StateIndex> state_index_;  // By variable.
};

}  // namespace

void write_bif(std::ostream& out, const Network& network, const Resources& resources) {
  require_a_table_for_each_variable(network, "BIF");
  require_bare_names(network, "BIF");
  out << "network mallownet {\n}\n";
  std::vector<std::vector<std::string>> states;
  for (const Variable& variable : network.variables) {
    out << fmt::format("variable {} {{\n  type discrete [ {} ] {{ {} }};\n", variable.name, variable.size,
                       joined(states.emplace_back(variable.state_names()), ", "));
    if (!variable.meaning.empty())
      out << fmt::format("  property {}\"{}\";\n", meaning_key, plain_description(variable.meaning));
    out << "}\n";
  }

  TableWriter tables(network, resources, out);
  for (const Factor& factor : network.factors) {
    const auto parents = parents_of(factor);
    out << "probability ( " << network.variables[factor.scope.back()].name;
    for (const int& parent : parents)
      out << (&parent == parents.data() ? " | " : ", ") << network.variables[parent].name;
    out << " ) {\n";
    std::vector<int> at(parents.size());
    const auto open_row = [&](std::string& text) {
      for (std::size_t p = 0; p < at.size(); ++p)
        text.append(p == 0 ? "  (" : ", ") += states[parents[p]][at[p]];
      text += parents.empty() ? "  table " : ") ";
      for (std::size_t p = at.size(); p-- > 0 && ++at[p] == network.variables[parents[p]].size;) at[p] = 0;
    };
    tables.write(factor, {open_row, true, ";\n"});
    out << "}\n";
  }
}

Network read_bif(std::istream& in, std::string_view source, const Resources& resources) {
  if (in.peek() == '<') return read_xmlbif(in, source, resources);  // Weka saves XMLBIF under this extension.
  return BifReader(in, source, resources).read();
}

}  // namespace mallownet
