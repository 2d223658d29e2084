#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "exporters/formats/table_text.hpp"
#include "mallownet/error.hpp"
#include "mallownet/network.hpp"
#include "network/tables.hpp"

namespace mallownet {

/// Puts a Bayesian network together from a file that refers to variables and states by name.
class NamedNetwork {
 public:
  struct Table {
    int line = 0;
    std::string child{};
    std::vector<std::string> parents{};
    std::optional<double> entries{};  ///< As many as the file gave. Without any, `fill` suits every size.
    Fill fill{};
  };

  NamedNetwork(std::string_view source, const Resources& resources) : entries(resources), source_(source) {}

  TableReader entries;  ///< It holds the table that is being read.

  [[noreturn]] void fail(int line, std::string_view cause) const { Place{source_, line}.fail(cause); }

  /// Its size is the number of its states. `observed` names one of them, or is empty.
  void add_variable(Variable variable, const std::string& observed, int line);
  const Variable& variable(const std::string& name, int line) const {
    return network_.variables[index_of(name, line)];
  }
  /// Tables are linked at the end, so one may precede its variables.
  void add_table(Table table) { tables_.push_back(std::move(table)); }
  Network finish() &&;

 private:
  int index_of(const std::string& name, int line) const;
  void link(Table& table);

  std::string source_;
  Network network_;
  std::vector<int> lines_;  // By variable.
  std::unordered_map<std::string, int> index_;
  std::vector<Table> tables_;
};

/// What the readers of BIF and NET share. Both formats are blocks of statements, and both open a table with
/// "( child | parents )".
class BlockReader {
 public:
  BlockReader(std::istream& in, std::string_view source, const Syntax& syntax, const Resources& resources)
      : words_(in, source, syntax), network_(source, resources) {}

 protected:
  NamedNetwork::Table read_table_heading(int line) {
    words_.expect("(");
    NamedNetwork::Table table{line, std::string(words_.name("a variable's name"))};
    words_.take("|") || words_.take(",");
    table.parents = words_.names("a parent's name");
    return table;
  }

  Words words_;
  NamedNetwork network_;
};

/// The same heading, as it is written.
std::string table_heading(const Network& network, const Factor& factor, std::string_view separator);

/// The state in JavaBayes's property "observed STATE". Empty for any other property.
std::string observed_state(std::string_view property);

/// Throws InputError, which names the format, unless factor i ends in variable i.
void require_a_table_for_each_variable(const Network& network, std::string_view format);

/// The same, and also unless BIF and NET can hold the names of its variables and states.
void require_plain_names(const Network& network, std::string_view format);

/// A meaning in characters that mean nothing to any reader of BIF or NET. R's finds its way by braces,
/// semicolons and comment signs, even between quotes.
std::string plain_description(std::string_view meaning);

}  // namespace mallownet
