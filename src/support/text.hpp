#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mallownet {

inline bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7F; }

std::string_view trimmed(std::string_view text);

/// Takes the first line off `text`, and returns it with its ending: LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

/// Takes the text up to the first `mark`, or all of it, off `text`, and returns it without the mark.
std::string_view take_until(std::string_view& text, char mark);

/// In Unicode's form NFC, so that an accent is the same however it was typed. Nothing unless it is UTF-8.
std::optional<std::string> composed(std::string_view text);

/// Its ASCII letters and digits, without accents, and with one underscore for each stretch of anything else
/// between.
std::string ascii_word(std::string_view text);

/// Only ASCII letters change.
std::string lower_case(std::string_view text);

std::string joined(std::span<const std::string> parts, std::string_view separator);

/// The number that the whole text spells, if it does. A leading + is fine; NaN and infinity are not numbers.
std::optional<double> to_number(std::string_view text);
std::optional<std::int64_t> to_integer(std::string_view text);

/// For XML and SVG, as content or as an attribute's value.
std::string xml_escaped(std::string_view text);

/// In double quotes, with the escapes that JSON, TOML and Python share.
std::string string_literal(std::string_view text);

/// The words as a POSIX shell needs them, for a command that the user is to type.
std::string shell_command(std::vector<std::string> words);

/// Users' text inside a message: in quotes, on one line, and cut short if it is long.
std::string excerpt(std::string_view text);

/// `; did you mean "x"?` for the candidate nearest to a mistyped word, or nothing if none is near.
std::string suggestion(std::string_view word, std::span<const std::string> candidates);

/// The columns that UTF-8 text takes in a terminal.
int display_width(std::string_view text);

// Quantities as a message or a report shows them.

std::string show_bytes(double bytes);      // "1.2 GB"
std::string show_seconds(double seconds);  // "3.5 hours"
std::string show_count(double count);      // "12,345", or "1.2e+12"

}  // namespace mallownet
