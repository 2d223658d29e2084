#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <iosfwd>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "mallownet/error.hpp"
#include "support/text.hpp"

// The one tokeniser of network files. It reads a block at a time, and copies no word.
namespace mallownet {

/// What each character does in a format. The kinds are in order: each ends a word more readily than the last.
class Syntax {
 public:
  enum Kind : std::uint8_t {
    letter,
    comment,  ///< It may open one, and is a letter where it does not.
    sign,     ///< A token by itself, except within the name of a state, such as [0_2.5] or >=7.
    mark,     ///< A token by itself.
    spacer,   ///< A token by itself, but a blank among a table's entries.
    blank
  };

  /// Words between blanks, as in UAI.
  constexpr Syntax() { assign(" \t\n\v\f\r", blank); }
  /// BIF and NET differ only in how a comment starts.
  constexpr explicit Syntax(std::string_view comment_start) : Syntax() {
    assign(comment_start, comment);
    assign("[]=|", sign);
    assign("{};\"", mark);
    assign("(),", spacer);
  }

  Kind operator[](unsigned char c) const { return kinds_[c]; }

 private:
  constexpr void assign(std::string_view characters, Kind kind) {
    for (const char c : characters) kinds_[c] = kind;
  }

  std::array<Kind, 256> kinds_{};
};

inline constexpr Syntax plain_syntax;
inline constexpr Syntax bif_syntax("/");
inline constexpr Syntax net_syntax("%");

std::int64_t count_lines(std::string_view text);

/// The text that is held at once. A longer word is refused.
constexpr std::size_t block_bytes = 1 << 16;

/// A stream as tokens. The views that it returns last until its next call.
class Words {
 public:
  Words(std::istream& in, std::string_view source, const Syntax& characters = plain_syntax);

  /// The unread text of this block, from a token's start to a token's end. Empty at the end of the stream.
  [[gnu::always_inline]] std::string_view text() {
    do {
      while (at_ < end_ && syntax[block_[at_]] == Syntax::blank) ++at_;
    } while (at_ == end_ ? refill() : opens_comment(at_) && skip_comment());
    return {block_.data() + at_, end_ - at_};
  }

  /// The next token, which stays unread. A word holds characters up to the kind `last`.
  [[gnu::always_inline]] std::string_view peek(Syntax::Kind last = Syntax::comment) {
    const std::string_view rest = text();
    std::size_t stop = at_;
    while (stop < end_ && syntax[block_[stop]] <= last && !opens_comment(stop)) ++stop;
    return rest.substr(0, std::max<std::size_t>(1, stop - at_));
  }

  std::string_view next(Syntax::Kind last = Syntax::comment) {
    const std::string_view word = peek(last);
    skip(word.size());
    return word;
  }

  /// Moves on if this is the next token.
  [[gnu::always_inline]] bool take(std::string_view token) {
    const bool is_next =
        text().starts_with(token[0]) && (syntax[token[0]] > Syntax::comment || peek() == token);
    if (is_next) skip(token.size());
    return is_next;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail_expecting(excerpt(token));
  }

  /// A word, or the text between double quotes. `what` names it in the message.
  std::string_view name(std::string_view what, Syntax::Kind last = Syntax::comment) {
    if (take("\"")) return rest_of_string();
    if (text().empty() || syntax[block_[at_]] > last) fail_expecting(what);
    return next(last);
  }

  /// Names with or without commas, up to a closing parenthesis, which it takes too.
  std::vector<std::string> names(std::string_view what);
  /// The tokens up to the next semicolon, with a space between each two. It takes the semicolon too.
  std::string rest_of_statement();
  /// Skips any comment lines, and reads a whole number from `least` to `most`.
  template <class Integer = int>
  Integer integer(std::string_view what, Integer least = 0,
                  Integer most = std::numeric_limits<Integer>::max()) {
    skip_comments();
    const auto value = to_integer(peek());
    if (!value || *value < least || *value > most)
      fail_expecting(text().empty() ? std::string(what) : fmt::format("{} from {} to {}", what, least, most));
    next();
    return static_cast<Integer>(*value);
  }
  /// Fails unless only comment lines are left. `last` names what should have ended the file.
  void expect_end(std::string_view last) {
    skip_comments();
    if (!text().empty()) fail(fmt::format("{} follows {}", excerpt(peek()), last));
  }

  void skip(std::size_t bytes) { at_ += bytes; }
  void skip_line();
  /// Skips the lines that start with c, and returns whether there were any.
  bool skip_comments();

  /// Whether the character is in the part of the stream that is being read.
  bool is_near(char c) const { return block_.find(c) != std::string::npos; }

  /// The line that the reading has reached.
  int line();
  Place place() { return {source_, line()}; }
  [[noreturn]] void fail(std::string_view cause) { place().fail(cause); }
  [[noreturn]] void fail_expecting(std::string_view what);

  const Syntax& syntax;

 private:
  bool opens_comment(std::size_t at) const {
    return syntax[block_[at]] == Syntax::comment &&
           (block_[at] == '%' || block_[at + 1] == '/' || block_[at + 1] == '*');
  }

  bool refill();
  bool skip_comment();
  char character_of(std::string_view enclosure);
  std::string_view rest_of_string();

  std::istream& in_;
  std::string source_;
  std::string block_;
  std::string string_;  // The last text between quotes, which may have crossed blocks.
  std::size_t at_ = 0;
  std::size_t end_ = 0;      // What lies beyond is a word that the next block completes.
  std::size_t counted_ = 0;  // Line ends before this are in `line_`.
  std::int64_t line_ = 1;
};

}  // namespace mallownet
