#include "io/datasets/csv_words.hpp"

#include <algorithm>
#include <charconv>

#include "support/text.hpp"

namespace mallownet {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

}  // namespace

bool is_missing(std::string_view cell) {
  return cell.empty() || cell == "NA" ||
         (cell.size() > 2 && is_one_of(cell, {"N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL"}));
}

std::optional<double> cell_number(std::string_view cell) {
  const std::size_t comma = cell.find(',');
  if (comma == cell.npos) return to_number(cell);
  std::string pointed(cell);
  pointed[comma] = '.';
  return to_number(pointed);
}

bool is_text(std::string_view cell) { return !is_missing(cell) && !cell_number(cell); }

std::string folded(std::string_view cell) {
  std::string letters = lower_case(cell);
  std::erase_if(letters, [](char c) { return std::string_view(" _-.:#").find(c) != std::string_view::npos; });
  return letters;
}

bool names_winner(std::string_view heading) {
  return is_one_of(folded(heading), {"winner", "topitem", "top", "better", "preferred", "chosen"});
}

bool names_loser(std::string_view heading) {
  return is_one_of(folded(heading), {"loser", "bottomitem", "bottom", "worse", "notpreferred", "rejected"});
}

bool names_count(std::string_view heading) { return folded(heading) == "count"; }

bool names_row(std::string_view heading) {
  return is_one_of(lower_case(heading), {"", "unnamed: 0", "row.names", "#"});
}

bool names_voter(std::string_view heading) {
  return is_one_of(folded(heading),
                   {"voter", "assessor", "respondent", "id", "voterid", "assessorid", "respondentid",
                    "userid", "judgeid", "raterid", "subjectid", "participantid"});
}

bool may_name_voter(std::string_view heading) {
  return is_one_of(folded(heading), {"user", "judge", "rater", "subject", "participant", "name"});
}

int named_place(std::string_view heading) {
  constexpr std::string_view ordinals[] = {"first", "second",  "third",  "fourth", "fifth",
                                           "sixth", "seventh", "eighth", "ninth",  "tenth"};
  const std::string letters = folded(heading);
  for (int place = 1; place <= std::ssize(ordinals); ++place)
    if (letters.starts_with(ordinals[place - 1])) return place;
  int place = 0;
  if (const std::size_t digits = letters.find_first_of("0123456789"); digits != std::string::npos)
    std::from_chars(&letters[digits], letters.data() + letters.size(), place);
  return place;
}

}  // namespace mallownet
