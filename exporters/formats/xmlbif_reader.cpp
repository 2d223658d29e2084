// Reads XMLBIF as a stream of events, so a table may be of any size. Tags may be in any case and namespace.
// The parser is given no way to resolve an entity, so it opens no other file and no connection.
#include <fmt/format.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>

#include <algorithm>
#include <exception>
#include <istream>
#include <memory>
#include <utility>

#include "exporters/formats/named_network.hpp"
#include "exporters/formats/table_text.hpp"
#include "exporters/formats/words.hpp"
#include "exporters/formats/xmlbif_property.hpp"
#include "mallownet/formats.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

constexpr std::string_view before_0_3 =
    "this is XMLBIF from before version 0.3, whose tables are in another order; save it as version 0.3";

/// Turns libxml2's events into a network.
class XmlbifReader {
 public:
  XmlbifReader(std::string_view source, const Resources& resources) : network_(source, resources) {
    xmlSAXHandler events{};
    events.initialized = XML_SAX2_MAGIC;
    events.startElementNs = [](void* self, const xmlChar* tag, auto...) {
      handle(self, &XmlbifReader::open, reinterpret_cast<const char*>(tag));
    };
    events.endElementNs = [](void* self, auto...) { handle(self, &XmlbifReader::close); };
    events.characters = events.cdataBlock = events.ignorableWhitespace = [](void* self, const xmlChar* text,
                                                                            int size) {
      handle(self, &XmlbifReader::characters, std::string_view(reinterpret_cast<const char*>(text), size));
    };
    events.entityDecl = [](void* self, auto...) {
      handle(self, &XmlbifReader::fail, "the file declares an entity, and none is read");
    };
    events.serror = [](void* self, auto error) { handle(self, &XmlbifReader::report, *error); };
    context_.reset(xmlCreatePushParserCtxt(&events, this, nullptr, 0, nullptr));
    if (!context_) throw std::bad_alloc();
    xmlCtxtUseOptions(context_.get(), XML_PARSE_NONET);
  }

  Network read(std::istream& in) && {
    std::string block(block_bytes, ' ');
    while (!at_end_) {
      in.read(block.data(), std::ssize(block));
      at_end_ = in.gcount() == 0;
      const int status =
          xmlParseChunk(context_.get(), block.data(), static_cast<int>(in.gcount()), at_end_ ? 1 : 0);
      if (failure_) std::rethrow_exception(failure_);
      if (status != 0 && context_->wellFormed == 0) fail("this is not well-formed XML");
    }
    if (networks_ == 0) network_.fail(1, "the file holds no NETWORK");
    return std::move(network_).finish();
  }

 private:
  struct Free {
    void operator()(xmlParserCtxt* context) const {
      xmlFreeDoc(context->myDoc);
      xmlFreeParserCtxt(context);
    }
  };

  /// An exception must not pass through the C library, so the first one is kept until that returns.
  static void handle(void* reader, auto handler, const auto&... arguments) {
    auto& self = *static_cast<XmlbifReader*>(reader);
    try {
      if (!self.failure_) (self.*handler)(arguments...);
    } catch (...) {
      self.failure_ = std::current_exception();
    }
  }

  int line() const { return xmlSAX2GetLineNumber(context_.get()); }
  [[noreturn]] void fail(std::string_view message) const { network_.fail(line(), message); }

  void report(const xmlError& error) const {
    if (error.level < XML_ERR_ERROR || error.domain == XML_FROM_NAMESPACE) return;
    if (error.message == nullptr || (error.code == XML_ERR_DOCUMENT_END && at_end_))
      fail("the XML ends too soon");
    // The files from before version 0.3 start with <?XML.
    const std::string_view message = trimmed(error.message);
    fail(error.code == XML_ERR_RESERVED_XML_NAME && message.starts_with("Invalid PI") ? before_0_3 : message);
  }

  void open(std::string_view tag) {
    constexpr std::size_t deepest = 100;
    path_.push_back(lower_case(tag));
    text_.clear();
    if (path_.size() == 1 && path_[0] != "bif")
      fail(fmt::format("XMLBIF starts with the element BIF, but this starts with {}", excerpt(tag)));
    if (path_.size() > deepest) fail("elements nest too deeply for XMLBIF");
    if (is("bif", "network") && ++networks_ > 1) fail("the file holds more than one NETWORK");
    if (is("variable", "value") || is("network", "probability")) fail(before_0_3);
    if (is("network", "variable")) variable_ = {"", 0};
    if (is("network", "definition")) definition_ = {.line = line()};
    if (is("definition", "table") && definition_.fill) fail("a DEFINITION has two TABLEs");
    table_line_ = line();
  }

  void characters(std::string_view text) {
    text_ += text;
    if (!is("definition", "table")) return;
    const std::size_t partial_word = std::find_if(text_.rbegin(), text_.rend(), is_blank) - text_.rbegin();
    read_entries(partial_word > block_bytes ? text_.size() : text_.size() - partial_word);
  }

  void close() {
    if (is("definition", "table")) {
      read_entries(text_.size());
      definition_.entries = network_.entries.size();
      definition_.fill = network_.entries.finish();
    }
    const std::string text(trimmed(text_));
    if (is("variable", "name")) variable_.name = text;
    if (is("variable", "outcome")) variable_.states.push_back(text);
    if (is("variable", "property") && variable_.meaning.empty())
      variable_.meaning = meaning_from_property(text);
    if (is("variable", "property") && observed_.empty()) observed_ = observed_state(text);
    if (is("network", "variable"))
      network_.add_variable(std::move(variable_), std::exchange(observed_, {}), line());
    if (is("definition", "for")) definition_.child = text;
    if (is("definition", "given")) definition_.parents.push_back(text);
    if (is("network", "definition")) network_.add_table(std::exchange(definition_, {}));
    path_.pop_back();
    text_.clear();
  }

  bool is(std::string_view parent, std::string_view tag) const {
    return path_.size() > 1 && path_.back() == tag && path_[path_.size() - 2] == parent;
  }

  void read_entries(std::size_t bytes) {
    const std::size_t used = network_.entries.read({text_.data(), bytes}, SIZE_MAX);
    table_line_ += static_cast<int>(count_lines({text_.data(), used}));
    if (used < bytes)
      network_.fail(table_line_,
                    TableReader::fault(text_.substr(used, text_.find_first_of(" \t\r\n", used) - used)));
    text_.erase(0, bytes);
  }

  NamedNetwork network_;
  std::vector<std::string> path_;
  std::string text_;
  int table_line_ = 0;
  int networks_ = 0;
  Variable variable_{"", 0};
  std::string observed_;
  NamedNetwork::Table definition_;
  std::unique_ptr<xmlParserCtxt, Free> context_;
  std::exception_ptr failure_;
  bool at_end_ = false;
};

}  // namespace

Network read_xmlbif(std::istream& in, std::string_view source, const Resources& resources) {
  return XmlbifReader(source, resources).read(in);
}

}  // namespace mallownet
