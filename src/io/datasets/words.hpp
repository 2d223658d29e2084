#pragma once

#include <bitset>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mallownet/dataset_file.hpp"

// What the text of a cell can stand for.
namespace mallownet {

/// What can part the items of a list in one cell. The one that most of a column's cells hold counts.
inline constexpr std::string_view list_marks = ";>,";

/// Empty, or R's NA and the like.
bool is_missing(std::string_view cell);
/// The number may have a decimal point or a decimal comma.
std::optional<double> cell_number(std::string_view cell);
/// Such as "1,200", which is 1.2 or 1200.
bool may_have_thousands(std::string_view number);
inline constexpr std::string_view thousands_in_doubt =
    "may have a decimal comma or a thousands separator; write it with a point or with neither";
/// A number, or one with a label: "2nd choice", "4 - Good".
std::optional<double> cell_score(std::string_view cell);
inline bool is_worded_score(std::string_view cell) { return !cell_number(cell) && cell_score(cell); }
/// Neither missing nor a score.
bool is_text(std::string_view cell);
/// "2" for the "2.0" of pandas, and "100000" for R's "1e+05". Nothing for any other spelling.
std::optional<std::string> plain_numeral(std::string_view cell);

inline bool may_be_list(std::string_view cell) { return cell.find_first_of(list_marks) != cell.npos; }

inline bool looks_like_set(std::string_view cell) {
  return cell.starts_with('{') && cell.find(',') != cell.npos;
}

bool means_tie(std::string_view cell);
bool means_total(std::string_view cell);
/// Such as "Disapproved" or "Very poor".
bool means_dislike(std::string_view category);

/// Without letter case, spaces and small punctuation. Headings are compared in this form.
std::string folded(std::string_view cell);
/// Its runs of letters and of digits, in lower case.
std::vector<std::string> words_of(std::string_view cell);

/// 3 for "rank 3", "3rd" or "Fruit [third choice]", and 0 for text that names no place.
int named_place(std::string_view text);
/// Its place, or else its last number, as in "V3" or "Q1_3". -1 if it has neither.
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
/// Without that apostrophe.
std::string_view unguarded(std::string_view cell);

/// What the table of known headings says of one.
class HeadingMeaning {
 public:
  explicit HeadingMeaning(std::string_view heading);

  /// It can mean little else.
  bool is(Role role) const { return sure_[static_cast<int>(role)]; }
  /// This also holds where the heading could name an item, as "judge" or "weight" could.
  bool may_be(Role role) const { return possible_[static_cast<int>(role)]; }
  /// It tells of the voter or the occasion, as "timestamp" does.
  bool is_aside() const { return possible_[role_names.size()]; }
  bool is_known() const { return possible_.any(); }

 private:
  std::bitset<role_names.size() + 1> sure_, possible_;
};

/// What R and pandas write above their row names.
bool names_rows(std::string_view heading);

}  // namespace mallownet
