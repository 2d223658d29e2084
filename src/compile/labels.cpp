#include "compile/labels.hpp"

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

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

void tell_apart(std::vector<std::string>& words) { number_repeats(words, std::identity(), "{}_{}"); }

std::vector<std::string> item_words(const ItemNames& names) {
  constexpr std::size_t longest = 24;
  std::vector<std::string> words = names.all();
  for (Item item = 0; item < names.size(); ++item) {
    words[item] = ascii_word(ascii_word(words[item]).substr(0, longest));
    if (words[item].empty()) words[item] = fmt::format("item{}", item + 1);
  }
  tell_apart(words);
  return words;
}

void tell_apart(std::vector<Variable>& variables) {
  number_repeats(variables, &Variable::name, "{}_{}");
  number_repeats(variables, &Variable::meaning, "{} (number {})");
}

namespace label {

Label slot(const Step& step) {
  return amended(
      describe(states::positions, "slot_{0}", "where {0} lands among {1}", Newcomer(step), step.list()),
      set_symbol(step.first, step.list()));
}

Label position(const Bound& bound, const Step& step) {
  return amended(describe(states::positions, "pos_{0}_among_{2}", "the position of {0} among {1}",
                          Subject(bound), step.list(), Number{step.size + step.count}),
                 set_symbol(bound.item, step.list()));
}

Label allowed(const Step& step) {
  return describe(states::named_elsewhere, "check_{0}", "{0} lands where the evidence allows among {1}",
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
  return amended(describe(states::named_elsewhere, "check_{0}_{1}_{2}", "{0} lands {1} {2}", Newcomer(step),
                          below ? "below" : "above", Subject(limit)),
                 set_inequality);
}

Label flag_of(Label allowed) {
  return amended(std::move(allowed), [](Variable& variable, const Vocabulary&) {
    variable.name.replace(0, variable.name.find('_'), "fits");
    variable.meaning.insert(0, "whether ");
    variable.states = states::yes_no.words;
  });
}

}  // namespace label

}  // namespace mallownet
