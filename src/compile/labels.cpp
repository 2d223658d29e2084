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

Phrase all_of(const Vocabulary& words) {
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
  return words.published && item >= 0 && list.first == 0 ? fmt::format("X_{}^{}", item + 1, size_of(list))
                                                         : "";
}

void name(Variable& variable, const std::string& word, std::string meaning) {
  variable.name = is_digit(word[0]) ? "item_" + word : word;
  variable.meaning = std::move(meaning);
}

void number_states(Variable& variable, const Vocabulary& words, char letter, int first) {
  if (!words.names_states) return;
  variable.states.reserve(variable.size);
  for (int state = 0; state < variable.size; ++state)
    variable.states.push_back(letter + std::to_string(first + state));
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
  return [newcomer = Newcomer(step)](Variable& variable, int low, const Vocabulary& words) {
    const Phrase item = phrase(words, newcomer);
    name(variable, "slot_" + item.word,
         fmt::format("where {} lands among {}", item.text, phrase(words, newcomer.list).text));
    variable.symbol = symbol(words, newcomer.item, newcomer.list);
    number_states(variable, words, 'p', low + 1);
  };
}

Label position(const Bound& bound, const Step& step) {
  return
      [subject = Subject(bound), list = step.list()](Variable& variable, int low, const Vocabulary& words) {
        const Phrase who = phrase(words, subject);
        name(variable, fmt::format("pos_{}_among_{}", who.word, size_of(list)),
             fmt::format("the position of {} among {}", who.text, phrase(words, list).text));
        variable.symbol = symbol(words, subject.item, list);
        number_states(variable, words, 'p', low + 1);
      };
}

Label partial_position(const Bound& bound, const Step& step, int parts) {
  return [whole = position(bound, step), parts](Variable& variable, int low, const Vocabulary& words) {
    whole(variable, low, words);
    variable.name += fmt::format("_part_{}", parts);
    variable.meaning += fmt::format(", over the first {} of the positions that make it up", parts);
  };
}

Label lands_above(const Step& step, const Bound& bound) {
  return [newcomer = Newcomer(step), subject = Subject(bound)](Variable& variable, int,
                                                               const Vocabulary& words) {
    const Phrase item = phrase(words, newcomer);
    const Phrase who = phrase(words, subject);
    name(variable, item.word + "_above_" + who.word,
         fmt::format("whether {} lands above {}", item.text, who.text));
    variable.states = {"no", "yes"};
  };
}

Label count_above(const Step& run, const Bound& bound) {
  return
      [items = run.items(), subject = Subject(bound)](Variable& variable, int low, const Vocabulary& words) {
        const Phrase free = phrase(words, items);
        const Phrase who = phrase(words, subject);
        name(variable, fmt::format("count_{}_above_{}", free.word, who.word),
             fmt::format("how many of {} land above {}", free.text, who.text));
        number_states(variable, words, 'n', low);
      };
}

Label allowed(const Step& step) {
  return [newcomer = Newcomer(step)](Variable& variable, int, const Vocabulary& words) {
    const Phrase item = phrase(words, newcomer);
    name(variable, "check_" + item.word,
         fmt::format("{} lands where the evidence allows among {}", item.text,
                     phrase(words, newcomer.list).text));
  };
}

Label allowed(const Step& step, const Bound& limit, Landing landing) {
  const Interval before{step.list().first + (step.side == Side::left),
                        step.list().last - (step.side == Side::right)};
  return [newcomer = Newcomer(step), subject = Subject(limit), before, below = landing == Landing::after](
             Variable& variable, int, const Vocabulary& words) {
    const Phrase item = phrase(words, newcomer);
    const Phrase who = phrase(words, subject);
    const char* side = below ? "below" : "above";
    name(variable, fmt::format("check_{}_{}_{}", item.word, side, who.word),
         fmt::format("{} lands {} {}", item.text, side, who.text));
    if (const std::string slot = symbol(words, newcomer.item, newcomer.list);
        !slot.empty() && before.first == 0)
      variable.symbol =
          fmt::format("{} {} {}", slot, below ? ">" : "<=", symbol(words, subject.item, before));
  };
}

Label side(const Step& merge, int rank) {
  return [list = merge.list(), rank](Variable& variable, int, const Vocabulary& words) {
    const Phrase all = phrase(words, list);
    name(variable, fmt::format("side_{}_of_{}", rank + 1, all.word),
         fmt::format("which subtree gives rank {} among {}", rank + 1, all.text));
    variable.states = {"right", "left"};
  };
}

Label taken(const Step& merge, int rank) {
  return [list = merge.list(), rank](Variable& variable, int low, const Vocabulary& words) {
    const Phrase all = phrase(words, list);
    name(variable, fmt::format("left_in_top_{}_of_{}", rank + 1, all.word),
         fmt::format("how many of the top {} of {} come from the left subtree", rank + 1, all.text));
    number_states(variable, words, 'n', low);
  };
}

Label merging_position(const Bound& bound, const Step& merge, int rank) {
  return [whole = position(bound, merge), rank](Variable& variable, int low, const Vocabulary& words) {
    whole(variable, low, words);
    variable.name += fmt::format("_at_{}", rank + 1);
    variable.meaning +=
        fmt::format(", counting only those of the other subtree that are in the top {}", rank + 1);
    variable.symbol.clear();
  };
}

Label allowed_side(const Step& merge, int rank) {
  return [list = merge.list(), rank](Variable& variable, int, const Vocabulary& words) {
    const Phrase all = phrase(words, list);
    name(variable, fmt::format("check_side_{}_of_{}", rank + 1, all.word),
         fmt::format("the evidence allows the subtree that gives rank {} among {}", rank + 1, all.text));
  };
}

Label allowed_order(const Bound& early, const Bound& late) {
  return [winner = Subject(early), loser = Subject(late)](Variable& variable, int, const Vocabulary& words) {
    const Phrase above = phrase(words, winner);
    const Phrase below = phrase(words, loser);
    name(variable, fmt::format("check_{}_above_{}", above.word, below.word),
         fmt::format("{} ends up above {}", above.text, below.text));
  };
}

Label top(int picked, std::function<std::vector<Share>(int)> sets) {
  return [picked, sets = std::move(sets)](Variable& variable, int, const Vocabulary& words) {
    const Phrase all = all_of(words);
    const bool is_whole = std::cmp_less_equal(picked, most_members_named);
    name(variable, fmt::format("top_{}_of_{}", picked, all.word),
         fmt::format("the set that makes the top {} of {}{}", picked, all.text,
                     is_whole ? "" : ", by the items that can come last in it"));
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
}

Label allowed_pick(int picked, bool has_reports) {
  return [=](Variable& variable, int, const Vocabulary& words) {
    const Phrase all = all_of(words);
    name(variable, fmt::format("check_rank_{}_of_{}", picked + 1, all.word),
         fmt::format("the evidence allows the item of rank {} among {}{}", picked + 1, all.text,
                     has_reports ? ", and the reports on it and those below it are made" : ""));
  };
}

Label count_above_within(Item item, int picked) {
  return [=](Variable& variable, int low, const Vocabulary& words) {
    const Phrase who = phrase(words, item);
    name(variable, fmt::format("count_above_{}_in_top_{}", who.word, picked),
         fmt::format("how many of the top {} beat {}", picked, who.text));
    number_states(variable, words, 'n', low);
  };
}

Label beats_within(Item item, Item rival, int picked) {
  return [=](Variable& variable, int, const Vocabulary& words) {
    const Phrase winner = phrase(words, item);
    const Phrase loser = phrase(words, rival);
    name(variable, fmt::format("{}_above_{}_in_top_{}", winner.word, loser.word, picked),
         fmt::format("whether {} is in the top {} of {}, and above {}", winner.text, picked,
                     all_of(words).text, loser.text));
    variable.states = {"no", "yes"};
  };
}

Label ends_above(Item item, Item rival) {
  return [=](Variable& variable, int, const Vocabulary& words) {
    const Phrase above = phrase(words, item);
    const Phrase below = phrase(words, rival);
    name(variable, above.word + "_above_" + below.word,
         fmt::format("whether {} ends up above {}", above.text, below.text));
    variable.states = {"no", "yes"};
  };
}

Label report(Item winner, Item loser) {
  return [=](Variable& variable, int, const Vocabulary& words) {
    name(
        variable, fmt::format("report_{}_beats_{}", words.items[winner].word, words.items[loser].word),
        fmt::format("the voter reports that {} beats {}", words.items[winner].text, words.items[loser].text));
  };
}

Label rank(Item item) {
  return [item](Variable& variable, int, const Vocabulary& words) {
    name(variable, "rank_" + words.items[item].word, "the final rank of " + words.items[item].text);
    number_states(variable, words, 'r', 1);
  };
}

Label beats(Item item, Item rival) {
  return [=](Variable& variable, int, const Vocabulary& words) {
    name(variable, words.items[item].word + "_beats_" + words.items[rival].word,
         fmt::format("whether {} beats {}", words.items[item].text, words.items[rival].text));
    variable.states = {"yes", "no"};
  };
}

Label flag_of(Label allowed) {
  return [allowed = std::move(allowed)](Variable& variable, int low, const Vocabulary& words) {
    allowed(variable, low, words);
    name(variable, "fits" + variable.name.substr(variable.name.find('_')), "whether " + variable.meaning);
    variable.states = {"yes", "no"};
  };
}

}  // namespace label

}  // namespace mallownet
