#pragma once

#include <iosfwd>
#include <string>

#include "exporters/formats/table_text.hpp"
#include "mallownet/error.hpp"

namespace mallownet {

/// The tokens of BIF and NET: words, strings in double quotes, and the marks ( ) [ ] { } ; | =. A comma is a
/// blank.
class Tokens {
 public:
  enum class Comments { of_c, percent };

  Tokens(std::istream& in, std::string_view source, Comments comments)
      : in_(*in.rdbuf()), source_(source), comments_(comments) {
    for (const unsigned char byte : std::string_view("\uFEFF"))
      if (in_.sgetc() == byte) get();
    advance();
  }

  bool at_end() const { return kind_ == Kind::end; }
  /// Returns the line of the next token.
  int line() const { return token_line_; }
  /// Whether the next token is this mark or bare word.
  bool is(std::string_view token) const { return kind_ != Kind::string && text_ == token; }
  /// Moves on if it is.
  bool take(std::string_view token) { return is(token) && (advance(), true); }
  void expect(std::string_view token);
  /// A word or a string. `what` names it in the message.
  std::string name(std::string_view what) {
    if (kind_ != Kind::word && kind_ != Kind::string) fail_expecting(what);
    std::string text = text_;
    advance();
    return text;
  }

  /// The tokens up to the next semicolon, with a space between each two. It takes the semicolon too.
  std::string rest_of_statement();
  /// Numbers up to the next semicolon, which it takes too. It passes over parentheses.
  void read_entries(TableReader& table);

  Place place() const { return {source_, token_line_}; }
  [[noreturn]] void fail(std::string_view cause) const { place().fail(cause); }
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  enum class Kind { word, string, mark, end };

  int get() {
    const int c = in_.sbumpc();
    if (c == 0) fail("this is not plain text; unpack it, or save it as UTF-8");
    line_ += c == '\n' && line_ < INT_MAX;
    return c;
  }

  void advance();
  bool skip_comment(int first);

  std::streambuf& in_;
  std::string source_;
  Comments comments_;
  int line_ = 1;
  int token_line_ = 1;
  Kind kind_ = Kind::end;
  std::string text_;
};

/// Throws InputError, which names the format, unless the names of variables and states can be written bare.
void require_bare_names(const Network& network, std::string_view format);

/// A meaning in characters that mean nothing to any reader of BIF or NET. R's finds its way by braces,
/// semicolons and comment signs, even between quotes.
std::string plain_description(std::string_view meaning);

}  // namespace mallownet
