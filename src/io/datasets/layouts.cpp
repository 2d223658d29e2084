#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/datasets/ballot_box.hpp"
#include "io/problems/evidence.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

// One function for each layout, from a sheet's rows to ballots.
namespace mallownet {
namespace {

// Lower is better.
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

// Reads a filled cell. Ranks go from 1 to `last_rank`. Without that the cell is a rating, and is negated.
double score_in(BallotBox& box, const CellRow& row, int column, std::optional<double> last_rank,
                Ballot& ballot) {
  const std::string_view cell = row[column];
  const auto reject = [&](std::string_view cause, Setting remedy) {
    ballot.reject({row.line, fmt::format("{} under {} {}", excerpt(cell), box.sheet().title(column), cause),
                   remedy, std::string(cell)});
  };
  const std::optional<double> score = cell_score(cell);
  if (!score)
    reject("is not a number", Setting::ignore);
  else if (!last_rank && may_have_thousands(cell))
    reject(thousands_in_doubt, Setting::none);
  else if (last_rank && (*score < 1 || *score > *last_rank))
    reject(std::isinf(*last_rank) ? "is not a rank, since those start at 1"
                                  : fmt::format("is not a rank from 1 to {}", *last_rank),
           Setting::ignore);
  return score.value_or(0) * (last_rank ? 1 : -1);
}

// Adds a place that holds one item, or several as a|b.
void add_place(BallotBox& box, Chain& chain, std::string_view cell) {
  Group group;
  const bool is_one_name = unguarded(cell).size() < cell.size();
  while (!cell.empty())
    if (const std::string_view name = trimmed(take_until(cell, is_one_name ? '\0' : '|'));
        box.is_filled(name))
      group.push_back(box.item_named(name));
  if (!group.empty()) chain.push_back(std::move(group));
}

void add_comparison(BallotBox& box, const CellRow& row, std::string_view winner, std::string_view loser) {
  if (winner == loser) return box.reject(row, excerpt(winner) + " is compared with itself, which is a cycle");
  Chain chain(2);
  chain[0].push_back(box.item_named(winner));
  chain[1].push_back(box.item_named(loser));
  box.add(row, std::move(chain));
}

// Whether both cells name an item. If not, the row is left out for a marker, or else rejected.
bool has_both(BallotBox& box, const CellRow& row, std::string_view a, std::string_view b,
              std::string_view both) {
  if (is_missing(a) || is_missing(b)) {
    box.reject(row, fmt::format("a comparison needs {}; fill in or remove the row", both));
    return false;
  }
  const bool has_a = box.is_filled(a), has_b = box.is_filled(b);
  box.reading().rows += !has_a || !has_b;
  return has_a && has_b;
}

// Finds which of a row's items an answer picks: by its name, or by its column's heading or letter.
class Picker {
 public:
  Picker(const Sheet& sheet, std::vector<int> shown, std::initializer_list<int> answers)
      : shown_(std::move(shown)) {
    std::map<std::string, int> owners;  // -1 for a word of several headings.
    for (int i = 0; i < std::ssize(shown_); ++i)
      for (const std::string& word : words_of(sheet.heading(shown_[i])))
        if (int& owner = owners.try_emplace(word, i).first->second; owner != i) owner = -1;
    for (int i = 0; i < std::ssize(shown_); ++i) labels_.emplace(folded(sheet.heading(shown_[i])), i);
    for (const auto& [word, owner] : owners)
      if (owner >= 0) labels_.emplace(word, owner);
    for (int i = 0; i < std::ssize(shown_) && i < 26; ++i)
      labels_.emplace(std::string(1, static_cast<char>('a' + i)), i);

    // Items may be called A, B and C too, so the whole column decides which reading comes first.
    int lead = 0;
    for (const CellRow& row : sheet.sample())
      for (const int answer : answers)
        lead += (by_label(row[answer]) >= 0) - (by_name(row, row[answer]) >= 0);
    prefers_labels_ = lead > 0;
  }

  // An index into the columns shown, or -1.
  int operator()(const CellRow& row, std::string_view answer) const {
    const int first = prefers_labels_ ? by_label(answer) : by_name(row, answer);
    if (first >= 0 || answer.size() == 1) return first;
    return prefers_labels_ ? by_name(row, answer) : by_label(answer);
  }

 private:
  int by_label(std::string_view answer) const {
    const auto found = labels_.find(folded(plain_numeral(answer).value_or(std::string(answer))));
    return answer.empty() || found == labels_.end() ? -1 : found->second;
  }

  int by_name(const CellRow& row, std::string_view answer) const {
    const auto cell = [&](int column) { return row[column]; };
    auto found = std::ranges::find(shown_, answer, cell);
    if (const auto number = cell_number(answer); number && found == shown_.end())
      found = std::ranges::find(shown_, number, [&](int column) { return cell_number(row[column]); });
    return answer.empty() || found == shown_.end() ? -1 : static_cast<int>(found - shown_.begin());
  }

  std::vector<int> shown_;
  tsl::robin_map<std::string, int> labels_;
  bool prefers_labels_ = false;
};

void read_pairs(BallotBox& box) {
  const int winner = box.roles()[Role::winner], loser = box.roles()[Role::loser];
  for (const CellRow& row : box.sheet().rows())
    if (has_both(box, row, row[winner], row[loser], "a winner and a loser"))
      add_comparison(box, row, row[winner], row[loser]);
}

void read_orders(BallotBox& box) {
  for (const CellRow& row : box.sheet().rows()) {
    Chain chain;
    for (const int column : box.roles().items) add_place(box, chain, row[column]);
    Ballot& ballot = box.add(row, std::move(chain));
    for (const int column : box.roles().items)
      if (looks_like_set(row[column]))
        ballot.reject({row.line, excerpt(row[column]) + " seems to be a tie; write one as a|b"});
  }
}

void read_matrix(BallotBox& box) {
  const Sheet& sheet = box.sheet();
  const std::vector<int>& columns = box.roles().items;
  const auto items = int_size(columns);
  Ballots& ballots = box.ballots();
  ballots.names = sheet.header_rows() > 0 ? sheet.names(columns) : ItemNames(items).all();
  // Headings that are the numbers 1..m in another order are a numbering themselves.
  ballots.numbered = ballots.names == ItemNames(items).all() || !are_numerals(ballots.names);
  std::optional<double> last_rank;  // The columns that were asked for may be some of those that were ranked.
  if (box.roles().layout == Layout::ranks)
    last_rank = sheet.options().columns.empty() ? items : sheet.width();
  const int last_column = std::ranges::max(columns);
  Scores scores;
  for (const CellRow& row : sheet.rows()) {
    Ballot& ballot = box.ballot_for(row);
    if (row.size() <= last_column)
      ballot.reject({row.line, fmt::format("the row has {} cells, but the table has {} columns", row.size(),
                                           sheet.width())});
    scores.clear();
    for (Item item = 0; item < items && !ballot.fault; ++item)
      if (box.is_filled(row[columns[item]]))
        scores.emplace_back(score_in(box, row, columns[item], last_rank, ballot), item);
    ballot.chains.push_back(chain_of(scores));
  }
}

void read_long(BallotBox& box) {
  const bool is_ranked = box.roles()[Role::rank] >= 0;
  const int item_column = box.roles()[Role::item],
            column = box.roles()[is_ranked ? Role::rank : Role::rating];
  std::vector<Ballot>& ballots = box.ballots().rows;
  std::vector<Scores> scores;
  std::size_t item_rows = 0;
  for (const CellRow& row : box.sheet().rows()) {
    if (!box.is_filled(row[item_column])) {
      ++box.reading().rows;
      continue;
    }
    ++item_rows;
    Ballot& ballot = box.ballot_for(row);
    scores.resize(ballots.size());
    const Item item = box.item_named(row[item_column]);
    if (box.is_filled(row[column]))
      scores[&ballot - ballots.data()].emplace_back(
          score_in(box, row, column, is_ranked ? std::optional(HUGE_VAL) : std::nullopt, ballot), item);
  }
  if (item_rows > 0 && ballots.size() == item_rows)
    box.sheet().fail(fmt::format("no two rows share a value under {}, so that is not the voter",
                                 box.sheet().title(box.roles()[Role::voter])),
                     Setting::roles);
  for (std::size_t b = 0; b < ballots.size(); ++b) ballots[b].chains.push_back(chain_of(scores[b]));
}

void read_matches(BallotBox& box) {
  const Roles& roles = box.roles();
  const std::vector sides{roles[Role::first], roles[Role::second]};
  const int winner = roles[Role::winner], first_score = roles[Role::first_score],
            second_score = roles[Role::second_score];
  const Picker pick(box.sheet(), sides, {winner});
  for (const CellRow& row : box.sheet().rows()) {
    if (!has_both(box, row, row[sides[0]], row[sides[1]], "two sides")) continue;
    const auto add_win = [&](int side) { add_comparison(box, row, row[sides[side]], row[sides[1 - side]]); };
    if (winner >= 0 ? !box.is_filled(row[winner])
                    : !box.is_filled(row[first_score]) || !box.is_filled(row[second_score])) {
      ++box.reading().rows;
    } else if (winner < 0) {
      Ballot faults;
      const double first = score_in(box, row, first_score, {}, faults),
                   second = score_in(box, row, second_score, {}, faults);
      if (faults.fault)
        box.ballot_for(row).reject(*faults.fault);
      else if (first == second)
        ++box.reading().ties;
      else
        add_win(first > second);
    } else if (const int side = pick(row, row[winner]); side >= 0) {
      add_win(side);
    } else if (means_tie(row[winner])) {
      ++box.reading().ties;
    } else {
      box.reject(row, fmt::format("the winner {} is not one of the row's items, a side's heading, or a tie",
                                  excerpt(row[winner])));
    }
  }
}

void read_best_worst(BallotBox& box) {
  const std::vector<int>& shown = box.roles().items;
  const int best_column = box.roles()[Role::best], worst_column = box.roles()[Role::worst];
  const Picker pick(box.sheet(), shown, {best_column, worst_column});
  for (const CellRow& row : box.sheet().rows()) {
    std::optional<int> picks[2];  // The best and the worst, where they are given.
    std::string fault;
    for (const int column : {best_column, worst_column}) {
      if (!box.is_filled(row[column])) continue;
      const int index = picks[column == worst_column].emplace(pick(row, row[column]));
      if (index < 0 || !box.sheet().is_filled(row[shown[index]]))
        fault = fmt::format("{} under {} is not one of the items shown", excerpt(row[column]),
                            box.sheet().title(column));
    }
    if (fault.empty() && picks[0] && picks[0] == picks[1]) fault = "one item is both the best and the worst";
    if (!fault.empty()) {
      box.reject(row, fault);
    } else if (!picks[0] && !picks[1]) {
      ++box.reading().rows;
    } else {
      Chain chain(3);
      for (int i = 0; i < std::ssize(shown); ++i)
        if (box.is_filled(row[shown[i]]))
          chain[i == picks[0] ? 0 : i == picks[1] ? 2 : 1].push_back(box.item_named(row[shown[i]]));
      box.add(row, std::move(chain));
    }
  }
}

// Takes the first place off a list. In brackets, as Python and JSON write one, a name may be in quotes.
std::string_view take_place(std::string_view& list, char mark, bool in_brackets) {
  list = trimmed(list);
  if (!in_brackets || list.find_first_of("'\"") != 0) return trimmed(take_until(list, mark));
  const char quote = list.front();
  list.remove_prefix(1);
  const std::string_view name = take_until(list, quote);
  take_until(list, mark);
  return name;
}

void read_lists(BallotBox& box) {
  const int column = box.roles().items[0];
  const char mark = *std::ranges::max_element(list_marks, {}, [&](char candidate) {
    return box.sheet().share(column,
                             [&](std::string_view cell) { return cell.find(candidate) != cell.npos; });
  });
  for (const CellRow& row : box.sheet().rows()) {
    std::string_view list = row[column];
    const bool in_brackets = mark == ',' && list.starts_with('[') && list.ends_with(']');
    if (in_brackets) list = list.substr(1, list.size() - 2);
    if (mark == '>' && list.find('=') != list.npos) {
      box.reject(row, "the list has an equals sign; write tied items as a|b");
      continue;
    }
    Chain chain;
    while (!list.empty()) add_place(box, chain, take_place(list, mark, in_brackets));
    box.add(row, std::move(chain));
  }
}

}  // namespace

Ballots read_cells(const Cells& cells, const DatasetOptions& options) {
  const Sheet sheet(cells, options);
  const Roles roles = assign_roles(sheet);
  require_mention_count(1.0 * sheet.rows().size() * roles.items.size(), sheet.source());
  BallotBox box(sheet, roles);
  switch (roles.layout) {
    case Layout::pairs:
      read_pairs(box);
      break;
    case Layout::orders:
      read_orders(box);
      break;
    case Layout::ranks:
    case Layout::ratings:
      read_matrix(box);
      break;
    case Layout::long_form:
      read_long(box);
      break;
    case Layout::matches:
      read_matches(box);
      break;
    case Layout::best_worst:
      read_best_worst(box);
      break;
    case Layout::lists:
      read_lists(box);
      break;
  }
  return box.finish();
}

}  // namespace mallownet
