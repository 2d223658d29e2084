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

/// Turns elements into a network.
class Builder {
 public:
  Builder(std::string_view source, const Resources& resources) : network_(source), tables_(resources) {}

  [[noreturn]] void fail(int line, std::string_view message) const { network_.fail(line, message); }

  void open(std::string_view tag, int line) {
    constexpr std::size_t deepest = 100;
    path_.push_back(lower_case(tag));
    text_.clear();
    if (path_.size() == 1 && path_[0] != "bif")
      fail(line, fmt::format("XMLBIF starts with the element BIF, but this starts with {}", excerpt(tag)));
    if (path_.size() > deepest) fail(line, "elements nest too deeply for XMLBIF");
    if (is("bif", "network") && ++networks_ > 1) fail(line, "the file holds more than one NETWORK");
    if (is("variable", "value") || is("network", "probability")) fail(line, before_0_3);
    if (is("network", "variable")) variable_ = {"", 0};
    if (is("network", "definition")) definition_ = {.line = line};
    if (is("definition", "table") && definition_.fill) fail(line, "a DEFINITION has two TABLEs");
    table_line_ = line;
  }

  void characters(std::string_view text) {
    text_ += text;
    if (!is("definition", "table")) return;
    const std::size_t partial_word = std::find_if(text_.rbegin(), text_.rend(), is_blank) - text_.rbegin();
    read_entries(partial_word > block_bytes ? text_.size() : text_.size() - partial_word);
  }

  void close(int line) {
    if (is("definition", "table")) {
      read_entries(text_.size());
      definition_.entries = tables_.size();
      definition_.fill = tables_.finish();
    }
    const std::string text(trimmed(text_));
    if (is("variable", "name")) variable_.name = text;
    if (is("variable", "outcome")) variable_.states.push_back(text);
    if (is("variable", "property") && variable_.meaning.empty())
      variable_.meaning = meaning_from_property(text);
    if (is("variable", "property") && observed_.empty()) observed_ = observed_state(text);
    if (is("network", "variable"))
      network_.add_variable(std::move(variable_), std::exchange(observed_, {}), line);
    if (is("definition", "for")) definition_.child = text;
    if (is("definition", "given")) definition_.parents.push_back(text);
    if (is("network", "definition")) network_.add_table(std::exchange(definition_, {}));
    path_.pop_back();
    text_.clear();
  }

  Network finish() && {
    if (networks_ == 0) fail(1, "the file holds no NETWORK");
    return std::move(network_).finish();
  }

 private:
  bool is(std::string_view parent, std::string_view tag) const {
    return path_.size() > 1 && path_.back() == tag && path_[path_.size() - 2] == parent;
  }

  void read_entries(std::size_t bytes) {
    const std::size_t used = tables_.read({text_.data(), bytes}, SIZE_MAX);
    table_line_ += static_cast<int>(count_lines({text_.data(), used}));
    if (used < bytes)
      fail(table_line_, TableReader::fault(text_.substr(used, text_.find_first_of(" \t\r\n", used) - used)));
    text_.erase(0, bytes);
  }

  NamedNetwork network_;
  TableReader tables_;
  std::vector<std::string> path_;
  std::string text_;
  int table_line_ = 0;
  int networks_ = 0;
  Variable variable_{"", 0};
  std::string observed_;
  NamedNetwork::Table definition_;
};

/// Feeds libxml2's events to a Builder, and carries exceptions round the C code.
class Parser {
 public:
  explicit Parser(Builder& builder) : builder_(builder) {
    xmlSAXHandler events{};
    events.initialized = XML_SAX2_MAGIC;
    events.startElementNs = [](void* self, const xmlChar* tag, auto...) {
      guard(self, [&](Builder& to, int line) { to.open(reinterpret_cast<const char*>(tag), line); });
    };
    events.endElementNs = [](void* self, auto...) {
      guard(self, [](Builder& to, int line) { to.close(line); });
    };
    events.characters = events.cdataBlock =
        events.ignorableWhitespace = [](void* self, const xmlChar* text, int size) {
          guard(self, [&](Builder& to, int) {
            to.characters(std::string_view(reinterpret_cast<const char*>(text), size));
          });
        };
    events.entityDecl = [](void* self, auto...) {
      guard(self,
            [](Builder& to, int line) { to.fail(line, "the file declares an entity, and none is read"); });
    };
    events.serror = [](void* self, auto error) {
      if (error->level < XML_ERR_ERROR || error->domain == XML_FROM_NAMESPACE) return;
      guard(self, [&](Builder& to, int line) {
        if (error->code == XML_ERR_RESERVED_XML_NAME && error->message != nullptr &&
            std::string_view(error->message).starts_with("Invalid PI"))
          to.fail(line, before_0_3);  // They start with <?XML.
        const bool cut_short = error->code == XML_ERR_DOCUMENT_END && static_cast<Parser*>(self)->at_end_;
        to.fail(line,
                cut_short || error->message == nullptr ? "the XML ends too soon" : trimmed(error->message));
      });
    };
    context_.reset(xmlCreatePushParserCtxt(&events, this, nullptr, 0, nullptr));
    if (!context_) throw std::bad_alloc();
    xmlCtxtUseOptions(context_.get(), XML_PARSE_NONET);
  }

  void parse(std::istream& in) {
    std::string block(block_bytes, ' ');
    while (!at_end_) {
      in.read(block.data(), std::ssize(block));
      at_end_ = in.gcount() == 0;
      const int status =
          xmlParseChunk(context_.get(), block.data(), static_cast<int>(in.gcount()), at_end_ ? 1 : 0);
      if (failure_) std::rethrow_exception(failure_);
      if (status != 0 && context_->wellFormed == 0) builder_.fail(line(), "this is not well-formed XML");
    }
  }

 private:
  struct Free {
    void operator()(xmlParserCtxt* context) const {
      xmlFreeDoc(context->myDoc);
      xmlFreeParserCtxt(context);
    }
  };

  int line() const { return xmlSAX2GetLineNumber(context_.get()); }

  template <class Event>
  static void guard(void* context, Event event) {
    auto& self = *static_cast<Parser*>(context);
    try {
      if (!self.failure_) event(self.builder_, self.line());
    } catch (...) {
      self.failure_ = std::current_exception();
    }
  }

  Builder& builder_;
  std::unique_ptr<xmlParserCtxt, Free> context_;
  std::exception_ptr failure_;
  bool at_end_ = false;
};

}  // namespace

Network read_xmlbif(std::istream& in, std::string_view source, const Resources& resources) {
  Builder builder(source, resources);
  Parser(builder).parse(in);
  return std::move(builder).finish();
}

}  // namespace mallownet
