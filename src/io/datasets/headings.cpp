#include "io/datasets/headings.hpp"

#include <map>
#include <optional>

#include "io/datasets/words.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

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
