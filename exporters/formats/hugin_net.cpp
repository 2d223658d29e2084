#include <fmt/format.h>

#include <optional>
#include <ostream>

#include "exporters/formats/named_network.hpp"
#include "exporters/formats/tokens.hpp"
#include "mallownet/formats.hpp"
#include "network/tables.hpp"
#include "support/text.hpp"

// Hugin's NET language, for discrete chance nodes. Its tables are in our order.
namespace mallownet {
namespace {

class NetReader {
 public:
  NetReader(std::istream& in, std::string_view source, const Resources& resources)
      : tokens_(in, source, Tokens::Comments::percent), network_(source), entries_(resources) {}

  Network read() && {
    if (tokens_.at_end()) tokens_.fail_expecting("\"net\"");
    while (!tokens_.at_end()) {
      const int line = tokens_.line();
      for (const char* kind :
           {"continuous", "decision", "utility", "function", "class", "instance", "temporal"})
        if (tokens_.is(kind))
          tokens_.fail(fmt::format(
              "only networks of discrete chance nodes can be read, and this is a {} block", kind));
      tokens_.take("discrete");
      if (tokens_.take("net")) {
        read_attributes([](const std::string&) { return false; });
      } else if (tokens_.take("node")) {
        read_node(line);
      } else if (tokens_.take("potential")) {
        read_potential(line);
      } else {
        tokens_.fail_expecting("\"net\", \"node\" or \"potential\", as in a Hugin file");
      }
    }
    return std::move(network_).finish();
  }

 private:
  // { key = value; ... }, where read(key) takes a value and its semicolon, or returns false.
  template <class Read>
  void read_attributes(const Read& read) {
    for (tokens_.expect("{"); !tokens_.take("}");) {
      const std::string key = tokens_.name("an attribute or \"}\"");
      tokens_.expect("=");
      if (!read(key)) tokens_.rest_of_statement();
    }
  }

  void read_node(int line) {
    Variable variable{tokens_.name("a node's name"), 0};
    read_attributes([&](const std::string& key) {
      if (key == "label") variable.meaning = tokens_.rest_of_statement();
      if (key != "states") return key == "label";
      for (tokens_.expect("("); !tokens_.take(")");) variable.states.push_back(tokens_.name("a state"));
      tokens_.expect(";");
      return true;
    });
    network_.add_variable(std::move(variable), "", line);
  }

  void read_potential(int line) {
    tokens_.expect("(");
    NamedNetwork::Table table{line, tokens_.name("a node's name")};
    if (tokens_.take("|"))
      while (!tokens_.is(")")) table.parents.push_back(tokens_.name("a parent's name"));
    tokens_.expect(")");
    read_attributes([&](const std::string& key) {
      if (key == "data") tokens_.read_entries(entries_);
      return key == "data";
    });
    if (entries_.size() == 0)
      network_.fail(
          line,
          fmt::format("the potential of {} has no data; a table that only an expression gives cannot be read",
                      excerpt(table.child)));
    table.entries = entries_.size();
    table.fill = entries_.finish();
    network_.add_table(std::move(table));
  }

  Tokens tokens_;
  NamedNetwork network_;
  TableReader entries_;
};

}  // namespace

void write_net(std::ostream& out, const Network& network, const Resources& resources) {
  require_a_table_for_each_variable(network, "NET");
  require_bare_names(network, "NET");
  out << "net\n{\n}\n";
  for (int v = 0; const Variable& variable : network.variables) {
    constexpr int per_line = 8;  // Editors need some place for each node.
    out << fmt::format("node {}\n{{\n  label = \"{}\";\n  position = ({} {});\n  states = (\"{}\");\n}}\n",
                       variable.name, plain_description(variable.meaning), 160 * (v % per_line),
                       100 * (v / per_line), joined(variable.state_names(), "\" \""));
    ++v;
  }

  TableWriter tables(network, resources, out);
  for (const Factor& factor : network.factors) {
    const auto parents = parents_of(factor);
    out << "potential ( " << network.variables[factor.scope.back()].name << (parents.empty() ? "" : " |");
    for (const int parent : parents) out << ' ' << network.variables[parent].name;
    out << " )\n{\n  data = ";
    // A pair of parentheses for each parent. Those that have run through their states close, and open again.
    std::vector<int> at(parents.size());
    std::optional<std::size_t> restarted;
    const auto open_row = [&](std::string& text) {
      if (restarted) text.append(*restarted, ')') += "\n    ";
      text.append(restarted.value_or(at.size()) + 1, '(');
      restarted = 0;
      for (std::size_t p = at.size(); p-- > 0 && ++at[p] == network.variables[parents[p]].size; ++*restarted)
        at[p] = 0;
    };
    tables.write(factor, {open_row, false, ")"});
    out << std::string(parents.size(), ')') << ";\n}\n";
  }
}

Network read_net(std::istream& in, std::string_view source, const Resources& resources) {
  return NetReader(in, source, resources).read();
}

}  // namespace mallownet
