#include <fmt/format.h>

#include <cmath>
#include <ostream>

#include "exporters/formats/named_network.hpp"
#include "exporters/formats/table_text.hpp"
#include "mallownet/formats.hpp"
#include "network/tables.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

// Hugin's NET language, for discrete chance nodes. Its tables are in our order.
namespace mallownet {
namespace {

// SamIam divides each row by its sum, and public files rely on that. A row that is off by no more than
// rounding keeps its bits, which the manifest's digest needs.
Fill normalised(Fill in_file, std::size_t size) {
  return [in_file = std::move(in_file), size](std::span<double> table) {
    constexpr double rounding = 1e-10;
    in_file(table);
    for (; !table.empty(); table = table.subspan(size))
      if (const double sum = sum_of(table.first(size)); sum > 0 && std::abs(sum - 1) > rounding)
        for (double& entry : table.first(size)) entry /= sum;
  };
}

class NetReader : BlockReader {
 public:
  using BlockReader::BlockReader;

  Network read() && {
    if (words_.text().empty()) words_.fail_expecting("\"net\"");
    while (!words_.text().empty()) {
      const int line = words_.line();
      for (const char* kind :
           {"continuous", "decision", "utility", "function", "class", "instance", "temporal"})
        if (words_.take(kind))
          words_.fail(fmt::format(
              "only networks of discrete chance nodes can be read, and this is a {} block", kind));
      words_.take("discrete");
      if (words_.take("net")) {
        read_attributes([](const std::string&) { return false; });
      } else if (words_.take("node")) {
        read_node(line);
      } else if (words_.take("potential")) {
        read_potential(line);
      } else {
        words_.fail_expecting("\"net\", \"node\" or \"potential\", as in a Hugin file");
      }
    }
    Network network = std::move(network_).finish();
    for (Factor& factor : network.factors)
      factor.fill = normalised(std::move(factor.fill), network.variables[factor.scope.back()].size);
    return network;
  }

 private:
  // { key = value; ... }, where read(key) takes a value and its semicolon, or returns false.
  template <class Read>
  void read_attributes(const Read& read) {
    for (words_.expect("{"); !words_.take("}");) {
      const std::string key(words_.name("an attribute or \"}\""));
      words_.expect("=");
      if (!read(key)) words_.rest_of_statement();
    }
  }

  void read_node(int line) {
    Variable variable{std::string(words_.name("a node's name")), 0};
    read_attributes([&](const std::string& key) {
      if (key == "label") variable.meaning = words_.rest_of_statement();
      if (key != "states") return key == "label";
      words_.expect("(");
      variable.states = words_.names("a state");
      words_.expect(";");
      return true;
    });
    network_.add_variable(std::move(variable), "", line);
  }

  void read_potential(int line) {
    NamedNetwork::Table table = read_table_heading(line);
    TableReader& reader = network_.entries;
    bool has_expressions = false;
    read_attributes([&](const std::string& key) {
      has_expressions |= key == "model_data";
      if (key == "data") reader.read_statement(words_);
      return key == "data";
    });
    if (reader.size() > 0) table.entries = reader.size();
    if (!table.entries && has_expressions)
      network_.fail(line, fmt::format("only expressions give the table of {}, and they cannot be read",
                                      excerpt(table.child)));
    table.fill = table.entries ? reader.finish() : table_of_ones({}).fill;
    network_.add_table(std::move(table));
  }
};

}  // namespace

void write_net(std::ostream& out, const Network& network, const Resources& resources) {
  require_plain_names(network, "NET");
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
    out << "potential " << table_heading(network, factor, " ") << "\n{\n  data = ";
    // Each parent has a pair of parentheses. Those that are back at their first state close and open again.
    const auto open_row = [](std::string& text, std::span<const int> at) {
      const std::size_t restarted = std::find_if(at.rbegin(), at.rend(), std::identity()) - at.rbegin();
      if (restarted < at.size()) text.append(restarted, ')') += "\n    ";
      text.append(restarted + 1, '(');
    };
    tables.write(factor, {open_row, ' ', ")"});
    out << std::string(factor.scope.size() - 1, ')') << ";\n}\n";
  }
}

Network read_net(std::istream& in, std::string_view source, const Resources& resources) {
  return NetReader(in, source, net_syntax, resources).read();
}

void write_instantiation(std::ostream& out, const Network& network) {
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<instantiation>\n";
  for (const auto& [v, state] : network.observations)
    out << fmt::format("<inst id=\"{}\" value=\"{}\"/>\n", xml_escaped(network.variables[v].name),
                       xml_escaped(network.variables[v].state_name(state)));
  out << "</instantiation>\n";
}

}  // namespace mallownet
