// evidence  = statements between commas, semicolons or line breaks
// statement = term > term > ...  |  term < term < ...
// term      = name  |  { name, ... }  |  *
#include "io/problems/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "mallownet/names.hpp"
#include "mallownet/problem_file.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

constexpr std::string_view blanks = " \t";
constexpr std::string_view blanks_and_breaks = " \t\r\n";
constexpr std::string_view name_ends = "<>,;{}\r\n";

class EvidenceParser {
 public:
  EvidenceParser(const Passage& passage, const ItemNames& names) : scanner_(passage), names_(names) {}

  std::optional<Chain> next_statement() {
    scanner_.skip(",; \t\r\n");
    if (scanner_.at_end()) return std::nullopt;
    const std::size_t start = start_ = scanner_.position();
    const bool starts_with_group = scanner_.peek() == '{';
    star_.reset();
    Chain chain;
    chain.push_back(term(0));
    char direction = '\0';
    while (const char sign = next_sign()) {
      if (direction != '\0' && sign != direction)
        scanner_.fail("a statement has both > and <; split it in two with a comma", start);
      direction = sign;
      scanner_.skip(blanks_and_breaks);
      chain.push_back(term(chain.size()));
    }
    if (direction == '\0' && !starts_with_group)
      scanner_.fail("this compares nothing; write a > b, or a > {b, c} for a group", start);
    if (star_) chain[*star_] = items_left_out(chain, names_.size());
    if (direction == '<') std::ranges::reverse(chain);
    return chain;
  }

  std::optional<Report> next_report() {
    const std::optional<Chain> chain = next_statement();
    if (!chain) return std::nullopt;
    if (chain->size() != 2 || chain->front().size() != 1 || chain->back().size() != 1)
      scanner_.fail(
          "under noise each statement is one report on two items, as a > b, since a longer one does not say "
          "which comparisons were made",
          start_);
    if (chain->front() == chain->back()) scanner_.fail("this compares an item with itself", start_);
    return Report{chain->front()[0], chain->back()[0]};
  }

 private:
  // The null character where the statement ends. A line that starts with a sign goes on with the statement.
  char next_sign() {
    scanner_.skip(blanks);
    const bool ends_line = scanner_.peek() == '\n' || scanner_.peek() == '\r';
    scanner_.skip(blanks_and_breaks);
    for (const char sign : {'>', '<'})
      if (scanner_.take(sign)) return sign;
    if (!ends_line && !scanner_.at_end() && scanner_.peek() != ',' && scanner_.peek() != ';')
      scanner_.fail("expected >, < or a comma");
    return '\0';
  }

  Group term(std::size_t place_in_chain) {
    const std::size_t start = scanner_.position();
    if (scanner_.take('{')) return group(start);
    if (const auto item = item_or_star()) return {*item};
    if (star_) scanner_.fail("a statement can have only one *", start);
    star_ = place_in_chain;
    return {};
  }

  Group group(std::size_t start) {
    Group items;
    for (scanner_.skip(blanks_and_breaks); !scanner_.take('}'); scanner_.skip(",; \t\r\n")) {
      if (scanner_.at_end() || scanner_.peek() == '>' || scanner_.peek() == '<')
        scanner_.fail("this { is never closed", start);
      const auto item = item_or_star();
      if (!item) scanner_.fail("* cannot be inside braces", start);
      items.push_back(*item);
    }
    return items;
  }

  std::optional<Item> item_or_star() {
    const std::size_t start = scanner_.position();
    const bool is_quoted = scanner_.at_quote();
    const std::string name = scanner_.name(name_ends);
    if (name.empty()) scanner_.fail("expected an item", start);
    if (name == "*" && !is_quoted) return std::nullopt;
    if (const auto item = names_.find(name)) return item;
    if (!is_quoted && name.find_first_of("=~") != std::string::npos)
      scanner_.fail("no item has this name; write tied items as {a, b}", start);
    return names_.at(name, scanner_.place(start));
  }

  Scanner scanner_;
  const ItemNames& names_;
  std::size_t start_ = 0;  // The last statement starts here.
  std::optional<std::size_t> star_;
};

// The largest group is written as * where that means the same and is shorter.
std::string format_statement(const Chain& chain, const ItemNames& names) {
  const auto largest = std::ranges::max_element(chain, {}, &Group::size);
  const bool names_all = std::cmp_equal(mentions_in(chain), names.size());
  std::vector<std::string> terms;
  for (const Group& group : chain) {
    const std::vector<std::string> members = transformed(names.of(group), format_name);
    if (group.size() == 1)
      terms.push_back(members.front());
    else if (names_all && &group == &*largest)
      terms.emplace_back("*");
    else
      terms.push_back(fmt::format("{{{}}}", joined(members, ", ")));
  }
  return joined(terms, " > ");
}

}  // namespace

void require_mention_count(double mentions, std::string_view place) {
  constexpr double max_mentions = 5e7;
  if (mentions > max_mentions)
    throw LimitError(
        fmt::format("{}: past the limit of {} mentions of an item, with each * or unlisted item counted",
                    place, show_count(max_mentions)));
}

PartialOrder parse_evidence(std::span<const Passage> passages, const ItemNames& names) {
  if (passages.empty()) return PartialOrder(names.size());

  std::vector<Chain> chains;
  double mentions = 0;
  for (const Passage& passage : passages)
    for (EvidenceParser parser(passage, names); auto chain = parser.next_statement();) {
      require_mention_count(mentions += mentions_in(*chain), passage.place.source);
      chains.push_back(std::move(*chain));
    }
  return checked_order(std::move(chains), names, passages.front().place, "the evidence has");
}

PartialOrder parse_reports(std::span<const Passage> passages, const ItemNames& names) {
  std::vector<Report> reports;
  for (const Passage& passage : passages)
    for (EvidenceParser parser(passage, names); const auto report = parser.next_report();)
      reports.push_back(*report);
  return PartialOrder(names.size(), {}, std::move(reports));
}

PartialOrder parse_statements(std::span<const Passage> passages, const Model& model) {
  return model.noise() > 0 ? parse_reports(passages, model.names()) : parse_evidence(passages, model.names());
}

PartialOrder checked_order(std::vector<Chain> chains, const ItemNames& names, const Place& place,
                           std::string_view subject) {
  const bool are_pairs =
      std::ranges::all_of(chains, [](const Chain& chain) { return mentions_in(chain) == 2; });
  try {
    return PartialOrder(names.size(), std::move(chains));
  } catch (const CycleError& error) {
    place.fail(fmt::format("{} a cycle: {}", subject, format_ranking(error.cycle, names)),
               are_pairs && error.cycle.size() > 2 ? Setting::noise : Setting::none);
  }
}

PartialOrder parse_evidence(std::string_view text, const ItemNames& names) {
  const Passage passage{std::string(text), {"evidence"}};
  return parse_evidence({&passage, 1}, names);
}

PartialOrder parse_reports(std::string_view text, const ItemNames& names) {
  const Passage passage{std::string(text), {"evidence"}};
  return parse_reports({&passage, 1}, names);
}

std::vector<std::string> format_statements(const PartialOrder& evidence, const ItemNames& names) {
  std::vector<std::string> statements;
  for (const Chain& chain : evidence.chains()) statements.push_back(format_statement(chain, names));
  for (const auto& [winner, loser, count] : evidence.reports())
    statements.insert(statements.end(), count, format_statement({{winner}, {loser}}, names));
  return statements;
}

std::string format_evidence(const PartialOrder& evidence, const ItemNames& names) {
  return joined(format_statements(evidence, names), ", ");
}

}  // namespace mallownet
