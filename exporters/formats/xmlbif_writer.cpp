// XMLBIF 0.3 as pyAgrum, pgmpy and Weka all read it: no DTD, a named network, and nothing but numbers in
// TABLE.

#include <ostream>

#include "exporters/formats/named_network.hpp"
#include "exporters/formats/table_text.hpp"
#include "exporters/formats/xmlbif_property.hpp"
#include "mallownet/formats.hpp"
#include "network/tables.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// The text as the content of an element, on a line of its own.
std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("   <{0}>{1}</{0}>\n", tag, xml_escaped(text));
}

}  // namespace

void write_xmlbif(std::ostream& out, const Network& network, const Resources& resources) {
  require_a_table_for_each_variable(network, "XMLBIF");
  out << "<?xml version=\"1.0\"?>\n<BIF VERSION=\"0.3\">\n <NETWORK>\n  <NAME>mallownet</NAME>\n";
  for (const Variable& variable : network.variables) {
    out << "  <VARIABLE TYPE=\"nature\">\n" << element("NAME", variable.name);
    for (const std::string& state : variable.state_names()) out << element("OUTCOME", state);
    if (!variable.meaning.empty()) out << element("PROPERTY", meaning_to_property(variable.meaning));
    out << "  </VARIABLE>\n";
  }
  TableWriter tables(network, resources, out);
  for (const Factor& factor : network.factors) {
    out << "  <DEFINITION>\n" << element("FOR", network.variables[factor.scope.back()].name);
    for (const int parent : parents_of(factor)) out << element("GIVEN", network.variables[parent].name);
    out << "   <TABLE>";
    tables.write(factor);
    out << "</TABLE>\n  </DEFINITION>\n";
  }
  out << " </NETWORK>\n</BIF>\n";
}

}  // namespace mallownet
