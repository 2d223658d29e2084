// One function for each layout, which finds its columns and makes ballots of its rows. Their table is at the
// end.
#include "io/datasets/layouts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/datasets/ballot_box.hpp"
#include "io/datasets/picker.hpp"

namespace mallownet {
namespace {

// Items with their scores, of which the lowest is the best.
using Scores = std::vector<std::pair<double, Item>>;

Chain chain_of(Scores& scores) {
  std::ranges::sort(scores);
  Chain chain;
  chain.reserve(scores.size() + 1);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (i == 0 || scores[i].first != scores[i - 1].first) chain.emplace_back();
    chain.back().push_back(scores[i].second);
  }
  return chain;
}

// Reads a filled cell. Ranks go from 1 to `last_rank`. Where that is 0 the cell is a rating, and is negated.
double score_in(BallotBox& box, int column, double last_rank = 0) {
  const auto score = last_rank > 0 ? cell_rank(box[column]) : cell_score(box[column]);
  if (!score)
    box.reject_cell(column, "is not a number", Setting::ignore);
  else if (last_rank > 0 && (*score < 1 || *score > last_rank))
    box.reject_cell(column,
                    std::isinf(last_rank) ? "is not a rank, since those start at 1"
                                          : fmt::format("is not a rank from 1 to {}", last_rank),
                    Setting::ignore);
  if (last_rank == 0) box.require_plain_number(column);
  return score.value_or(0) * (last_rank > 0 ? 1 : -1);
}

// Adds a place that holds one item, several as a|b, or a data frame's list of tied items.
void add_place(BallotBox& box, Chain& chain, std::string_view cell) {
  if (opens_group(cell)) box.reject(excerpt(cell) + " seems to be a tie; write one as a|b");
  const char mark = cell.starts_with(name_mark) || unguarded(cell).size() < cell.size() ? name_mark : '|';
  Group group;
  while (!cell.empty())
    if (const std::string_view name = trimmed(take_until(cell, mark)); box.is_filled(name))
      group.push_back(box.item_named(name));
  if (!group.empty()) chain.push_back(std::move(group));
}

void add_comparison(BallotBox& box, int winner, int loser) {
  if (box[winner] == box[loser])
    return box.reject(excerpt(box[winner]) + " is compared with itself, which is a cycle");
  Chain chain(2);
  chain[0].push_back(box.item_named(box[winner]));
  chain[1].push_back(box.item_named(box[loser]));
  box.add(std::move(chain));
}

// Whether both cells name an item. If not, the row is rejected, or left out if it has a marker or is blank.
bool has_both(BallotBox& box, int a, int b) {
  const bool has_a = box.is_filled(box[a]), has_b = box.is_filled(box[b]);
  if (has_a && has_b) return true;
  if ((box.sheet.is_gap(box[a]) || box.sheet.is_gap(box[b])) && box.row().used_size() > 0)
    box.reject("a comparison needs two items; fill in or remove the row");
  else
    ++box.ballots.reading.rows;
  return false;
}

void read_pairs(BallotBox& box) {
  Roles& roles = box.roles;
  const bool is_told = roles[Role::winner] >= 0 || roles[Role::loser] >= 0;
  if (box.sheet.header.empty() && !is_told) {
    if (roles.free.size() == 3 && roles.is_open(Role::voter)) roles.play(Role::voter, roles.free[0]);
    if (roles.free.size() == 2)
      roles.play(Role::winner, roles.free[0]), roles.play(Role::loser, roles.free[0]);
  }
  const int winner = roles.require(Role::winner), loser = roles.require(Role::loser);
  if (const ColumnList rest = roles.unexplained(); !is_told && roles.is_open(Role::voter) && !rest.empty())
    box.sheet.doubt(rest[0], "could be the voter, since no other column is", Setting::no_voters);
  while (box.next_row())
    if (has_both(box, winner, loser)) add_comparison(box, winner, loser);
}

void read_orders(BallotBox& box) {
  box.roles.items = find_places(box.roles);
  while (box.next_row()) {
    Chain chain;
    chain.reserve(box.roles.items.size() + 1);
    for (const int column : box.roles.items) add_place(box, chain, box[column]);
    box.add(std::move(chain));
  }
}

void read_scores(BallotBox& box) {
  const Sheet& sheet = box.sheet;
  const ColumnList& columns = box.roles.items = find_scored_items(box.roles);
  const int items = int_size(columns), last_column = std::ranges::max(columns);
  box.ballots.name_in_order(sheet.header.empty() ? ItemNames(items).all() : sheet.names(columns));
  // The columns that were asked for may be only some of those that were ranked.
  const int last_rank = sheet.options.layout != Layout::ranks ? 0
                        : sheet.options.columns.empty()       ? items
                                                              : sheet.width();
  for (Scores scores; box.next_row(); scores.clear()) {
    if (box.row().size() <= last_column)
      box.reject(
          fmt::format("the row has {} cells, but the table has {} columns", box.row().size(), sheet.width()));
    for (Item item = 0; item < items && !box.ballot().fault; ++item)
      if (box.is_filled(box[columns[item]]))
        scores.emplace_back(score_in(box, columns[item], last_rank), item);
    box.add(chain_of(scores));
  }
}

void read_long(BallotBox& box) {
  Roles& roles = box.roles;
  const int voter = roles.require(Role::voter), item_column = roles.require(Role::item);
  if (roles[Role::rank] < 0 && roles[Role::rating] < 0) roles.find(Role::rank), roles.find(Role::rating);
  const int rank = roles[Role::rank], rating = roles[Role::rating], column = std::max(rank, rating);
  if (rank >= 0 && rating >= 0) roles.refuse_rivals(rank, rating, "order");
  if (column < 0) box.sheet.fail("no column is known to have the role rank or rating", Setting::roles);

  std::vector<Ballot>& ballots = box.ballots.rows;
  std::vector<Scores> scores;
  std::size_t item_rows = 0;
  while (box.next_row()) {
    if (!box.is_filled(box[item_column])) {
      ++box.ballots.reading.rows;
      continue;
    }
    ++item_rows;
    const Ballot& ballot = box.ballot();
    scores.resize(ballots.size());
    const Item item = box.item_named(box[item_column]);
    if (box.is_filled(box[column]))
      scores[&ballot - ballots.data()].emplace_back(score_in(box, column, rank >= 0 ? HUGE_VAL : 0), item);
  }
  if (item_rows > 0 && ballots.size() == item_rows)
    box.sheet.doubt(voter, "has a different value in every row, so it is not the voter", Setting::roles);
  for (std::size_t b = 0; b < ballots.size(); ++b) ballots[b].chains.push_back(chain_of(scores[b]));
}

// How far the second side is ahead, by the cell that gives the result. Only the sign counts.
double lead_in(BallotBox& box, const Picker& pick, int winner) {
  const int side = pick(box.row(), winner);
  if (side != Picker::unknown) return side == Picker::draw ? 0 : side - 0.5;
  if (const auto lead = second_lead(box[winner])) {
    if (box.roles[Role::first] > box.roles[Role::second] && !box.sheet.options.roles.contains(Role::first))
      box.reject_cell(winner, "could start with either side's score; say which side is first",
                      Setting::roles);
    return *lead;
  }
  const std::vector<std::string> words = words_of(box[winner]);
  if (words.empty() ? box[winner] != "="
                    : !is_among(words[0], "tie tied draw drawn equal both bothbad neither"))
    box.reject(fmt::format("the winner {} is not one of the row's items, a side's heading, a score or a tie",
                           excerpt(box[winner])),
               Setting::ignore);
  return 0;
}

void read_matches(BallotBox& box) {
  Roles& roles = box.roles;
  const int first = roles.require(Role::first), second = roles.require(Role::second);
  const bool are_scores_told = roles[Role::first_score] >= 0 || roles[Role::second_score] >= 0;
  if (are_scores_told && roles[Role::winner] >= 0)
    box.sheet.fail("give the winner or the scores, not both", Setting::roles);
  const bool has_scores =
      are_scores_told || (roles.find(Role::winner) < 0 && !roles.headed(Role::first_score).empty());
  const int result = roles.require(has_scores ? Role::first_score : Role::winner),
            second_score = has_scores ? roles.require(Role::second_score) : -1;
  const Picker pick(box.sheet, {first, second}, ColumnList(!has_scores, result));
  while (box.next_row()) {
    if (!has_both(box, first, second)) continue;
    if (!box.is_filled(box[result]) || (has_scores && !box.is_filled(box[second_score])))
      ++box.ballots.reading.rows;
    else if (const double lead = has_scores ? score_in(box, result) - score_in(box, second_score)
                                            : lead_in(box, pick, result);
             lead == 0)
      ++box.ballots.reading.ties;
    else
      lead < 0 ? add_comparison(box, first, second) : add_comparison(box, second, first);
  }
}

void read_best_worst(BallotBox& box) {
  Roles& roles = box.roles;
  const int worst_column = roles.find(Role::worst),
            best_column = worst_column < 0 ? roles.require(Role::best) : roles.find(Role::best);
  const ColumnList& shown = roles.items = find_items_shown(roles);
  const Picker pick(box.sheet, shown,
                    those_of({best_column, worst_column}, [](int column) { return column >= 0; }));
  const auto picked_in = [&](int column) {
    if (!box.is_filled(box[column])) return Picker::unknown;
    const int index = pick(box.row(), column);
    if (index < 0 || !box.sheet.is_filled(box[shown[index]]))
      box.reject_cell(column, "is not one of the items shown");
    return index;
  };
  while (box.next_row()) {
    const int best = picked_in(best_column), worst = picked_in(worst_column);
    if (best < 0 && worst < 0) {
      ++box.ballots.reading.rows;
      continue;
    }
    if (best == worst) box.reject("one item is both the best and the worst");
    Chain chain(3);
    for (int i = 0; i < int_size(shown); ++i)
      if (box.is_filled(box[shown[i]]))
        chain[i == best ? 0 : i == worst ? 2 : 1].push_back(box.item_named(box[shown[i]]));
    box.add(std::move(chain));
  }
}

// In brackets, as Python and JSON write a list, a name may be in quotes, and None is a gap.
void add_list(BallotBox& box, std::string_view list, char mark) {
  const bool in_brackets = (mark == ',' || mark == ' ') && ((list.starts_with('[') && list.ends_with(']')) ||
                                                            (list.starts_with('(') && list.ends_with(')')));
  if (in_brackets) list = list.substr(1, list.size() - 2);
  if ((mark == '>' && contains(list, '=')) ||
      (mark == ' ' && (list.find_first_of("=<~") != list.npos || list.find("| ") != list.npos)))
    box.reject("the list has a sign that is not read; write tied items as a|b");
  Chain chain;
  chain.reserve(std::ranges::count(list, mark) + 2);  // The unlisted items may make one more place.
  while (!(list = trimmed(list)).empty())
    if (const char quote = list[0]; in_brackets && (quote == '\'' || quote == '"')) {
      take_until(list, quote);
      add_place(box, chain, take_until(list, quote));
      if (!trimmed(take_until(list, mark)).empty()) box.reject("the list has a stray quote");
    } else if (const std::string_view place = trimmed(take_until(list, mark));
               !in_brackets || place != "None") {
      add_place(box, chain, place);
    }
  box.add(std::move(chain));
}

// Cells that only look like lists, such as whole lines of a table, start or end with a time or an id, which
// no other row has.
bool has_ids_in_lists(const std::vector<Ballot>& ballots, int items) {
  constexpr std::size_t fewest_rows = 3;
  std::vector<int> mentions(items);
  for (const Ballot& ballot : ballots)
    for (const Group& group : ballot.chains[0]) ++mentions[group[0]];
  const auto are_ids = [&](bool at_end) {
    return std::ranges::all_of(ballots, [&](const Ballot& ballot) {
      const Chain& chain = ballot.chains[0];
      return chain.size() > 1 && mentions[chain[at_end ? chain.size() - 1 : 0][0]] == 1;
    });
  };
  return ballots.size() >= fewest_rows && (are_ids(false) || are_ids(true));
}

// The mark that most cells hold separates the items. Names have spaces too, so those separate only in a
// column that the user named, and that has no other mark.
void read_lists(BallotBox& box) {
  const Sheet& sheet = box.sheet;
  Roles& roles = box.roles;
  const bool is_told = !roles.items.empty();
  if (!is_told)
    roles.items = those_of(roles.unexplained(), [&](int c) {
      return sheet.share(c, may_be_list) > (roles.free.size() > 1 ? 0.5 : 0);
    });
  if (roles.items.size() != 1)
    sheet.fail("it is not clear which one column holds lists, such as a;b;c", Setting::columns);
  const int column = roles.items[0];
  const auto rows_with = [&](char mark) {
    return std::ranges::count_if(
        sheet.rows, [&](const CellRow& row) { return row[column].find(mark) != std::string_view::npos; });
  };
  char mark = std::ranges::max(list_marks, {}, rows_with);
  if (rows_with(mark) == 0) mark = ' ';
  if (mark == ' ' && rows_with(mark) == 0) sheet.doubt(column, "holds no list, such as a;b;c");
  while (box.next_row())
    add_list(box, box[column], box[column].starts_with(name_mark) || mark == name_mark ? place_mark : mark);

  const bool is_whole_line = sheet.width() == 1 && !sheet.cells.is_frame;
  const auto is_heading = [](const std::string& word) { return meaning_of(word) == Meaning::sure; };
  if (is_whole_line && sheet.cells.records.size() == 1 && !sheet.options.header &&
      std::ranges::any_of(words_of(sheet.rows[0][0]), is_heading))
    sheet.fail("the only row may be a header", Setting::header);
  if ((mark == ',' || mark == ';') && (is_whole_line || !is_told) &&
      ((is_whole_line && contains(sheet.headings[0], mark) && !sheet.header[0].has_quotes) ||
       has_ids_in_lists(box.ballots.rows, box.item_count())))
    sheet.doubt(column, "seems to hold more than items; name the column of lists");
}

}  // namespace

const std::vector<LayoutEntry>& layouts() {
  using enum Role;
  static const std::vector<LayoutEntry> table{
      {"pairs",
       RowKind::comparison,
       {winner, loser},
       read_pairs,
       "reads a row as one comparison. Roles: winner, loser"},
      {"ranks",
       RowKind::scores,
       {},
       read_scores,
       "reads a column as an item, and a row as a voter's ranks (1 is best)"},
      {"orders", RowKind::order, {}, read_orders, "reads a row as a voter's items, best first"},
      {"ratings",
       RowKind::scores,
       {},
       read_scores,
       "reads a column as an item, and a row as a voter's ratings (higher is better)"},
      {"long",
       RowKind::one_score,
       {item, rank, rating},
       read_long,
       "reads a row as one voter's score for one item. Roles: voter, item, and rank or rating"},
      {"matches",
       RowKind::comparison,
       {first, second, winner, first_score, second_score},
       read_matches,
       "reads a row as one match. Roles: first, second, and winner or first_score and second_score"},
      {"best-worst",
       RowKind::choice,
       {best, worst},
       read_best_worst,
       "reads a row as the items shown, and the picks among them. Roles: best, worst"},
      {"lists",
       RowKind::order,
       {},
       read_lists,
       "reads a row as a voter whose whole order is in one cell, such as a;b;c"},
  };
  return table;
}

}  // namespace mallownet
