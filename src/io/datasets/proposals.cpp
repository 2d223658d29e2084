#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <tuple>

#include "io/datasets/ballots.hpp"
#include "io/datasets/outline.hpp"
#include "io/datasets/roles.hpp"
#include "io/datasets/words.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

// Guesses at the options for a table that was refused. A guess is tried, and then only shown to the user.
namespace mallownet {
namespace {

using Columns = std::vector<int>;

class Proposer {
 public:
  Proposer(const Sheet& sheet, const DatasetOptions& given) : sheet_(sheet), asked_for_(given.layout) {
    for (int c = 0; c < sheet.width(); ++c) {
      const HeadingMeaning meaning(sheet.heading(c));
      const bool is_index = c == 0 && sheet.header_rows() > 0 && names_rows(sheet.heading(c));
      if (meaning.may_be(Role::count) && !meaning.is(Role::count) && count_ < 0 && holds_scores(c))
        count_ = c;
      if (!meaning.is_aside() && !meaning.may_be(Role::count) && !meaning.may_be(Role::voter) && !is_index &&
          !sheet.first_value(c).empty())
        open_.push_back(c);
    }
    if (!given.columns.empty()) open_.clear(), is_told_ = true;
    for (const std::string& columns : given.columns) append(open_, sheet.find(columns, Setting::columns));
  }

  // Those that headings or the cells' form point to come before those that fit almost any table.
  std::vector<DatasetOptions> all() {
    for (const auto step : {&Proposer::matches, &Proposer::best_worst, &Proposer::pairs, &Proposer::long_form,
                            &Proposer::lists})
      (this->*step)();
    const auto particular = std::ssize(proposals_);
    ranks();
    orders();
    scores();
    const auto is_asked_for = [&](const DatasetOptions& options) { return options.layout == asked_for_; };
    std::stable_partition(proposals_.begin(), proposals_.begin() + particular, is_asked_for);
    std::stable_partition(proposals_.begin() + particular, proposals_.end(), is_asked_for);
    return std::move(proposals_);
  }

 private:
  bool holds_scores(int column) const {
    return sheet_.share(column, is_text) < 0.5 && !sheet_.first_value(column).empty();
  }

  // Counts the headings that are names, and not numbered like V1 or "rank 2".
  std::size_t count_named(const Columns& columns) const {
    return std::ranges::count_if(
        columns, [&](int c) { return is_text(sheet_.heading(c)) && heading_number(sheet_.heading(c)) < 0; });
  }

  Columns open_where(const std::function<bool(int)>& test) const {
    Columns found;
    std::ranges::copy_if(open_, std::back_inserter(found), test);
    return found;
  }

  Columns headed(Role role) const {
    return open_where([&](int c) { return HeadingMeaning(sheet_.heading(c)).may_be(role); });
  }

  // Those with a word such as the "winner" of winner_name. The one with the most different names is first.
  Columns worded(Role role) const {
    std::vector<std::tuple<bool, bool, std::size_t, int>> found;
    for (const int c : open_)
      if (const bool is_known = HeadingMeaning(sheet_.heading(c)).may_be(role);
          is_known || contains(words_of(sheet_.heading(c)), name_of(role)))
        found.emplace_back(is_known, !holds_scores(c), sheet_.distinct_values(c), -c);
    std::ranges::sort(found, std::greater());
    return transformed(found, [](const auto& entry) { return -std::get<3>(entry); });
  }

  Columns most_alike(const Columns& columns) const {
    return columns.empty() ? columns : sheet_.sharing_groups(columns).front();
  }

  // Its heading, where that is short and stands for it alone.
  std::string name(int column) const {
    const std::string& heading = sheet_.heading(column);
    int namesakes = 0;
    for (int c = 0; c < sheet_.width(); ++c) namesakes += sheet_.heading(c) == heading;
    const bool is_fit = namesakes == 1 && is_text(heading) && heading.size() < 30 && heading != no_column &&
                        heading.find('-') == heading.npos;
    return is_fit ? std::string(unguarded(heading)) : std::to_string(column + 1);
  }

  void propose(Layout layout, const std::map<Role, int>& roles, const Columns& columns = {}) {
    DatasetOptions options = sheet_.options();
    options.layout = layout;
    for (const auto& [role, column] : roles)
      if (role == Role::voter || headed(role) != Columns{column}) options.roles.emplace(role, name(column));
    if (is_matrix(layout) && count_ >= 0) options.roles.emplace(Role::count, name(count_));
    if (options.roles.contains(Role::voter) &&
        HeadingMeaning(options.roles[Role::voter]).may_be(Role::voter)) {
      proposals_.push_back(options);
      proposals_.back().roles.erase(Role::voter);
    }
    if (!is_told_) proposals_.push_back(options);
    for (std::size_t first = 0, last = 0; first < columns.size(); first = ++last) {
      while (last + 1 < columns.size() && columns[last + 1] == columns[last] + 1) ++last;
      options.columns.push_back(first == last ? std::to_string(columns[first] + 1)
                                              : fmt::format("{}-{}", columns[first] + 1, columns[last] + 1));
    }
    if (!columns.empty()) proposals_.push_back(options);
    if (!is_comparisons(layout)) return;

    // With rivals for the voter, each is tried.
    for (int c = 0; c < sheet_.width(); ++c)
      if (const HeadingMeaning meaning(sheet_.heading(c));
          meaning.may_be(Role::voter) && folded(sheet_.heading(c)) != "id") {
        DatasetOptions by_voter = options;
        by_voter.roles.emplace(Role::voter, name(c));
        proposals_.push_back(by_voter);
      }
    options.roles.emplace(Role::voter, no_column);
    proposals_.push_back(options);
  }

  void matches() {
    Columns sides = headed(Role::first);
    append(sides, headed(Role::second));
    if (sides.size() != 2)
      sides = most_alike(open_where([&](int c) {
        return !holds_scores(c) && !HeadingMeaning(sheet_.heading(c)).may_be(Role::winner);
      }));
    if (sides.size() != 2) return;
    const Columns scores = open_where([&](int c) {
      const std::string heading = folded(sheet_.heading(c));
      return holds_scores(c) &&
             std::ranges::any_of(std::array{"score", "goals", "points"},
                                 [&](const char* word) { return heading.find(word) != heading.npos; });
    });
    const Columns winners = open_where([&](int c) {
      return HeadingMeaning(sheet_.heading(c)).may_be(Role::winner) ||
             std::set<std::string>{"result", "choice", "label", "outcome"}.contains(
                 folded(sheet_.heading(c)));
    });
    if (!winners.empty())
      propose(Layout::matches,
              {{Role::first, sides[0]}, {Role::second, sides[1]}, {Role::winner, winners[0]}});
    if (scores.size() == 2)
      propose(Layout::matches, {{Role::first, sides[0]},
                                {Role::second, sides[1]},
                                {Role::first_score, scores[0]},
                                {Role::second_score, scores[1]}});
  }

  void best_worst() {
    const Columns best = worded(Role::best), worst = worded(Role::worst);
    if (best.empty() || worst.empty()) return;
    const std::map<Role, int> roles{{Role::best, best[0]}, {Role::worst, worst[0]}};
    propose(Layout::best_worst, roles, is_told_ ? open_ : Columns());
    // The numbered columns may hold only the items that were not picked.
    const Columns shown = open_where([&](int c) {
      return !holds_scores(c) && (c == best[0] || c == worst[0] || heading_number(sheet_.heading(c)) > 0);
    });
    if (shown.size() > 2 && sheet_.distinct_values(best[0]) > shown.size() && !holds_scores(best[0]))
      propose(Layout::best_worst, roles, shown);
  }

  void pairs() {
    const Columns winner = worded(Role::winner), loser = worded(Role::loser);
    if (winner.empty() || loser.empty()) return;
    std::map<Role, int> roles{{Role::winner, winner[0]}, {Role::loser, loser[0]}};
    if (const Columns rest = open_where([&](int c) { return c != winner[0] && c != loser[0]; });
        rest.size() == 1 && rest[0] == 0) {
      roles[Role::voter] = rest[0];
      propose(Layout::pairs, roles);
      roles.erase(Role::voter);
    }
    propose(Layout::pairs, roles);
  }

  // The voter is mostly to the left of the item.
  void long_form() {
    for (const Role role : {Role::rank, Role::rating}) {
      const Columns scores = worded(role);
      if (scores.empty() || (scores.size() > 1 && headed(role).empty()) || !holds_scores(scores[0])) continue;
      Columns rest = open_where([&](int c) { return c != scores[0] && !sheet_.is_distinct(c); });
      for (int c = sheet_.width() - 1; c >= 0; --c)
        if (HeadingMeaning(sheet_.heading(c)).may_be(Role::voter) && !sheet_.is_distinct(c))
          rest.insert(rest.begin(), c);
      const Columns items = headed(Role::item);
      if (rest.size() > 1)
        propose(
            Layout::long_form,
            {{Role::voter, rest[0]}, {Role::item, items.empty() ? rest[1] : items[0]}, {role, scores[0]}});
    }
  }

  void lists() {
    const auto is_list = [](std::string_view cell) { return may_be_list(cell) && is_text(cell); };
    for (const int column : open_where([&](int c) { return sheet_.share(c, is_list) > 0.5; }))
      if (most_alike(open_).size() < 2) return propose(Layout::lists, {}, {column});
  }

  // Numbers alone could be ranks or orders, so those need a header that tells, or the user's word.
  void ranks() {
    const Columns columns = strict_ranks_among(
        sheet_, open_where([&](int c) { return holds_scores(c) && sheet_.place(c) == 0; }));

    const bool has_words = !columns.empty() && is_worded_score(sheet_.first_value(columns[0]));
    if (!columns.empty() && (asked_for_ == Layout::ranks || has_words || count_named(columns) > 0))
      propose(Layout::ranks, {}, columns);
  }

  void orders() {
    Columns places;
    for (const int column : open_)
      if (sheet_.place(column) == std::ssize(places) + 1) places.push_back(column);
    if (places.size() < 2) places = most_alike(open_where([&](int c) { return !holds_scores(c); }));
    if (places.size() < 2 && asked_for_ == Layout::orders && proposals_.empty()) places = most_alike(open_);
    if (places.size() > 1) propose(Layout::orders, {}, places);
  }

  void scores() {
    const Columns columns = open_where([&](int c) { return holds_scores(c); });
    const bool are_named = count_named(columns) == columns.size();
    if (columns.size() < 2 || !(is_matrix(asked_for_) || are_named)) return;
    const auto may_be_ranks = [&](const CellRow& row) {
      std::vector<double> scores;
      for (const int column : columns)
        if (const auto score = cell_score(row[column]); score > 0) scores.push_back(*score);
      return scores.empty() || (std::ranges::min(scores) == 1 && std::ranges::max(scores) <= columns.size());
    };
    const Layout layout = is_matrix(asked_for_)                                ? *asked_for_
                          : std::ranges::all_of(sheet_.sample(), may_be_ranks) ? Layout::ranks
                                                                               : Layout::ratings;
    try {
      check_scores(sheet_, layout, columns);
      propose(layout, {}, columns);
    } catch (const ReadingError&) {  // Naming the columns would only pass over the doubt.
    }
  }

  const Sheet& sheet_;
  std::optional<Layout> asked_for_;
  bool is_told_ = false;  // The user has named the columns.
  Columns open_;          // Filled, and without a heading that keeps them from holding items or answers.
  int count_ = -1;
  std::vector<DatasetOptions> proposals_;
};

// The options, with whatever the rows turn out to need, if they then read the cells.
std::optional<DatasetOptions> if_they_read(const Cells& cells, DatasetOptions options) {
  for (int tries = 0; tries < 3; ++tries) try {
      to_dataset(read_cells(cells, options), nullptr, options);
      return options;
    } catch (const ReadingError& error) {
      if (error.remedy == Setting::cyclic_voter) return options;  // The columns are right.
      if (!error.likely) break;
      options = *error.likely;
    } catch (const Error&) {
      break;
    }
  return std::nullopt;
}

}  // namespace

std::optional<DatasetOptions> likely_options(const Cells& cells, const DatasetOptions& given) {
  DatasetOptions base{.unlisted = Unlisted::unknown,
                      .header = given.header,
                      .ignore = given.ignore,
                      .repeats = given.repeats,
                      .worst_first = given.worst_first};
  for (const Role role : {Role::voter, Role::count})
    if (given.roles.contains(role)) base.roles[role] = given.roles.at(role);
  std::vector<DatasetOptions> proposals;
  try {
    proposals = Proposer(Sheet(cells, base), given).all();
  } catch (const Error&) {
    return std::nullopt;
  }
  for (const DatasetOptions& proposal : proposals)
    if (auto options = if_they_read(cells, proposal)) {
      options->unlisted = is_comparisons(*options->layout) ? std::nullopt : given.unlisted;
      options->warn = given.warn;
      options->voter = given.voter;
      options->row = given.row;
      return options;
    }
  return std::nullopt;
}

}  // namespace mallownet
