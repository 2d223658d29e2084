#pragma once

#include <optional>
#include <string>
#include <string_view>

// What the text of a CSV cell can stand for.
namespace mallownet {

/// Empty, or R's NA and the like.
bool is_missing(std::string_view cell);
/// With a decimal point or a decimal comma.
std::optional<double> cell_number(std::string_view cell);
/// Neither missing nor a number.
bool is_text(std::string_view cell);

/// Without letter case, spaces and small punctuation. Headings are compared in this form.
std::string folded(std::string_view cell);

bool names_winner(std::string_view heading);
bool names_loser(std::string_view heading);
bool names_count(std::string_view heading);
/// What R and pandas write above their row names.
bool names_row(std::string_view heading);
bool names_voter(std::string_view heading);
/// Such as "judge", which could be an item too.
bool may_name_voter(std::string_view heading);
/// 3 for "rank 3", "V3", "3rd" or "third choice", and 0 for a heading that names no place.
int named_place(std::string_view heading);

}  // namespace mallownet
