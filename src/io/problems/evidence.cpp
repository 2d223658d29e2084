// evidence  = statements between commas, semicolons or line breaks
// statement = term > term > ...  |  term < term < ...
// term      = name  |  { name, ... }  |  *
#include "io/problems/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "io/names.hpp"
#include "mallownet/problem_file.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mallownet {
namespace {

constexpr std::string_view blanks = " \t";
constexpr std::string_view blanks_and_breaks = " \t\r\n";
constexpr std::string_view name_ends = "<>,;{}\r\n";

Group others(const Chain& chain, std::size_t items) {
  std::vector<bool> named(items);
  for (const Group& group : chain)
    for (const Item item : group) named[item] = true;
  Group rest;
  for (Item item = 0; item < std::ssize(named); ++item)
    if (!named[item]) rest.push_back(item);
  return rest;
}

class EvidenceParser {
 public:
  EvidenceParser(const Passage& passage, const NameIndex& index) : scanner_(passage), index_(index) {}

  std::optional<Chain> next_statement() {
    scanner_.skip(",; \t\r\n");
    if (scanner_.at_end()) return std::nullopt;
    const std::size_t start = scanner_.position();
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
    if (star_) chain[*star_] = others(chain, index_.names().size());
    if (direction == '<') std::ranges::reverse(chain);
    return chain;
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
    if (const Item item = index_.find(name); item >= 0) return item;
    if (!is_quoted && name.find_first_of("=~") != std::string::npos)
      scanner_.fail("no item has this name; write tied items as {a, b}", start);
    return index_.at(name, scanner_.place(start).text());
  }

  Scanner scanner_;
  const NameIndex& index_;
  std::optional<std::size_t> star_;
};

std::size_t mentions_in(const Chain& chain) {
  std::size_t mentions = 0;
  for (const Group& group : chain) mentions += group.size();
  return mentions;
}

}  // namespace

void require_mention_count(double mentions, std::string_view place) {
  constexpr double max_mentions = 5e7;
  if (mentions > max_mentions)
    throw LimitError(
        fmt::format("{}: past the limit of {} mentions of an item, with each * or unlisted item counted",
                    place, show_count(max_mentions)));
}

PartialOrder parse_evidence(std::span<const Passage> passages, std::span<const std::string> names) {
  if (passages.empty()) return PartialOrder(static_cast<int>(names.size()));
  const NameIndex index(names);
  std::vector<Chain> chains;
  double mentions = 0;
  for (const Passage& passage : passages) {
    EvidenceParser parser(passage, index);
    while (auto chain = parser.next_statement()) {
      require_mention_count(mentions += mentions_in(*chain), passage.place.source);
      chains.push_back(std::move(*chain));
    }
  }
  PartialOrder order(static_cast<int>(names.size()), std::move(chains));
  if (const auto cycle = order.find_cycle(); !cycle.empty())
    passages.front().place.fail("the evidence has a cycle: " + format_cycle(cycle, names));
  return order;
}

PartialOrder parse_evidence(std::string_view text, std::span<const std::string> names) {
  const Passage passage{std::string(text), {"evidence"}};
  return parse_evidence({&passage, 1}, names);
}

std::string format_statement(const Chain& chain, std::span<const std::string> names) {
  const auto largest = std::ranges::max_element(chain, {}, &Group::size);
  const bool names_all = mentions_in(chain) == names.size();
  std::vector<std::string> terms;
  for (const Group& group : chain) {
    std::vector<std::string> members;
    for (const Item item : group) members.push_back(format_name(names[item]));
    if (group.size() == 1)
      terms.push_back(members.front());
    else if (names_all && &group == &*largest)
      terms.emplace_back("*");
    else
      terms.push_back(fmt::format("{{{}}}", joined(members, ", ")));
  }
  return joined(terms, " > ");
}

std::string format_evidence(const PartialOrder& evidence, std::span<const std::string> names) {
  std::vector<std::string> statements;
  for (const Chain& chain : evidence.chains()) statements.push_back(format_statement(chain, names));
  return joined(statements, ", ");
}

}  // namespace mallownet
