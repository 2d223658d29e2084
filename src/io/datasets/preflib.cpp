// Since 2022:  "# KEY: value" lines, then "count: order" lines.
// Before:      the number of items, "id,name" lines, "voters,sum of counts,orders", then "count,order" lines.
// An order is ids from best to worst, with tied ones in braces.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "io/datasets/ballots.hpp"
#include "mallownet/names.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

constexpr std::string_view separators = ",; \t";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

void skip_separators(std::string_view& text) {
  while (!text.empty() && std::ranges::count(separators, text.front()) > 0) text.remove_prefix(1);
}

class PreflibParser {
 public:
  PreflibParser(std::string_view text, std::string_view source, const DatasetOptions& options)
      : rest_(text), place_{std::string(source)}, options_(options), ballots_{std::string(source)} {}

  Ballots parse() {
    do next_line();
    while (!line_.empty() && line_.front() != '#' && !is_old_item_count() && !is_order());  // A title.
    if (line_.empty()) Place{place_.source}.fail("not a PrefLib file: it declares no items");
    is_old_item_count() ? read_old_header() : read_header();
    name_items();
    for (; !line_.empty(); next_line())
      if (line_.front() != '#') read_order();
    if (declared_voters_ && *declared_voters_ != ballots_.voters)
      Place{place_.source, voters_line_}.fail(
          fmt::format("the header says {} voters, but the rows hold {}; the file is cut short or was edited",
                      *declared_voters_, ballots_.voters));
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

  std::int64_t take_integer(std::string_view& text, std::string_view what) const {
    skip_separators(text);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || value < 0 || (end != text.data() + text.size() && *end == '.'))
      place_.fail(fmt::format("expected {}, found {}", what, text.empty() ? "nothing" : excerpt(text)));
    text.remove_prefix(end - text.data());
    return value;
  }

  void declare_item(std::int64_t id, std::string_view name) {
    name = trimmed(name);
    if (!declared_.emplace(id, name.empty() ? std::to_string(id) : std::string(name)).second)
      place_.fail(fmt::format("item {} is declared twice", id));
  }

  std::int64_t take_item_count(std::string_view text) const {
    const std::int64_t count = take_integer(text, "the number of items");
    require_item_count(static_cast<double>(count), place_.text());
    return count;
  }

  void read_header() {
    constexpr std::string_view name_key = "alternative name";
    std::optional<std::int64_t> count;
    for (; line_.starts_with('#'); next_line()) {
      const std::size_t colon = line_.find(':');
      if (colon == line_.npos) continue;
      const std::string key = lower_case(trimmed(line_.substr(1, colon - 1)));
      std::string_view value = trimmed(line_.substr(colon + 1));
      if (key == "number alternatives") count = take_item_count(value);
      if (key == "number voters")
        declared_voters_ = take_integer(value, "the number of voters"), voters_line_ = place_.line;
      if (std::string_view id = key; id.starts_with(name_key)) {
        id.remove_prefix(name_key.size());
        declare_item(take_integer(id, "an item's number"), value);
      }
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
      const std::int64_t id = take_integer(line_, "an item's number and name");
      skip_separators(line_);
      declare_item(id, line_);
    }
    next_line();
    take_integer(line_, "the totals line");
    declared_voters_ = take_integer(line_, "the sum of the counts");
    voters_line_ = place_.line;
    next_line();
  }

  // Items that share a name are told apart by their numbers.
  void name_items() {
    std::map<std::string_view, int> uses;
    for (const auto& [id, name] : declared_) ++uses[name];
    for (const auto& [id, name] : declared_) {
      ids_.push_back(id);
      ballots_.names.push_back(uses[name] == 1 ? name : fmt::format("{} ({})", name, id));
      if (uses[name] > 1)
        options_.warn(InputError(fmt::format("{}: item {} shares its name with another, and is read as {}",
                                             place_.source, id, excerpt(ballots_.names.back()))));
    }
    ballots_.numbered = true;
  }

  Item take_item() {
    const std::int64_t id = take_integer(line_, "an item's number");
    const std::int64_t guess = ids_.empty() ? -1 : id - ids_.front();
    if (guess >= 0 && guess < std::ssize(ids_) && ids_[guess] == id) return static_cast<Item>(guess);
    const auto found = std::ranges::lower_bound(ids_, id);
    if (found == ids_.end() || *found != id)
      place_.fail(fmt::format("item {} is not declared in the header", id));
    return static_cast<Item>(found - ids_.begin());
  }

  bool take(char expected) {
    skip_separators(line_);
    return line_.starts_with(expected) && (line_.remove_prefix(1), true);
  }

  void read_order() {
    Ballot ballot{.chains = std::vector<Chain>(1),
                  .count = take_integer(line_, "a count of voters"),
                  .line = place_.line};
    take(':');
    Chain& chain = ballot.chains.front();
    chain.reserve(std::ranges::count(line_, ',') + 2);
    for (skip_separators(line_); !line_.empty(); skip_separators(line_)) {
      Group& group = chain.emplace_back();
      if (!take('{'))
        group.push_back(take_item());
      else
        while (!take('}')) {
          if (line_.empty()) place_.fail("a { is never closed");
          group.push_back(take_item());
        }
    }
    ballots_.add(std::move(ballot));
  }

  std::string_view rest_;
  std::string_view line_;
  Place place_;
  const DatasetOptions& options_;
  Ballots ballots_;
  std::map<std::int64_t, std::string> declared_;
  std::vector<std::int64_t> ids_;
  std::optional<std::int64_t> declared_voters_;
  int voters_line_ = 0;
};

}  // namespace

Ballots parse_preflib(std::string_view text, std::string_view source, const DatasetOptions& options) {
  return PreflibParser(as_text(text, source), source, options).parse();
}

}  // namespace mallownet
