#include "io/datasets/words.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return contains(words, text);
}

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c & 0x80) != 0; }

bool is_place_word(std::string_view word) {
  return is_one_of(
      word, {"rank", "ranking", "ranked", "choice", "place", "position", "pref", "preference", "pick"});
}

bool is_ordinal_ending(std::string_view word) { return is_one_of(word, {"st", "nd", "rd", "th"}); }

int spelled_ordinal(std::string_view word) {
  constexpr std::string_view ordinals[] = {
      "first",     "second",    "third",       "fourth",     "fifth",      "sixth",      "seventh",
      "eighth",    "ninth",     "tenth",       "eleventh",   "twelfth",    "thirteenth", "fourteenth",
      "fifteenth", "sixteenth", "seventeenth", "eighteenth", "nineteenth", "twentieth"};
  for (int place = 1; place <= std::ssize(ordinals); ++place)
    if (const std::string_view ordinal = ordinals[place - 1];
        word == ordinal || (word.starts_with(ordinal) && is_place_word(word.substr(ordinal.size()))))
      return place;
  return 0;
}

int small_number(std::string_view word) {
  return word.size() > 7 ? 0 : static_cast<int>(to_integer(word).value_or(0));
}

// So that a remark such as "first time here" is no rank.
bool is_only_a_place(std::string_view cell) {
  return std::ranges::all_of(words_of(cell), [](const std::string& word) {
    return is_digit(word.front()) || is_ordinal_ending(word) || is_place_word(word) ||
           spelled_ordinal(word) > 0 ||
           is_one_of(word, {"most", "least", "best", "worst", "top", "last", "highest", "lowest", "preferred",
                            "important", "favourite", "favorite"});
  });
}

// Leading apostrophes count as part of a name, so that guarding can always be undone.
std::string_view after_apostrophes(std::string_view name) {
  return name.substr(std::min(name.find_first_not_of('\''), name.size()));
}

// The headings are folded, with spaces between them. Those without a role are asides.
struct Known {
  std::optional<Role> role;
  std::string_view sure;
  std::string_view possible;
};

constexpr Known known_headings[] = {
    {Role::voter,
     "voter assessor respondent id voterid assessorid respondentid responseid userid judgeid raterid "
     "subjectid participantid workerid annotatorid ballotid",
     "user judge rater subject participant name username worker annotator panelist reviewer"},
    {Role::count, "count", "weight weights wt freq frequency counts n votes voters multiplicity"},
    {Role::winner, "winner topitem", "top better preferred chosen"},
    {Role::loser, "loser bottomitem", "bottom worse notpreferred rejected"},
    {Role::item, "item itemid movieid productid candidateid", "candidate alternative option product movie"},
    {Role::rank, "rank ranking", "position place"},
    {Role::rating, "rating", "score stars points"},
    {Role::first, "modela",
     "first left home hometeam playera player1 teama team1 itema item1 optiona option1"},
    {Role::second, "modelb",
     "second right away awayteam playerb player2 teamb team2 itemb item2 optionb option2"},
    {Role::first_score, "firstscore", "leftscore homescore homegoals scorea score1"},
    {Role::second_score, "secondscore", "rightscore awayscore awaygoals scoreb score2"},
    {Role::best, "best bestitem", "most"},
    {Role::worst, "worst worstitem", "least"},
    {std::nullopt, "",
     "timestamp date startdate enddate recordeddate starttime completiontime duration(inseconds) progress "
     "finished collectorid ipaddress email emailaddress firstname lastname precinct age gender sex note "
     "notes comment comments remarks"},
};

struct Sense {
  std::size_t bit;
  bool is_sure;
};

std::multimap<std::string_view, Sense> senses_by_heading() {
  std::multimap<std::string_view, Sense> senses;
  for (const auto& [role, sure, possible] : known_headings)
    for (const bool is_sure : {true, false})
      for (std::string_view rest = is_sure ? sure : possible; !rest.empty();)
        senses.emplace(take_until(rest, ' '),
                       Sense{role ? static_cast<std::size_t>(*role) : role_names.size(), is_sure});
  return senses;
}

}  // namespace

bool is_missing(std::string_view cell) {
  return cell.empty() || cell == "NA" ||
         (cell.size() > 2 && is_one_of(cell, {"N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"}));
}

std::optional<double> cell_number(std::string_view cell) {
  const std::size_t comma = cell.find(',');
  if (comma == cell.npos) return to_number(cell);
  std::string pointed(cell);
  pointed[comma] = '.';
  return to_number(pointed);
}

bool may_have_thousands(std::string_view number) {
  const std::size_t comma = number.find(',');
  return comma != number.npos && comma + 4 == number.size() && std::abs(cell_number(number).value_or(0)) >= 1;
}

std::optional<double> cell_score(std::string_view cell) {
  if (const auto number = cell_number(cell)) return number;
  if (cell.starts_with('\'')) return std::nullopt;
  const std::size_t space = std::min(cell.find(' '), cell.size());
  const std::string_view label = cell.substr(space);
  if (std::ranges::none_of(label, is_digit) &&
      (label.starts_with(" - ") || label.starts_with(" = ") || label.starts_with(" (") ||
       is_one_of(label, {" star", " stars"})))
    if (const auto number = cell_number(cell.substr(0, space))) return number;
  if (const int place = named_place(cell); place > 0 && is_only_a_place(cell)) return place;
  return std::nullopt;
}

bool is_text(std::string_view cell) { return !is_missing(cell) && !cell_score(cell); }

std::optional<std::string> plain_numeral(std::string_view cell) {
  if (cell.empty() || !is_digit(cell.front()) || cell.find_first_of(".,+") == cell.npos) return std::nullopt;
  const auto number = cell_number(cell);
  if (!number || *number != std::floor(*number) || *number >= 1e15 || may_have_thousands(cell))
    return std::nullopt;
  return std::to_string(static_cast<std::int64_t>(*number));
}

bool means_tie(std::string_view cell) {
  const std::vector<std::string> words = words_of(cell);
  return cell == "=" || (!words.empty() && is_one_of(words.front(), {"tie", "tied", "draw", "drawn", "equal",
                                                                     "both", "bothbad", "neither"}));
}

bool means_total(std::string_view cell) {
  return is_one_of(folded(cell), {"total", "totals", "grandtotal", "sum", "average", "averages", "avg",
                                  "mean", "median", "averagerank", "meanrank", "averagerating", "meanrating",
                                  "sd", "stdev", "standarddeviation"});
}

bool means_dislike(std::string_view category) {
  const std::vector<std::string> words = words_of(category);
  return std::ranges::any_of(words, [](const std::string& word) {
    return is_one_of(word, {"no", "not", "disapprove", "disapproved", "disagree", "dislike", "disliked",
                            "dissatisfied", "reject", "rejected", "against", "oppose", "opposed", "bad",
                            "poor", "worst", "negative", "unacceptable"});
  });
}

std::string folded(std::string_view cell) {
  std::string letters = lower_case(cell);
  std::erase_if(letters, [](char c) { return std::string_view(" _-.:#").find(c) != std::string_view::npos; });
  return letters;
}

std::vector<std::string> words_of(std::string_view cell) {
  const std::string text = lower_case(cell);
  std::vector<std::string> words;
  for (auto start = text.begin(); start != text.end();) {
    const auto end = std::find_if_not(start, text.end(), is_digit(*start) ? is_digit : is_letter);
    if (end != start) words.emplace_back(start, end);
    start = std::max(end, start + 1);
  }
  return words;
}

// A question's text comes first and may hold numbers of its own, so the last ordinal counts.
int named_place(std::string_view text) {
  const std::vector<std::string> words = words_of(text);
  int ordinal = 0, numbered = 0;
  for (std::size_t w = 0; w < words.size(); ++w) {
    const std::string_view next = w + 1 < words.size() ? std::string_view(words[w + 1]) : "";
    const int number = small_number(words[w]);
    if (const int place = is_ordinal_ending(next) ? number : spelled_ordinal(words[w]);
        place > 0 && next != "name")
      ordinal = place;
    if (number > 0 && (is_place_word(next) || (w > 0 && is_place_word(words[w - 1])))) numbered = number;
  }
  return ordinal > 0 ? ordinal : numbered;
}

int heading_number(std::string_view heading) {
  if (const int place = named_place(heading); place > 0) return place;
  int number = -1;
  for (const std::string& word : words_of(heading))
    if (is_digit(word.front())) number = small_number(word);
  return number;
}

Markers::Markers(std::span<const std::string> more, bool with_usual) {
  if (with_usual) words_ = {"undervote", "overvote", "skipped"};
  for (const std::string& word : more)
    if (const auto number = cell_number(trimmed(word)))
      numbers_.push_back(*number);
    else
      words_.push_back(lower_case(composed(trimmed(word)).value_or("")));
}

bool looks_like_formula(std::string_view name) { return after_apostrophes(name).find_first_of("=+-@") == 0; }

bool is_mistakable_item(std::string_view name) {
  name = after_apostrophes(name);
  return !name.empty() &&
         (is_missing(name) || Markers().has(name) || name.find('|') != name.npos || plain_numeral(name) ||
          means_total(name) || looks_like_set(name) || name.starts_with("rank_"));
}

bool is_mistakable_heading(std::string_view name) {
  name = after_apostrophes(name);
  const HeadingMeaning meaning(name);
  return !name.empty() && (meaning.may_be(Role::voter) || meaning.is(Role::count) || names_rows(name) ||
                           Markers().has(name) || (!is_text(name) && !to_number(name)));
}

std::string_view unguarded(std::string_view cell) {
  const bool is_guarded = cell.starts_with('\'') && (looks_like_formula(cell) || is_mistakable_item(cell) ||
                                                     is_mistakable_heading(cell));
  return cell.substr(is_guarded);
}

HeadingMeaning::HeadingMeaning(std::string_view heading) {
  static const auto senses = senses_by_heading();
  for (auto [sense, end] = senses.equal_range(folded(heading)); sense != end; ++sense) {
    possible_[sense->second.bit] = true;
    sure_[sense->second.bit] = sense->second.is_sure;
  }
}

bool names_rows(std::string_view heading) {
  const std::string text = lower_case(heading);
  return text.empty() || text == "unnamed: 0" || text == "row.names" || text == "#";
}

}  // namespace mallownet
