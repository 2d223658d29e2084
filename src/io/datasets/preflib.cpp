// Since 2022:  "# KEY: value" lines, then "count: order" lines.
// Before:      the number of items, "id,name" lines, "voters,sum of counts,orders", then "count,order" lines.
// An order is ids from best to worst, with tied ones in braces.
#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "io/datasets/ballots.hpp"
#include "io/datasets/words.hpp"
#include "io/problems/evidence.hpp"
#include "mallownet/names.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

constexpr std::string_view separators = ",; \t";
constexpr std::string_view name_key = "alternative name";
constexpr std::string_view category_key = "category name";

void skip_separators(std::string_view& text) {
  while (!text.empty() && contains(separators, text.front())) text.remove_prefix(1);
}

double numbers_in(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 1; at < text.size(); ++at) count += is_digit(text[at]) && !is_digit(text[at - 1]);
  return count;
}

bool means_dislike(std::string_view category) {
  return has_word(
      category,
      "no not disapprove disapproved disagree dislike disliked dissatisfied reject rejected against "
      "oppose opposed bad poor worst negative unacceptable");
}

bool has_old_header(std::string_view text) {
  const std::int64_t items = to_integer(trimmed(take_line(text))).value_or(0);
  const int first_id = text.starts_with('1');
  for (std::int64_t i = 0; i < items; ++i)
    if (std::string_view line = take_line(text);
        to_integer(take_until(line, ',')) != first_id + i || line.empty())
      return false;
  const std::string_view totals = trimmed(take_line(text));
  return items > 1 && std::ranges::count(totals, ',') == 2 &&
         totals.find_first_not_of("0123456789, ") == totals.npos;
}

class PreflibParser {
 public:
  PreflibParser(std::string_view text, const std::string& source, const DatasetOptions& options)
      : rest_(text),
        place_{source},
        options_(options),
        ballots_{.source = source, .numbered = true, .reading = {"preflib"}} {}

  Ballots parse() {
    do next_line();
    while (!line_.empty() && line_.front() != '#' && !is_old_item_count() && !is_order());  // A title.
    if (line_.empty()) Place{place_.source}.fail("not a PrefLib file: it declares no items");
    is_old_item_count() ? read_old_header() : read_header();
    name_items();
    name_categories();
    require_mention_count(numbers_in(line_) + numbers_in(rest_), place_.source);
    for (; !line_.empty(); next_line())
      if (line_.front() != '#') read_order();
    // The header's number is whole, while weights need not be.
    const double voters = sum_of(transformed(ballots_.rows, &Ballot::count));
    if (std::abs(declared_voters_.value_or(voters) - voters) > 0.5)
      voters_place_.fail(
          fmt::format("the header says {} voters, but the rows hold {}; the file is cut short or was edited",
                      *declared_voters_, voters));
    return std::move(ballots_);
  }

 private:
  // Leaves `line_` empty at the end of the file.
  void next_line() {
    for (line_ = {}; line_.empty() && !rest_.empty(); ++place_.line) {
      line_ = trimmed(take_line(rest_));
      if (line_.find_first_not_of(separators) == line_.npos) line_ = {};
    }
  }

  bool is_old_item_count() const {
    return to_integer(line_.substr(0, line_.find_last_not_of(separators) + 1)).has_value();
  }

  bool is_order() const {
    return is_digit(line_.front()) && line_.find_first_not_of("0123456789{}:,; \t") == line_.npos;
  }

  // Takes an id or a count off the text.
  template <class Number = std::int64_t>
  Number take_number(std::string_view& text, std::string_view what) const {
    skip_separators(text);
    Number value = -1;
    const std::size_t length =
        std::from_chars(text.data(), text.data() + text.size(), value).ptr - text.data();
    if (value < 0 || !std::isfinite(value) || text.substr(length).starts_with('.'))
      place_.fail(fmt::format("expected {}, found {}", what, text.empty() ? "nothing" : excerpt(text)));
    text.remove_prefix(length);
    return value;
  }

  void declare_voters(std::string_view text) {
    declared_voters_ = take_number<double>(text, "the number of voters");
    voters_place_ = place_;
  }

  void declare_item(std::int64_t id, std::string_view name) {
    name = trimmed(name);
    if (!declared_.emplace(id, name.empty() ? std::to_string(id) : std::string(name)).second)
      place_.fail(fmt::format("item {} is declared twice", id));
  }

  std::int64_t take_item_count(std::string_view text) const {
    const std::int64_t count = take_number(text, "the number of items");
    if (count == 0) place_.fail("the header says that there are no items");
    require_item_count(count, place_.text());
    return count;
  }

  void read_header() {
    std::optional<std::int64_t> count;
    for (; line_.starts_with('#'); next_line()) {
      const std::size_t colon = line_.find(':');
      if (colon == line_.npos) continue;
      const std::string key = lower_case(trimmed(line_.substr(1, colon - 1)));
      std::string_view value = trimmed(line_.substr(colon + 1));
      if (key == "number alternatives") count = take_item_count(value);
      if (key == "number voters") declare_voters(value);
      const auto number_after = [&](std::string_view start) {
        std::string_view rest = std::string_view(key).substr(start.size());
        return take_number(rest, "a number");
      };
      if (key.starts_with(name_key)) declare_item(number_after(name_key), value);
      if (categories_.empty()) categories_place_ = place_;
      if (key.starts_with(category_key)) categories_[number_after(category_key)] = value;
    }
    if (declared_.empty())
      for (std::int64_t id = 1; id <= count.value_or(0); ++id) declare_item(id, "");
    if (declared_.empty())
      place_.fail("no items are declared: expected \"# NUMBER ALTERNATIVES: m\" above this line");
    if (count && *count != std::ssize(declared_))
      place_.fail(fmt::format("the header says {} items, but names {}", *count, declared_.size()));
  }

  void read_old_header() {
    for (std::int64_t left = take_item_count(line_); left > 0; --left) {
      next_line();
      const std::int64_t id = take_number(line_, "an item's number and name");
      skip_separators(line_);
      declare_item(id, line_);
    }
    next_line();
    take_number<double>(line_, "the totals line");
    declare_voters(line_);
    next_line();
  }

  // Items that share a name are told apart by their numbers.
  void name_items() {
    std::map<std::string_view, int> uses;
    for (const auto& [id, name] : declared_) ++uses[name];
    const Markers markers(options_.ignore, false);
    for (const auto& [id, name] : declared_) {
      // The header declares its items, so only the user can make one a marker.
      const bool is_ignored = markers.has(name);
      items_[id] = is_ignored ? -1 : int_size(ballots_.names);
      if (is_ignored) continue;
      std::string& own = ballots_.names.emplace_back(name);
      if (uses[name] == 1) continue;
      own += fmt::format(" ({})", id);
      options_.warn(Place{place_.source}.error(
          fmt::format("item {} shares its name with another, and is read as {}", id, excerpt(own))));
    }
  }

  // The format does not say which end is the best, and its files differ.
  void name_categories() {
    std::vector<std::string>& names = ballots_.reading.categories;
    for (const auto& [id, category] : categories_) names.push_back(category);
    if (options_.worst_first) std::ranges::reverse(names);
    if (!options_.worst_first && !names.empty() && means_dislike(names.front()) &&
        !means_dislike(names.back()))
      categories_place_.fail(fmt::format("the categories are {}, so the first does not seem to be the best",
                                         joined(transformed(names, excerpt), ", ")),
                             Setting::worst_first);
  }

  void take_item(Ballot& ballot) {
    const std::int64_t id = take_number(line_, "an item's number");
    const auto found = items_.find(id);
    if (found == items_.end())
      ballot.reject({place_.line, fmt::format("item {} is not declared in the header", id)});
    else if (found->second < 0)
      ++ballots_.reading.markers;
    else
      ballot.chains[0].back().push_back(found->second);
  }

  bool take(char expected) {
    skip_separators(line_);
    return line_.starts_with(expected) && (line_.remove_prefix(1), true);
  }

  void read_order() {
    Ballot& ballot = ballots_.rows.emplace_back(
        Ballot{.count = take_number<double>(line_, "a count of voters"), .line = place_.line});
    take(':');
    Chain& chain = ballot.chains.emplace_back();
    chain.reserve(std::ranges::count(line_, ',') + 2);
    for (skip_separators(line_); !line_.empty(); skip_separators(line_)) {
      chain.emplace_back();
      if (!take('{'))
        take_item(ballot);
      else
        while (!take('}')) {
          if (line_.empty()) place_.fail("a { is never closed");
          take_item(ballot);
        }
    }
  }

  std::string_view rest_;
  std::string_view line_;
  Place place_;
  const DatasetOptions& options_;
  Ballots ballots_;
  std::map<std::int64_t, std::string> declared_;
  tsl::robin_map<std::int64_t, Item> items_;  // Each id's item, or -1 if its name is to be ignored.
  std::map<std::int64_t, std::string> categories_;
  Place categories_place_, voters_place_;
  std::optional<double> declared_voters_;
};

}  // namespace

bool has_preflib_header(std::string_view text) {
  if (has_old_header(text)) return true;
  for (int lines = 0; lines < 100 && !text.empty(); ++lines)
    if (const std::string_view line = trimmed(take_line(text));
        line.starts_with('#') &&
        (folded(line).starts_with("numberalternatives") || folded(line).starts_with("alternativename")))
      return true;
  return false;
}

Ballots parse_preflib(std::string_view text, const std::string& source, const DatasetOptions& options) {
  return PreflibParser(text, source, options).parse();
}

}  // namespace mallownet
