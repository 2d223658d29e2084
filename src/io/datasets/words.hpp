#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mallownet/dataset_file.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

// What the text of a cell can stand for.
namespace mallownet {

/// Whether the word is one of these, which have spaces between them.
bool is_among(std::string_view word, std::string_view words);

/// Whether the cell is empty, or is R's NA or the like.
bool is_missing(std::string_view cell);
/// The number may have a decimal point or a decimal comma.
std::optional<double> cell_number(std::string_view cell);
/// Whether it is a number such as "1,200", which is 1.2 or 1200.
bool may_have_thousands(std::string_view number);
/// A number, or one with a label: "2nd choice", "4 - Good".
std::optional<double> cell_score(std::string_view cell);
/// A score, a tied rank such as "=2", "2=" or "T2", or the start of a band such as "201-225" or "501+".
/// Items are called "T2" too, so this is only for cells that are known to hold ranks.
std::optional<double> cell_rank(std::string_view cell);
/// The second number less the first, in a result such as "2-1", "2:1" or "½–½".
std::optional<double> second_lead(std::string_view cell);
/// Whether the cell is neither missing nor a score.
bool is_text(std::string_view cell);
/// "2" for the "2.0" of pandas, and "100000" for R's "1e+05". Any other spelling stays as it is.
std::string plain_spelling(std::string_view cell);

/// These marks can separate the items of a list in one cell. The last is a data frame's name_mark.
inline constexpr std::string_view list_marks = ";>,\x1F";
inline bool may_be_list(std::string_view cell) { return cell.find_first_of(list_marks) != cell.npos; }
/// Whether it starts a set, tuple or list of names, as "{a, b}" and "('a'" do, and "(500) Days" does not.
bool opens_group(std::string_view cell);

/// Removes letter case, spaces and small punctuation. Headings are compared in this form.
std::string folded(std::string_view cell);
/// Its runs of letters and of digits, in lower case.
std::vector<std::string> words_of(std::string_view cell);
/// Whether one of the cell's words is among these.
bool has_word(std::string_view cell, std::string_view words);

/// 3 for "rank 3", "3rd" or "Fruit [third choice]", and -1 for text that names no place.
int named_place(std::string_view text);
/// Its place, or else its last number, as in "V3" or "Q1_3". It is -1 if there is neither.
int heading_number(std::string_view heading);

/// The cells that stand where an item or a score could, and mean that there is none.
class Markers {
 public:
  explicit Markers(std::span<const std::string> more = {}, bool with_usual = true);
  bool has(std::string_view cell) const {
    for (const std::string& word : words_)
      if (word.size() == cell.size() && word == lower_case(cell)) return true;
    return !numbers_.empty() && contains(numbers_, cell_number(cell).value_or(NAN));
  }

 private:
  std::vector<std::string> words_;
  std::vector<double> numbers_;
};

// An apostrophe in front marks a name that a spreadsheet or the reader would take for something else.

bool looks_like_formula(std::string_view name);
bool is_mistakable_item(std::string_view name);
bool is_mistakable_heading(std::string_view name);
/// Takes that apostrophe off.
std::string_view unguarded(std::string_view cell);

/// How plainly a heading says what its column is for.
enum class Meaning { none, possible, sure };
Meaning meaning_of(std::string_view heading);
/// Whether the heading can mean little else than this role.
bool surely_heads(std::string_view heading, Role role);
/// This also holds where the heading could name an item, as "judge" or "weight" could.
bool may_head(std::string_view heading, Role role);
/// Whether it tells of the voter or the occasion, as "timestamp" does.
bool is_aside(std::string_view heading);
/// Whether it is what R and pandas write above their row names.
bool names_rows(std::string_view heading);

}  // namespace mallownet
