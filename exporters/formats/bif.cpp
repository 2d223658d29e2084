#include <fmt/format.h>

#include <algorithm>
#include <istream>
#include <ostream>
#include <set>

#include "exporters/formats/named_network.hpp"
#include "exporters/formats/table_text.hpp"
#include "exporters/formats/xmlbif_property.hpp"
#include "mallownet/formats.hpp"
#include "network/tables.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

// The Bayesian Interchange Format, version 0.15, in the dialect that bnlearn and pyAgrum both read.
namespace mallownet {
namespace {

// The states of one parent, as the rows of a table name them.
struct ParentStates {
  const std::vector<std::string>& names;
  bool have_spaces = contains(joined(names, ""), ' ');  // Then only commas separate them.
  std::size_t last = 0;                                 // This one was named last.
};

class BifReader : BlockReader {
 public:
  using BlockReader::BlockReader;

  Network read() && {
    if (!words_.take("network")) words_.fail_expecting("BIF's first word \"network\"");
    while (!words_.take("{")) words_.name("\"{\"");
    while (!words_.take("}")) property();
    while (!words_.text().empty()) {
      const int line = words_.line();
      if (words_.take("variable")) {
        read_variable(line);
      } else if (words_.take("probability")) {
        read_probability(line);
      } else {
        words_.fail_expecting("\"variable\" or \"probability\"");
      }
    }
    return std::move(network_).finish();
  }

 private:
  std::string property() {
    words_.expect("property");
    return words_.rest_of_statement();
  }

  void read_variable(int line) {
    Variable variable{std::string(words_.name("a variable's name")), 0};
    std::string observed;
    for (words_.expect("{"); !words_.take("}");) {
      if (words_.take("type")) {
        read_states(variable);
        continue;
      }
      const std::string text = property();
      if (observed.empty()) observed = observed_state(text);
      if (variable.meaning.empty()) variable.meaning = meaning_from_property(text);
    }
    for (std::set<std::string_view> seen; const std::string& state : variable.states)
      if (!seen.insert(state).second)
        network_.fail(line,
                      fmt::format("{} has two states named {}", excerpt(variable.name), excerpt(state)));
    network_.add_variable(std::move(variable), observed, line);
  }

  // The format separates states by commas or by blanks, and bnlearn has blanks within them. The count
  // decides.
  void read_states(Variable& variable) {
    if (!words_.take("discrete")) words_.fail("only discrete variables can be read");
    words_.expect("[");
    const int count = words_.integer("a number of states");
    words_.expect("]");
    std::vector<std::string> phrases;
    bool continues = false;
    for (words_.expect("{"); !words_.take("}"); continues = !words_.take(",")) {
      const std::string& word = variable.states.emplace_back(words_.name("a state", Syntax::sign));
      (continues ? phrases.back() += ' ' : phrases.emplace_back()) += word;
    }
    if (std::ssize(phrases) == count) variable.states = std::move(phrases);
    if (std::ssize(variable.states) != count)
      words_.fail(fmt::format("{} should have {} states, but has {}", excerpt(variable.name), count,
                              variable.states.size()));
    words_.take(";");
  }

  // A block gives the whole table, or rows in any order and perhaps a default for the others.
  void read_probability(int line) {
    NamedNetwork::Table table = read_table_heading(line);
    const auto size = static_cast<std::size_t>(network_.variable(table.child, line).size);
    double& entries = table.entries.emplace(size);
    std::vector<ParentStates> parents;
    for (const std::string& parent : table.parents)
      entries *= parents.emplace_back(ParentStates{network_.variable(parent, line).states}).names.size();
    if (entries > 0x1p53)
      throw LimitError(fmt::format("{}: the table of {} has {} entries", words_.place().text(),
                                   excerpt(table.child), show_count(entries)));
    const auto rows = static_cast<std::size_t>(entries) / size;

    TableReader& reader = network_.entries;
    std::vector<std::size_t> listed;  // The rows in the file's order, with `rows` for the default.
    bool is_whole = false;
    for (words_.expect("{"); !words_.take("}");) {
      if (words_.take("property")) {
        words_.rest_of_statement();
        continue;
      }
      if (std::exchange(is_whole, words_.take("table")) || (is_whole && !listed.empty()))
        words_.fail("a block with a whole table can have no other entries");
      if (!is_whole) listed.push_back(words_.take("default") ? rows : read_row(table, parents));
      const std::size_t before = reader.size();
      reader.read_statement(words_);
      if (const std::size_t expected = is_whole ? rows * size : size; reader.size() - before != expected)
        words_.fail(fmt::format("expected {} entries for {}, but found {}", expected, excerpt(table.child),
                                reader.size() - before));
    }
    if (!is_whole) require_each_row_once(listed, rows, table);
    table.fill =
        is_whole ? transposed(reader.finish(), size) : placed(reader.finish(), std::move(listed), size);
    network_.add_table(std::move(table));
  }

  const std::string& phrase_from(std::string_view first_word) {
    for (phrase_ = first_word; !words_.take(",") && words_.peek() != ")";)
      phrase_.append(" ") += words_.name("a state", Syntax::sign);
    return phrase_;
  }

  std::size_t read_row(const NamedNetwork::Table& table, std::span<ParentStates> parents) {
    std::size_t row = 0;
    words_.expect("(");
    for (std::size_t p = 0; p < parents.size(); ++p) {
      auto& [names, have_spaces, last] = parents[p];
      std::string_view state = words_.name("a state", Syntax::sign);
      if (have_spaces) state = phrase_from(state);
      // Rows come in some order, so the state is nearly always the last one or the next.
      for (const std::size_t first = last; names[last] != state;) {
        if (++last == names.size()) last = 0;
        if (last == first)
          words_.fail(fmt::format("{} has no state {}", excerpt(table.parents[p]), excerpt(state)));
      }
      row = row * names.size() + last;
      words_.take(",");
    }
    words_.expect(")");
    return row;
  }

  void require_each_row_once(std::vector<std::size_t> listed, std::size_t rows,
                             const NamedNetwork::Table& table) const {
    if (!std::ranges::is_sorted(listed)) std::ranges::sort(listed);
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

  std::string phrase_;
};

}  // namespace

void write_bif(std::ostream& out, const Network& network, const Resources& resources) {
  require_plain_names(network, "BIF");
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
    out << "probability " << table_heading(network, factor, ", ") << " {\n";
    const auto open_row = [&](std::string& text, std::span<const int> at) {
      for (std::size_t p = 0; p < at.size(); ++p)
        text.append(p == 0 ? "  (" : ", ") += states[factor.scope[p]][at[p]];
      text += at.empty() ? "  table " : ") ";
    };
    tables.write(factor, {open_row, ',', ";\n"});
    out << "}\n";
  }
}

Network read_bif(std::istream& in, std::string_view source, const Resources& resources) {
  if (in.peek() == '<') return read_xmlbif(in, source, resources);  // Weka saves XMLBIF under this extension.
  return BifReader(in, source, bif_syntax, resources).read();
}

}  // namespace mallownet
