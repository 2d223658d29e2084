#include "io/datasets/roles.hpp"

#include <fmt/format.h>
#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <functional>

#include "io/datasets/outline.hpp"
#include "io/datasets/words.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

using Columns = std::vector<int>;

std::vector<Role> own_roles(Layout layout) {
  using enum Role;
  switch (layout) {
    case Layout::pairs:
      return {winner, loser};
    case Layout::long_form:
      return {item, rank, rating};
    case Layout::matches:
      return {first, second, winner, first_score, second_score};
    case Layout::best_worst:
      return {best, worst};
    default:
      return {};
  }
}

template <class Test>
Columns those_of(Columns columns, Test test) {
  std::erase_if(columns, std::not_fn(test));
  return columns;
}

class RoleAssigner {
 public:
  explicit RoleAssigner(const Sheet& sheet) : sheet_(sheet), options_(sheet.options()) {
    for (int c = 0; c < sheet.width(); ++c) {
      meanings_.emplace_back(sheet.heading(c));
      if (!sheet.heading(c).empty() || !sheet.first_value(c).empty() || !has_header()) free_.push_back(c);
    }
  }

  Roles assign() {
    take_what_is_asked_for();
    roles_.layout = options_.layout ? *options_.layout : evident_layout();
    refuse_what_does_not_apply();
    const int row_names =
        has_header() && !free_.empty() && names_rows(sheet_.heading(free_[0])) ? take(free_[0]) : -1;
    find_by_heading(Role::count, is_matrix(roles_.layout));
    find_voter();
    switch (roles_.layout) {
      case Layout::pairs:
        assign_pairs();
        break;
      case Layout::orders:
        assign_places();
        break;
      case Layout::ranks:
      case Layout::ratings:
        assign_scores();
        break;
      case Layout::long_form:
        assign_long();
        break;
      case Layout::matches:
        assign_matches();
        break;
      case Layout::best_worst:
        assign_shown();
        break;
      case Layout::lists:
        assign_list();
        break;
    }
    if (is_open(Role::voter) && row_names >= 0 &&
        (!joins_rows(roles_.layout) || sheet_.is_distinct(row_names)))
      roles_.played[Role::voter] = row_names;
    return std::move(roles_);
  }

 private:
  bool has_header() const { return sheet_.header_rows() > 0; }
  bool has(Role role) const { return roles_[role] >= 0; }
  bool is_open(Role role) const { return !has(role) && !options_.roles.contains(role); }
  int take(int column) { return std::erase(free_, column), column; }
  void play(Role role, int column) { roles_.played[role] = take(column); }

  Columns headed(Role role) const {
    return those_of(free_, [&](int c) { return meanings_[c].may_be(role); });
  }
  Columns unexplained() const {
    return those_of(free_, [&](int c) { return !meanings_[c].is_aside(); });
  }

  void take_what_is_asked_for() {
    std::vector<bool> is_taken(sheet_.width());
    const auto claim = [&](int column, Setting setting) {
      if (is_taken[column]) sheet_.fail(sheet_.title(column) + " is asked for twice", setting);
      is_taken[column] = true;
      return column;
    };
    for (const auto& [role, name] : options_.roles) {
      if (name == no_column) continue;
      const Columns found = sheet_.find(name, Setting::roles);
      if (found.size() > 1)
        sheet_.fail(fmt::format("the role {} takes one column", name_of(role)), Setting::roles);
      roles_.played[role] = claim(found[0], Setting::roles);
    }
    // Some files show the best and the worst only in their own columns.
    const auto is_pick = [&](int c) {
      return options_.layout == Layout::best_worst &&
             (c == roles_[Role::best] || c == roles_[Role::worst] || meanings_[c].may_be(Role::best) ||
              meanings_[c].may_be(Role::worst));
    };
    for (const std::string& name : options_.columns)
      for (const int column : sheet_.find(name, Setting::columns))
        roles_.items.push_back(is_pick(column) ? column : claim(column, Setting::columns));
    std::erase_if(free_, [&](int column) { return is_taken[column]; });
  }

  // Only names can tell: a numeric matrix could be ranks, ratings or orders.
  Layout evident_layout() const {
    const auto is_there = [&](Role role) { return has(role) || !headed(role).empty(); };
    if (is_there(Role::winner) && is_there(Role::loser)) return Layout::pairs;
    const Columns& candidates = roles_.items.empty() ? free_ : roles_.items;
    Columns places = named_places(candidates);
    if (places.empty()) places = numbered_in_full(candidates);
    if (std::ranges::any_of(places, [&](int c) { return sheet_.share(c, is_text) > 0.5; }))
      return Layout::orders;
    sheet_.fail("the file does not say what its cells hold", Setting::layout);
  }

  void refuse_what_does_not_apply() const {
    const std::string_view layout = name_of(roles_.layout);
    for (const auto& [role, name] : options_.roles)
      if (role != Role::voter && role != Role::count && !contains(own_roles(roles_.layout), role))
        sheet_.fail(fmt::format("the layout {} has no role {}", layout, name_of(role)), Setting::layout);
    if (!roles_.items.empty() && joins_rows(roles_.layout) && roles_.layout != Layout::best_worst)
      sheet_.fail(fmt::format("the layout {} takes a role for each column, and no list of columns", layout),
                  Setting::roles);
  }

  [[noreturn]] void refuse_rivals(int a, int b, std::string_view role) const {
    sheet_.fail(fmt::format("both {} and {} could be the {}", sheet_.title(a), sheet_.title(b), role),
                Setting::roles);
  }

  void find_by_heading(Role role, bool must_be_sure = false) {
    if (!is_open(role)) return;
    Columns found = those_of(free_, [&](int c) { return meanings_[c].is(role); });
    if (found.empty() && !must_be_sure) found = headed(role);
    if (found.size() > 1) refuse_rivals(found[0], found[1], name_of(role));
    if (!found.empty()) play(role, found[0]);
  }

  void require(Role role) {
    find_by_heading(role);
    if (!has(role))
      sheet_.fail(fmt::format("no column is known to have the role {}", name_of(role)), Setting::roles);
  }

  bool joins_the_same_rows(int a, int b) const {
    tsl::robin_map<std::string_view, std::string_view> partner;
    return std::ranges::all_of(sheet_.rows(),
                               [&](const CellRow& row) {
                                 return partner.try_emplace(row[a], row[b]).first->second == row[b];
                               }) &&
           partner.size() == sheet_.distinct_values(b);
  }

  // Where a row is a voter, this column only names it. Elsewhere it decides which rows are one ranking.
  void find_voter() {
    if (joins_rows(roles_.layout)) {
      const Columns found =
          those_of(headed(Role::voter), [&](int c) { return !sheet_.first_value(c).empty(); });
      if (found.empty() || !is_open(Role::voter)) return;
      for (const int other : std::span(found).subspan(1))
        if (!joins_the_same_rows(found[0], other) && !sheet_.is_distinct(other))
          refuse_rivals(found[0], other, "voter");
      return play(Role::voter, found[0]);
    }
    const auto holds_labels = [&](int c) {
      return is_matrix(roles_.layout) && std::ranges::all_of(sheet_.sample(), [&](const CellRow& row) {
               return is_text(row[c]) && sheet_.is_filled(row[c]);
             });
    };
    Columns found = those_of(free_, [&](int c) { return meanings_[c].is(Role::voter); });
    if (!free_.empty() && (found.empty() || found[0] != free_[0]) &&
        (holds_labels(free_[0]) || (meanings_[free_[0]].may_be(Role::voter) && sheet_.is_distinct(free_[0]))))
      found.insert(meanings_[free_[0]].is_aside() ? found.end() : found.begin(), free_[0]);
    for (const int column : found) is_open(Role::voter) ? play(Role::voter, column) : void(take(column));
  }

  void assign_pairs() {
    if (!has_header() && !has(Role::winner) && !has(Role::loser)) {
      if (free_.size() == 3 && is_open(Role::voter)) play(Role::voter, free_[0]);
      if (free_.size() == 2) play(Role::winner, free_[0]), play(Role::loser, free_[0]);
    }
    const bool is_told = has(Role::winner) || has(Role::loser);
    require(Role::winner);
    require(Role::loser);
    if (const Columns rest = unexplained(); !is_told && is_open(Role::voter) && !rest.empty())
      sheet_.fail(fmt::format("no column is named voter, but {} could be the voter", sheet_.title(rest[0])),
                  Setting::no_voters);
  }

  void assign_long() {
    require(Role::voter);
    require(Role::item);
    if (!has(Role::rank) && !has(Role::rating)) find_by_heading(Role::rank), find_by_heading(Role::rating);
    if (has(Role::rank) && has(Role::rating))
      refuse_rivals(roles_[Role::rank], roles_[Role::rating], "order");
    if (!has(Role::rank) && !has(Role::rating))
      sheet_.fail("no column is known to have the role rank or rating", Setting::roles);
  }

  void assign_matches() {
    require(Role::first);
    require(Role::second);
    const bool has_scores = has(Role::first_score) || has(Role::second_score);
    if (has_scores && has(Role::winner))
      sheet_.fail("give the winner or the scores, not both", Setting::roles);
    if (!has_scores) find_by_heading(Role::winner);
    if (has(Role::winner)) return;
    if (!has_scores && headed(Role::first_score).empty()) require(Role::winner);
    require(Role::first_score);
    require(Role::second_score);
  }

  // The items shown are under headings such as option1, option2 or variety_a, variety_b, or else share their
  // values.
  void assign_shown() {
    find_by_heading(Role::worst);
    has(Role::worst) ? find_by_heading(Role::best) : require(Role::best);
    if (!roles_.items.empty()) return;
    std::map<std::vector<std::string>, Columns> families;
    for (const int column : free_)
      if (auto words = words_of(sheet_.heading(column));
          !words.empty() && (words.back().size() == 1 || to_integer(words.back())))
        words.pop_back(), families[words].push_back(column);
    std::vector<Columns> groups = transformed(families, [](const auto& family) { return family.second; });
    const auto is_lone = [](const Columns& group) { return group.size() < 2; };
    if (std::ranges::all_of(groups, is_lone)) groups = sheet_.sharing_groups(unexplained());
    std::erase_if(groups, is_lone);
    if (groups.size() != 1)
      sheet_.fail("it is not clear which columns hold the items shown", Setting::columns);
    roles_.items = groups[0];
  }

  void assign_list() {
    if (roles_.items.empty())
      roles_.items = those_of(unexplained(),
                              [&](int c) { return sheet_.share(c, may_be_list) > 0.5 || free_.size() == 1; });
    if (roles_.items.size() != 1)
      sheet_.fail("it is not clear which one column holds the lists", Setting::columns);
    if (sheet_.share(roles_.items[0], may_be_list) == 0)
      sheet_.fail(sheet_.title(roles_.items[0]) + " holds no list, such as a;b;c", Setting::columns);
  }

  // Those whose headings say "rank 2", "3rd" or the like, from the best on.
  Columns named_places(const Columns& columns) const {
    std::vector<std::pair<int, int>> places;
    for (const int column : columns)
      if (const int place = sheet_.place(column); place > 0) places.emplace_back(place, column);
    std::ranges::sort(places);
    const Columns sorted = transformed(places, &std::pair<int, int>::second);
    return sorted.size() > 1 || sorted == columns ? sorted : Columns();
  }

  // Those whose headings only count, as V1, V2, V3 do.
  Columns numbered_in_full(const Columns& columns) const {
    std::map<int, int> by_number;
    for (const int column : columns)
      if (const int number = heading_number(sheet_.heading(column));
          number >= 0 && !by_number.emplace(number, column).second)
        return {};
    if (by_number.size() < 2 || by_number.begin()->first > 1 ||
        by_number.rbegin()->first - by_number.begin()->first >= std::ssize(by_number))
      return {};
    Columns sorted;
    for (const auto& [number, column] : by_number) sorted.push_back(column);
    return sorted;
  }

  void assign_places() {
    const bool is_told = !roles_.items.empty();
    const Columns candidates = is_told ? roles_.items : unexplained();
    const Columns named = named_places(candidates);
    const auto twice = std::ranges::adjacent_find(named, {}, [&](int c) { return sheet_.place(c); });
    if (twice != named.end() && !is_told) refuse_rivals(twice[0], twice[1], "same place");
    if (!named.empty() && twice == named.end() && (!is_told || named.size() == candidates.size())) {
      roles_.items = named;
      if (!is_told) refuse_answers_beside_places();
      return;
    }
    const Columns numbered = numbered_in_full(candidates);
    roles_.items = !is_told && numbered.size() == candidates.size() ? numbered : candidates;
    if (roles_.items.size() < 2)
      sheet_.fail("each row has one cell to read, so these are not orders", Setting::layout);
    if (has_header() && numbered.empty() &&
        std::ranges::all_of(roles_.items, [&](int c) { return sheet_.share(c, is_worded_score) == 1; }))
      sheet_.fail("the cells name places, so these are ranks and not orders", Setting::layout);
    if (is_told) return;
    if (!numbered.empty() && numbered.size() < candidates.size())
      sheet_.fail("only some of the headings are numbered, so the others may not be places",
                  Setting::columns);
    check_places(sheet_, roles_.items);
  }

  // A column that picks among the others makes them a display order.
  void refuse_answers_beside_places() const {
    tsl::robin_set<std::string_view> items;
    for (const CellRow& row : sheet_.sample())
      for (const int column : roles_.items) items.insert(row[column]);
    const auto is_item = [&](std::string_view cell) { return items.contains(cell) && !cell_number(cell); };
    for (const int column : unexplained())
      if (sheet_.place(column) == 0 &&
          (meanings_[column].may_be(Role::winner) || meanings_[column].may_be(Role::best) ||
           sheet_.share(column, is_item) > 0.5))
        sheet_.fail(sheet_.title(column) + " names no place, but seems to pick among the items",
                    Setting::columns);
  }

  void assign_scores() {
    if (!roles_.items.empty()) return;
    const auto holds_remarks = [&](int c) {
      if (sheet_.first_value(c).empty()) return meanings_[c].is_aside();
      return sheet_.share(c, is_text) == 1 && std::ranges::none_of(sheet_.rows(), [&](const CellRow& row) {
               return cell_score(row[c]).has_value();
             });
    };
    roles_.items = has_header() ? those_of(free_, std::not_fn(holds_remarks)) : free_;
    if (roles_.items.empty()) sheet_.fail("no column holds numbers", Setting::layout);
    if (roles_.items.size() == 1 && free_.size() > 1)
      sheet_.fail("only one column holds numbers, so the columns are not the items", Setting::layout);
    check_scores(sheet_, roles_.layout, roles_.items);
  }

  const Sheet& sheet_;
  const DatasetOptions& options_;
  std::vector<HeadingMeaning> meanings_;
  Columns free_;
  Roles roles_{};
};

}  // namespace

Roles assign_roles(const Sheet& sheet) { return RoleAssigner(sheet).assign(); }

}  // namespace mallownet
