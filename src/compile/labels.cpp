#include "compile/labels.hpp"

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "support/text.hpp"

namespace mallownet {
namespace {

// All that a name needs of a step.
struct Newcomer {
  explicit Newcomer(const Step& step)
      : item(step.first), list(step.list()), in_run(step.kind == Step::Kind::run) {}
  Item item;
  Interval list;
  bool in_run;
};

// Likewise of a bound.
struct Subject {
  explicit Subject(const Bound& bound)
      : item(bound.item), members(bound.members), count(bound.member_count), worst(bound.worst) {}
  Item item;
  Group members;
  int count;
  bool worst;
};

int size_of(Interval list) { return list.last + 1 - list.first; }

bool has_stand_in(const Vocabulary& words, Interval list) {
  const auto next = std::ranges::lower_bound(words.stand_ins, list.first);
  return next != words.stand_ins.end() && *next <= list.last;
}

Phrase phrase(const Vocabulary& words, Item item, bool stands_in = false) {
  const auto& [word, text] = words.items[item];
  return stands_in || has_stand_in(words, {item, item})
             ? Phrase{word + "_standin", "the stand-in for " + text}
             : words.items[item];
}

Phrase phrase(const Vocabulary& words, const Newcomer& newcomer) {
  return phrase(words, newcomer.item, newcomer.in_run && !words.one_theta);
}

// By the first and last in the reference.
Phrase phrase(const Vocabulary& words, Interval list) {
  const Phrase& first = words.items[list.first];
  const Phrase& last = words.items[list.last];
  if (list.first == list.last) return phrase(words, list.first);
  const bool skips = words.numbers[list.last] - words.numbers[list.first] >= size_of(list);
  return {first.word + "_to_" + last.word,
          fmt::format("{} {} items{} from {} to {}", skips ? "this piece's" : "the", size_of(list),
                      has_stand_in(words, list) ? " and stand-ins" : "", first.text, last.text)};
}

// These stand for the whole piece, for an item as itself and never as a stand-in, and for a number.
struct WholePiece {};
struct OwnName {
  Item item;
};
struct Number {
  int value;
};

Phrase phrase(const Vocabulary& words, OwnName name) { return words.items[name.item]; }
Phrase phrase(const Vocabulary&, const char* text) { return {text, text}; }
Phrase phrase(const Vocabulary&, Number number) {
  return {std::to_string(number.value), std::to_string(number.value)};
}

Phrase phrase(const Vocabulary& words, WholePiece) {
  return phrase(words, Interval{0, static_cast<Item>(words.items.size()) - 1});
}

Phrase phrase(const Vocabulary& words, const Subject& subject) {
  constexpr int most_in_a_name = 3;
  if (subject.count == 1) return phrase(words, subject.item >= 0 ? subject.item : subject.members[0]);
  const std::string extreme = subject.worst ? "worst" : "best";
  Phrase group{extreme + "_of", "the " + extreme + " of"};
  for (int m = 0; m < std::ssize(subject.members); ++m) {
    const Phrase member = phrase(words, subject.members[m]);
    if (m == 0 || subject.count <= most_in_a_name) group.word += '_' + member.word;
    group.text += (m == 0 ? " " : m + 1 == subject.count ? " and " : ", ") + member.text;
  }
  if (subject.count > most_in_a_name) group.word += fmt::format("_and_{}_more", subject.count - 1);
  if (const auto more = subject.count - std::ssize(subject.members); more > 0)
    group.text += fmt::format(" and {} more", more);
  return group;
}

// X_i^k is the position of the i-th item among the first k.
std::string symbol(const Vocabulary& words, Item item, Interval list) {
  return words.has_symbols && item >= 0 && list.first == 0 ? fmt::format("X_{}^{}", item + 1, size_of(list))
                                                           : "";
}

// A variable's states are called by two words, or by a letter and their values. People count ranks and
// positions from 1, so those are shifted.
struct States {
  std::vector<std::string> words{};
  char letter = 0;
  int shift = 0;

  void name(Variable& variable, int low, const Vocabulary& vocabulary) const {
    if (!words.empty()) variable.states = words;
    if (letter == 0 || !vocabulary.names_states) return;
    variable.states.reserve(variable.size);
    for (int state = 0; state < variable.size; ++state)
      variable.states.push_back(letter + std::to_string(low + shift + state));
  }
};

const States named_elsewhere;
const States positions{.letter = 'p', .shift = 1};
const States ranks{.letter = 'r', .shift = 1};
const States counts{.letter = 'n'};
const States no_yes{{"no", "yes"}};
const States yes_no{{"yes", "no"}};
const States right_left{{"right", "left"}};

// In both patterns {0}, {1}, ... stand for the parts: for their words in the name, and for their prose in the
// meaning.
auto describe(const States& states, const char* name, const char* meaning, auto... parts) {
  return [=, &states](Variable& variable, int low, const Vocabulary& words) {
    const auto fill_in = [&](const auto&... phrases) {
      variable.name = fmt::format(fmt::runtime(name), phrases.word...);
      variable.meaning = fmt::format(fmt::runtime(meaning), phrases.text...);
    };
    fill_in(phrase(words, parts)...);
    if (is_digit(variable.name[0])) variable.name.insert(0, "item_");
    states.name(variable, low, words);
  };
}

// The label, followed by amend(variable, words).
Label amended(auto label, auto amend) {
  return [label = std::move(label), amend = std::move(amend)](Variable& variable, int low,
                                                              const Vocabulary& words) {
    label(variable, low, words);
    amend(variable, words);
  };
}

auto set_symbol(Item item, Interval list) {
  return [=](Variable& variable, const Vocabulary& words) { variable.symbol = symbol(words, item, list); };
}

// A text that is there already gets the first number that sets it apart.
template <class Things, class Text>
void number_repeats(Things& things, Text text_of,
                    fmt::format_string<const std::string&, const int&> pattern) {
  tsl::robin_map<std::string_view, int> uses(2 * things.size());
  for (auto& thing : things) {
    std::string& text = std::invoke(text_of, thing);
    if (uses.try_emplace(text, 1).second) continue;
    for (const std::string plain = text; !uses.try_emplace(text, 1).second;)
      text = fmt::format(pattern, plain, std::as_const(++uses.at(plain)));
  }
}

}  // namespace

std::vector<std::string> item_words(const ItemNames& names) {
  constexpr std::size_t longest = 24;
  std::vector<std::string> words = names.all();
  if (names.is_numbered()) return words;
  for (Item item = 0; item < names.size(); ++item) {
    words[item] = ascii_word(ascii_word(words[item]).substr(0, longest));
    if (words[item].empty()) words[item] = fmt::format("item{}", item + 1);
  }
  number_repeats(words, std::identity(), "{}_{}");
  return words;
}

void tell_apart(std::vector<Variable>& variables) {
  number_repeats(variables, &Variable::name, "{}_{}");
  number_repeats(variables, &Variable::meaning, "{} (number {})");
}

namespace label {

Label slot(const Step& step) {
  return amended(describe(positions, "slot_{0}", "where {0} lands among {1}", Newcomer(step), step.list()),
                 set_symbol(step.first, step.list()));
}

Label position(const Bound& bound, const Step& step) {
  return amended(describe(positions, "pos_{0}_among_{2}", "the position of {0} among {1}", Subject(bound),
                          step.list(), Number{step.size + step.count}),
                 set_symbol(bound.item, step.list()));
}

Label partial_position(const Bound& bound, const Step& step, int parts) {
  return amended(position(bound, step), [parts](Variable& variable, const Vocabulary&) {
    variable.name += fmt::format("_part_{}", parts);
    variable.meaning += fmt::format(", over the first {} of the positions that make it up", parts);
  });
}

Label lands_above(const Step& step, const Bound& bound) {
  return describe(no_yes, "{0}_above_{1}", "whether {0} lands above {1}", Newcomer(step), Subject(bound));
}

Label count_above(const Step& run, const Bound& bound) {
  return describe(counts, "count_{0}_above_{1}", "how many of {0} land above {1}", run.items(),
                  Subject(bound));
}

Label allowed(const Step& step) {
  return describe(named_elsewhere, "check_{0}", "{0} lands where the evidence allows among {1}",
                  Newcomer(step), step.list());
}

Label allowed(const Step& step, const Bound& limit, Landing landing) {
  const bool below = landing == Landing::after;
  const Interval after = step.list();
  const Interval before{after.first + (step.side == Side::left), after.last - (step.side == Side::right)};
  const auto set_inequality = [=, item = step.first, rival = limit.item](Variable& variable,
                                                                         const Vocabulary& words) {
    if (const std::string slot = symbol(words, item, after); !slot.empty() && before.first == 0)
      variable.symbol = fmt::format("{} {} {}", slot, below ? ">" : "<=", symbol(words, rival, before));
  };
  return amended(describe(named_elsewhere, "check_{0}_{1}_{2}", "{0} lands {1} {2}", Newcomer(step),
                          below ? "below" : "above", Subject(limit)),
                 set_inequality);
}

Label side(const Step& merge, int rank) {
  return describe(right_left, "side_{0}_of_{1}", "which subtree gives rank {0} among {1}", Number{rank + 1},
                  merge.list());
}

Label taken(const Step& merge, int rank) {
  return describe(counts, "left_in_top_{0}_of_{1}",
                  "how many of the top {0} of {1} come from the left subtree", Number{rank + 1},
                  merge.list());
}

Label merging_position(const Bound& bound, const Step& merge, int rank) {
  return describe(
      positions, "pos_{0}_among_{2}_at_{3}",
      "the position of {0} among {1}, counting only those of the other subtree that are in the top {3}",
      Subject(bound), merge.list(), Number{merge.size + merge.count}, Number{rank + 1});
}

Label allowed_side(const Step& merge, int rank) {
  return describe(named_elsewhere, "check_side_{0}_of_{1}",
                  "the evidence allows the subtree that gives rank {0} among {1}", Number{rank + 1},
                  merge.list());
}

Label allowed_order(const Bound& early, const Bound& late) {
  return describe(named_elsewhere, "check_{0}_above_{1}", "{0} ends up above {1}", Subject(early),
                  Subject(late));
}

Label top(int picked, std::function<std::vector<Share>(int)> sets) {
  const bool is_whole = std::cmp_less_equal(picked, most_members_named);
  const auto name_sets = [is_whole, sets = std::move(sets)](Variable& variable, const Vocabulary& words) {
    if (!words.names_states) return;
    std::string text;
    for (int state = 0; state < variable.size; ++state) {
      text = is_whole ? "set" : "down_to";
      for (std::string_view separator = "_"; const auto& [items, count] : sets(state)) {
        text += std::exchange(separator, "_and_");
        if (count < size_of(items)) text += std::to_string(count) + "_of_";
        text += size_of(items) > 1 || has_stand_in(words, items) ? phrase(words, items).word
                                                                 : words.items[items.first].word;
      }
      variable.states.push_back(text);
    }
    number_repeats(variable.states, std::identity(), "{}_{}");
  };
  return amended(
      describe(named_elsewhere, "top_{0}_of_{1}", "the set that makes the top {0} of {1}{2}", Number{picked},
               WholePiece{}, is_whole ? "" : ", by the items that can come last in it"),
      name_sets);
}

Label allowed_pick(int picked, bool has_reports) {
  return describe(named_elsewhere, "check_rank_{0}_of_{1}",
                  "the evidence allows the item of rank {0} among {1}{2}", Number{picked + 1}, WholePiece{},
                  has_reports ? ", and the reports on it and those below it are made" : "");
}

Label count_above_within(Item item, int picked) {
  return describe(counts, "count_above_{0}_in_top_{1}", "how many of the top {1} beat {0}", item,
                  Number{picked});
}

Label beats_within(Item item, Item rival, int picked) {
  return describe(no_yes, "{0}_above_{1}_in_top_{2}", "whether {0} is in the top {2} of {3}, and above {1}",
                  item, rival, Number{picked}, WholePiece{});
}

Label ends_above(Item item, Item rival) {
  return describe(no_yes, "{0}_above_{1}", "whether {0} ends up above {1}", item, rival);
}

Label report(Item winner, Item loser) {
  return describe(named_elsewhere, "report_{0}_beats_{1}", "the voter reports that {0} beats {1}",
                  OwnName{winner}, OwnName{loser});
}

Label rank(Item item) { return describe(ranks, "rank_{0}", "the final rank of {0}", OwnName{item}); }

Label beats(Item item, Item rival) {
  return describe(yes_no, "{0}_beats_{1}", "whether {0} beats {1}", OwnName{item}, OwnName{rival});
}

Label flag_of(Label allowed) {
  return amended(std::move(allowed), [](Variable& variable, const Vocabulary&) {
    variable.name.replace(0, variable.name.find('_'), "fits");
    variable.meaning.insert(0, "whether ");
    variable.states = yes_no.words;
  });
}

}  // namespace label

}  // namespace mallownet
