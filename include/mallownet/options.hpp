#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mallownet/problem_keys.hpp"

// Options by name, with their values as text. The command line and Python both go through these, so they
// accept the same values and refuse the rest in the same words. requests.hpp has the sets of options.
namespace mallownet {

struct Option {
  std::string_view name;        ///< As a keyword, such as "time_limit". That of an argument is in capitals.
  std::string_view value_name;  ///< Such as "SECONDS". A switch has none, and takes "yes" or "no".
  std::string help;             ///< It states the default.
  std::function<void(const Passage&)> take;
  std::string_view section{};
  std::vector<std::string> choices{};
  bool repeats = false;
  bool is_given = false;

  // These matter only on a command line.
  char letter = 0;  ///< For a short flag.
  bool is_required = false;
  bool is_list = false;   ///< It takes all the words up to the next flag.
  bool is_input = false;  ///< It names a file that no output may replace.

  /// The value's place is the option, as the caller spells it. Throws InputError.
  void give(const Passage& value);
};

// Numbers are 0 or more. A whole one may be written as 1e6.
void parse(const Passage& value, bool& target);
void parse(const Passage& value, int& target);
void parse(const Passage& value, std::uint64_t& target);
void parse(const Passage& value, double& target);
inline void parse(const Passage& value, Passage& target) { target = value; }
inline void parse(const Passage& value, std::string& target) { target = value.text; }
inline void parse(const Passage& value, std::filesystem::path& target) { target = value.text; }
template <class T>
void parse(const Passage& value, std::optional<T>& target) {
  parse(value, target.emplace());
}
template <class T>
void parse(const Passage& value, std::vector<T>& target) {
  parse(value, target.emplace_back());
}

/// A target for an option whose count cannot be 0.
auto positive(auto& target) {
  return [&target](const Passage& value) {
    parse(value, target);
    if (target == 0) value.place.fail("expected 1 or more");
  };
}

/// A size such as 500MB, 2GiB or 4e9, in bytes.
double parse_size(const Passage& value);

/// Throws InputError, which lists them, unless the value is one of these.
void require_choice(const Passage& value, std::span<const std::string> choices);

/// Options that are bound to variables. Each variable keeps its value unless its option is given.
class Options {
 public:
  /// `target` is a variable that `parse` takes, or a function of the value. An option of a vector repeats.
  template <class Target>
  Option& add(std::string_view name, std::string_view value_name, Target&& target, std::string help) {
    Option& option = all.emplace_back(Option{name, value_name, std::move(help), {}, section});
    if constexpr (std::is_invocable_v<Target, Passage>) {
      option.take = target;
    } else {
      option.take = [&target](const Passage& value) { parse(value, target); };
      option.repeats = requires { target.emplace_back(); };
    }
    return option;
  }

  template <class T>
  using Meanings = std::vector<std::pair<std::string_view, std::type_identity_t<T>>>;

  /// One of a few words.
  template <class T>
  Option& choice(std::string_view name, T& target, const Meanings<T>& meanings, std::string help) {
    const auto take = [&target, meanings](const Passage& value) {
      for (const auto& [word, meaning] : meanings)
        if (word == value.text) target = meaning;
    };
    Option& option = add(name, "NAME", take, std::move(help));
    for (const auto& meaning : meanings) option.choices.emplace_back(meaning.first);
    return option;
  }

  /// Null if there is none of this name.
  Option* find(std::string_view name);
  /// Null if none of that section was given.
  const Option* first_given(std::string_view in_section) const;

  std::deque<Option> all;
  std::string_view section = "Options";  ///< The heading of those that are added next.
};

/// How a front end writes an option with a value, which may be empty. A switch has the value "on". The result
/// is empty if the front end has no such option.
using Spelling = std::string (*)(std::string_view name, std::string_view value);

/// The error's message, a line for each option that could mend it, and the columns of a file in doubt.
std::string with_advice(const Error& error, Spelling spell);

}  // namespace mallownet
