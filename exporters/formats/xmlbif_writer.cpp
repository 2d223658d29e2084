// XMLBIF 0.3 as pyAgrum, pgmpy and Weka all read it: no DTD, a named network, and nothing but numbers in
// TABLE.
#include <libxml/xmlwriter.h>

#include <exception>
#include <memory>
#include <ostream>

#include "exporters/formats/named_network.hpp"
#include "exporters/formats/table_text.hpp"
#include "exporters/formats/xmlbif_property.hpp"
#include "mallownet/formats.hpp"

namespace mallownet {
namespace {

class XmlWriter {
 public:
  explicit XmlWriter(std::ostream& out)
      : out_(out), writer_(xmlNewTextWriter(xmlOutputBufferCreateIO(receive, nullptr, this, nullptr))) {
    if (!writer_) throw std::bad_alloc();
    require(xmlTextWriterSetIndent(writer_.get(), 1));
    require(xmlTextWriterStartDocument(writer_.get(), nullptr, nullptr, nullptr));
  }

  void open(const char* tag) { require(xmlTextWriterStartElement(writer_.get(), xml(tag))); }
  void close() { require(xmlTextWriterEndElement(writer_.get())); }
  void attribute(const char* name, const char* value) {
    require(xmlTextWriterWriteAttribute(writer_.get(), xml(name), xml(value)));
  }
  void element(const char* tag, const std::string& text) {
    require(xmlTextWriterWriteElement(writer_.get(), xml(tag), xml(text.c_str())));
  }
  void numbers(std::string_view text) {
    require(xmlTextWriterWriteRawLen(writer_.get(), xml(text.data()), static_cast<int>(text.size())));
  }
  void finish() { require(xmlTextWriterEndDocument(writer_.get())); }

 private:
  struct Free {
    void operator()(xmlTextWriter* writer) const { xmlFreeTextWriter(writer); }
  };

  static const xmlChar* xml(const char* text) { return reinterpret_cast<const xmlChar*>(text); }

  // An exception must not pass through libxml2, and an error code would make it print.
  static int receive(void* context, const char* bytes, int count) {
    auto& self = *static_cast<XmlWriter*>(context);
    try {
      if (!self.failure_) self.out_.write(bytes, count);
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    return count;
  }

  void require(int status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status < 0) throw std::runtime_error("libxml2 could not write the network");
  }

  std::ostream& out_;
  std::exception_ptr failure_;
  std::unique_ptr<xmlTextWriter, Free> writer_;
};

}  // namespace

void write_xmlbif(std::ostream& out, const Network& network, const Resources& resources) {
  require_a_table_for_each_variable(network, "XMLBIF");
  XmlWriter xml(out);
  xml.open("BIF");
  xml.attribute("VERSION", "0.3");
  xml.open("NETWORK");
  xml.element("NAME", "mallownet");
  for (const Variable& variable : network.variables) {
    xml.open("VARIABLE");
    xml.attribute("TYPE", "nature");
    xml.element("NAME", variable.name);
    for (int state = 0; state < variable.size; ++state) xml.element("OUTCOME", variable.state_name(state));
    if (!variable.meaning.empty()) xml.element("PROPERTY", meaning_to_property(variable.meaning));
    xml.close();
  }

  TableWriter tables(network, resources, [&](std::string_view text) { xml.numbers(text); });
  for (int v = 0; v < std::ssize(network.variables); ++v) {
    const Factor& factor = network.factors[v];
    xml.open("DEFINITION");
    xml.element("FOR", network.variables[v].name);
    for (int parent : factor.scope)
      if (parent != v) xml.element("GIVEN", network.variables[parent].name);
    xml.open("TABLE");
    tables.write(factor);
    xml.close();
    xml.close();
  }
  xml.finish();
}

}  // namespace mallownet
