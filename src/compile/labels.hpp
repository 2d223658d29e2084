#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "mallownet/network.hpp"
#include "plan/plan.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

// What each variable of a compiled network is called, and what it means. People count positions from 1.
namespace mallownet {

/// What something is called in a variable's name, and in the prose of its meaning.
struct Phrase {
  std::string word;
  std::string text;
};

/// What the items of one piece are called.
struct Vocabulary {
  std::vector<Phrase> items;
  Group numbers;  ///< In the whole problem. A piece may skip some.
  /// These are ascending. A smaller piece decides their order, so here each only holds a place for one of
  /// that piece's items.
  Group stand_ins;
  bool one_theta;     ///< Otherwise the items of a run are stand-ins too.
  bool has_symbols;   ///< Variables get the paper's symbols.
  bool names_states;  ///< Otherwise sets are only numbered.
};

/// A word for each item: ASCII letters, digits and underscores, and no two alike.
std::vector<std::string> item_words(const ItemNames& names);

/// Names a variable and its states, the first of which stands for the value `low`. Most layouts are tried and
/// dropped, so it is called only for the one that is kept.
using Label = std::function<void(Variable&, int low, const Vocabulary&)>;

/// Numbers the words that would be alike.
void tell_apart(std::vector<std::string>& words);
/// Numbers the variables that would share a name or a meaning.
void tell_apart(std::vector<Variable>& variables);

/// So many members of a bound are named.
constexpr std::size_t most_members_named = 8;

/// A label outlives its plan, so it copies what it needs. This is the item that a step inserts.
struct Newcomer {
  explicit Newcomer(const Step& step) : item(step.first), in_run(step.kind == Step::Kind::run) {}
  Item item;
  bool in_run;
};

/// The items under a bound.
struct Subject {
  explicit Subject(const Bound& bound)
      : item(bound.item), members(bound.members), count(bound.member_count), worst(bound.worst) {}
  Item item;
  Group members;
  int count;
  bool worst;
};

inline int size_of(Interval list) { return list.last + 1 - list.first; }

inline bool has_stand_in(const Vocabulary& words, Interval list) {
  return count_less(words.stand_ins, list.first) < count_less(words.stand_ins, list.last + 1);
}

inline Phrase phrase(const Vocabulary& words, Item item, bool stands_in = false) {
  const auto& [word, text] = words.items[item];
  return stands_in || has_stand_in(words, {item, item})
             ? Phrase{word + "_standin", "the stand-in for " + text}
             : words.items[item];
}

inline Phrase phrase(const Vocabulary& words, const Newcomer& newcomer) {
  return phrase(words, newcomer.item, newcomer.in_run && !words.one_theta);
}

/// A list is named by its first and last item in the reference.
inline Phrase phrase(const Vocabulary& words, Interval list) {
  const Phrase& first = words.items[list.first];
  const Phrase& last = words.items[list.last];
  if (list.first == list.last) return phrase(words, list.first);
  const bool skips = words.numbers[list.last] - words.numbers[list.first] >= size_of(list);
  return {first.word + "_to_" + last.word,
          fmt::format("{} {} items{} from {} to {}", skips ? "this piece's" : "the", size_of(list),
                      has_stand_in(words, list) ? " and stand-ins" : "", first.text, last.text)};
}

/// An item as itself, never as a stand-in.
struct OwnName {
  Item item;
};
struct Number {
  int value;
};

inline Phrase phrase(const Vocabulary& words, OwnName name) { return words.items[name.item]; }
inline Phrase phrase(const Vocabulary&, const char* text) { return {text, text}; }
inline Phrase phrase(const Vocabulary&, Number number) {
  return {std::to_string(number.value), std::to_string(number.value)};
}

inline Phrase phrase(const Vocabulary& words, const Subject& subject) {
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

/// X_i^k is the position of the i-th item among the first k.
inline std::string symbol(const Vocabulary& words, Item item, Interval list) {
  return words.has_symbols && item >= 0 && list.first == 0 ? fmt::format("X_{}^{}", item + 1, size_of(list))
                                                           : "";
}

/// A variable's states are called by two words, or by a letter and their values. People count ranks and
/// positions from 1, so those are shifted.
struct States {
  std::vector<std::string> words{};
  char letter = 0;
  int shift = 0;

  void name(Variable& variable, int low) const {
    if (!words.empty()) variable.states = words;
    if (letter != 0) variable.letter = letter, variable.first_number = low + shift;
  }
};

namespace states {
inline const States named_elsewhere;
inline const States positions{.letter = 'p', .shift = 1};
inline const States ranks{.letter = 'r', .shift = 1};
inline const States counts{.letter = 'n'};
inline const States no_yes{{"no", "yes"}};
inline const States yes_no{{"yes", "no"}};
inline const States right_left{{"right", "left"}};
}  // namespace states

/// In both patterns {0}, {1}, ... stand for the parts: for their words in the name, and for their prose in
/// the meaning.
auto describe(const States& states, const char* name, const char* meaning, auto... parts) {
  return [=, &states](Variable& variable, int low, const Vocabulary& words) {
    const auto fill_in = [&](const auto&... phrases) {
      variable.name = fmt::format(fmt::runtime(name), phrases.word...);
      variable.meaning = fmt::format(fmt::runtime(meaning), phrases.text...);
    };
    fill_in(phrase(words, parts)...);
    if (is_digit(variable.name[0])) variable.name.insert(0, "item_");
    states.name(variable, low);
  };
}

/// The label, followed by amend(variable, words).
Label amended(auto label, auto amend) {
  return [label = std::move(label), amend = std::move(amend)](Variable& variable, int low,
                                                              const Vocabulary& words) {
    label(variable, low, words);
    amend(variable, words);
  };
}

// The labels that several kinds of step share. Any other is written where its variable is.
namespace label {

// Each is about the list after `step`.
Label slot(const Step& step);
Label position(const Bound& bound, const Step& step);
Label allowed(const Step& step);
Label allowed(const Step& step, const Bound& limit, Landing landing);

/// The hidden flag that an observed variable copies.
Label flag_of(Label allowed);

}  // namespace label

}  // namespace mallownet
