#include "io/datasets/words.hpp"

#include <algorithm>
#include <charconv>

#include "io/datasets/summaries.hpp"

namespace mallownet {
namespace {

constexpr std::string_view place_words = "rank ranking ranked choice place position pref preference pick",
                           ordinal_endings = "st nd rd th";

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c & 0x80) != 0; }

// 3 for "third" or "thirdchoice", and -1 for any other word.
int spelled_ordinal(std::string_view word) {
  std::string_view ordinals =
      "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
      "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";
  for (int place = 1; word.size() > 4 && !ordinals.empty(); ++place)
    if (const std::string_view ordinal = take_until(ordinals, ' ');
        word == ordinal || (word.starts_with(ordinal) && is_among(word.substr(ordinal.size()), place_words)))
      return place;
  return -1;
}

int small_number(std::string_view word) {
  constexpr std::size_t most_digits = 7;
  return word.size() > most_digits ? 0 : static_cast<int>(to_integer(word).value_or(0));
}

// A remark such as "first time here" names a place too, but it is no rank.
bool is_only_a_place(std::string_view cell) {
  return std::ranges::all_of(words_of(cell), [](const std::string& word) {
    return is_digit(word.front()) || is_among(word, ordinal_endings) || is_among(word, place_words) ||
           spelled_ordinal(word) > 0 ||
           is_among(word,
                    "most least best worst top last highest lowest preferred important favourite favorite");
  });
}

// Leading apostrophes count as part of a name, so that guarding can always be undone.
std::string_view after_apostrophes(std::string_view name) {
  return name.substr(std::min(name.find_first_not_of('\''), name.size()));
}

// The folded headings of each role, in the order of the enum Role.
constexpr struct {
  std::string_view sure, possible;
} known_headings[] = {
    {"voter assessor respondent id voterid assessorid respondentid responseid userid judgeid raterid "
     "subjectid participantid workerid annotatorid ballotid",
     "user judge rater subject participant name username worker annotator panelist reviewer"},
    {"count", "weight weights wt freq frequency counts n votes voters multiplicity"},
    {"winner topitem", "top better preferred chosen"},
    {"loser bottomitem", "bottom worse notpreferred rejected"},
    {"item itemid movieid productid candidateid", "candidate alternative option product movie"},
    {"rank ranking", "position place"},
    {"rating", "score stars points"},
    {"modela", "first left home hometeam playera player1 teama team1 itema item1 optiona option1"},
    {"modelb", "second right away awayteam playerb player2 teamb team2 itemb item2 optionb option2"},
    {"firstscore", "leftscore homescore homegoals scorea score1"},
    {"secondscore", "rightscore awayscore awaygoals scoreb score2"},
    {"best bestitem", "most"},
    {"worst worstitem", "least"},
};

}  // namespace

bool is_among(std::string_view word, std::string_view words) {
  while (!words.empty())
    if (take_until(words, ' ') == word) return true;
  return false;
}

// This runs on every cell, so the first letter rules out most of them.
bool is_missing(std::string_view cell) {
  return cell.empty() || ((cell[0] == 'N' || cell[0] == 'n' || cell[0] == '#' || cell[0] == '<') &&
                          cell.size() < 5 && is_among(cell, "NA N/A n/a #N/A <NA> NaN nan NULL null"));
}

std::optional<double> cell_number(std::string_view cell) {
  // Most cells are ranks, and a whole number is much quicker to read.
  if (unsigned whole = 0;
      std::from_chars(cell.begin(), cell.end(), whole) == std::from_chars_result{cell.end(), {}})
    return whole;
  const std::size_t comma = cell.find(',');
  return comma == cell.npos ? to_number(cell) : to_number(std::string(cell).replace(comma, 1, "."));
}

bool may_have_thousands(std::string_view number) {
  return number.size() > 4 && number.find(',') == number.size() - 4 &&
         std::abs(cell_number(number).value_or(0)) >= 1;
}

std::optional<double> cell_score(std::string_view cell) {
  if (const auto number = cell_number(cell); number || cell.starts_with('\'')) return number;
  std::string_view label = cell;
  const auto number = cell_number(take_until(label, ' '));
  if (number && std::ranges::none_of(label, is_digit) &&
      (label.starts_with("- ") || label.starts_with("= ") || label.starts_with('(') ||
       is_among(label, "star stars")))
    return number;
  if (const int place = named_place(cell); place > 0 && is_only_a_place(cell)) return place;
  return std::nullopt;
}

std::optional<double> cell_rank(std::string_view cell) {
  if (const auto score = cell_score(cell)) return score;
  cell = unguarded(cell);
  const std::size_t start = std::min(cell.find_first_of("0123456789"), cell.size()),
                    end = std::min(cell.find_first_not_of("0123456789", start), cell.size());
  const bool is_tied = is_among(trimmed(cell.substr(0, start)), "= T T-") && end == cell.size();
  const bool is_band = start == 0 && (is_among(cell.substr(end), "= +") ||
                                      (second_lead(cell) > 0 && cell.find(':') == cell.npos));
  return is_tied || is_band ? to_number(cell.substr(start, end - start)) : std::nullopt;
}

std::optional<double> second_lead(std::string_view cell) {
  for (const std::string_view mark : {"-", "–", ":"})
    if (const std::size_t at = cell.find(mark); at != cell.npos) {
      const std::string_view first = trimmed(cell.substr(0, at)),
                             second = trimmed(cell.substr(at + mark.size()));
      if (first == second && is_among(first, "½ 1/2")) return 0;
      if (cell_number(first) >= 0 && cell_number(second) >= 0)
        return *cell_number(second) - *cell_number(first);
    }
  return std::nullopt;
}

bool is_text(std::string_view cell) { return !is_missing(cell) && !cell_score(cell); }

std::string plain_spelling(std::string_view cell) {
  constexpr double most_exact = 1e15;
  const bool may_be_float =
      cell.find_first_of(".,+") != cell.npos && is_digit(cell[0]) && !may_have_thousands(cell);
  const double number = may_be_float ? cell_number(cell).value_or(NAN) : NAN;
  return number == std::floor(number) && number < most_exact ? std::to_string(std::llround(number))
                                                             : std::string(cell);
}

bool opens_group(std::string_view cell) {
  if (cell.empty() || !contains(std::string_view("([{"), cell[0])) return false;
  const std::size_t close = cell.find_first_of(")]}");
  return close == cell.npos || cell.find_first_of(",;|") < close || cell.find_first_of("'\"") == 1;
}

std::string folded(std::string_view cell) {
  std::string letters = lower_case(cell);
  std::erase_if(letters, [](char c) { return contains(std::string_view(" _-.:#"), c); });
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

bool has_word(std::string_view cell, std::string_view words) {
  return std::ranges::any_of(words_of(cell), [&](const std::string& word) { return is_among(word, words); });
}

// A question's text comes first and may hold numbers of its own, so the last ordinal counts.
int named_place(std::string_view text) {
  const std::vector<std::string> words = words_of(text);
  int ordinal = -1, numbered = -1;
  for (std::size_t w = 0; w < words.size(); ++w) {
    const std::string_view next = w + 1 < words.size() ? std::string_view(words[w + 1]) : "";
    const int number = small_number(words[w]);
    if (const int place = number > 0 && is_among(next, ordinal_endings) ? number : spelled_ordinal(words[w]);
        place > 0 && next != "name")
      ordinal = place;
    if (number > 0 && (is_among(next, place_words) || (w > 0 && is_among(words[w - 1], place_words))))
      numbered = number;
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
         (is_missing(name) || Markers().has(name) || contains(name, '|') || plain_spelling(name) != name ||
          names_summary(name) || opens_group(name) || name.starts_with("rank_"));
}

bool is_mistakable_heading(std::string_view name) {
  name = after_apostrophes(name);
  return !name.empty() && (may_head(name, Role::voter) || surely_heads(name, Role::count) ||
                           names_rows(name) || Markers().has(name) || (!is_text(name) && !to_number(name)));
}

std::string_view unguarded(std::string_view cell) {
  return cell.substr(cell.starts_with('\'') &&
                     (looks_like_formula(cell) || is_mistakable_item(cell) || is_mistakable_heading(cell)));
}

Meaning meaning_of(std::string_view heading) {
  bool is_possible = is_aside(heading);
  for (const std::string word = folded(heading); const auto& [sure, possible] : known_headings) {
    if (is_among(word, sure)) return Meaning::sure;
    is_possible |= is_among(word, possible);
  }
  return is_possible ? Meaning::possible : Meaning::none;
}

bool surely_heads(std::string_view heading, Role role) {
  return is_among(folded(heading), known_headings[static_cast<int>(role)].sure);
}

bool may_head(std::string_view heading, Role role) {
  return surely_heads(heading, role) ||
         is_among(folded(heading), known_headings[static_cast<int>(role)].possible);
}

bool is_aside(std::string_view heading) {
  return is_among(
      folded(heading),
      "timestamp date startdate enddate recordeddate starttime completiontime duration(inseconds) "
      "progress finished collectorid ipaddress email emailaddress firstname lastname precinct age "
      "gender sex note notes comment comments remarks");
}

bool names_rows(std::string_view heading) {
  return heading.empty() || heading == "#" || is_among(folded(heading), "unnamed0 rownames");
}

}  // namespace mallownet
