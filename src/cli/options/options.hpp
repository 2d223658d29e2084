#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mallownet/error.hpp"

namespace mallownet::cli {

/// One option, declared once. Parsing, --help, the man page and completion all come from it.
struct Option {
  std::string names;       ///< "-o,--output", or "PROBLEM" for a positional argument.
  std::string value_name;  ///< "FILE". Empty for a switch and for a positional argument.
  std::string help;
  std::function<void(const std::string&)> take;  ///< Called for each value. Throws InputError.
  std::string section{};
  std::vector<std::string> choices{};
  bool is_required = false;
  bool is_repeatable = false;
  bool is_list = false;
  bool is_input = false;

  bool is_positional() const { return !names.starts_with('-'); }
  bool is_switch() const { return !is_positional() && value_name.empty(); }
  std::vector<std::string> spellings() const;

  Option& required() { return is_required = true, *this; }
  /// A repeatable option that also takes several values at once: -o a.uai a.svg.
  Option& list() { return is_list = true, *this; }
  /// Its value is a file that the command reads, so no output may replace it.
  Option& input() { return is_input = true, *this; }
};

/// A size that is typed as 500MB, 4G or 2e9.
struct Bytes {
  double count;
};

void parse_value(const std::string& text, std::string& target);
void parse_value(const std::string& text, double& target);         // Finite and at least 0.
void parse_value(const std::string& text, int& target);            // At least 0; 1e6 is fine.
void parse_value(const std::string& text, std::uint64_t& target);  // Likewise.
void parse_value(const std::string& text, Bytes& target);

template <class T>
void parse_value(const std::string& text, std::optional<T>& target) {
  parse_value(text, target.emplace());
}

template <class T>
void parse_value(const std::string& text, std::vector<T>& target) {
  parse_value(text, target.emplace_back());
}

/// A command's options, each bound to a variable that keeps its value unless the option is given.
/// State defaults in the help text.
class Options {
 public:
  Option& flag(std::string names, bool& target, std::string help);
  Option& positional(std::string name, std::string& target, std::string help);

  /// `take` is called for each time that it is given.
  Option& repeatable(std::string names, std::string value_name, std::function<void(const std::string&)> take,
                     std::string help);

  /// T is any type that parse_value takes. A vector makes the option repeatable.
  template <class T>
  Option& value(std::string names, std::string value_name, T& target, std::string help) {
    Option& option = add({std::move(names), std::move(value_name), std::move(help),
                          [&target](const std::string& text) { parse_value(text, target); }});
    option.is_repeatable = std::is_same_v<T, std::vector<std::string>>;
    return option;
  }

  /// One of a few words. T is usually an enum, or an optional one.
  template <class T>
  Option& choice(std::string names, T& target, std::vector<std::pair<std::string, T>> meanings,
                 std::string help) {
    Option& option = add({std::move(names), "NAME", std::move(help), [&target, meanings](const auto& text) {
                            for (const auto& [word, meaning] : meanings)
                              if (word == text) target = meaning;
                          }});
    for (const auto& meaning : meanings) option.choices.push_back(meaning.first);
    return option;
  }

  /// The heading in --help of the options that follow. It starts as "Options".
  void section(std::string title) { section_ = std::move(title); }

  const std::deque<Option>& all() const { return options_; }

 private:
  Option& add(Option option);

  std::deque<Option> options_;
  std::string section_ = "Options";
};

/// The library's message, and a line for each flag that could mend it.
std::string with_advice(const Error& error, bool can_estimate = false);

/// The values that were typed for each option, in the order of options.all(). Throws InputError.
std::vector<std::vector<std::string>> split_arguments(const Options& options,
                                                      std::span<const std::string> arguments,
                                                      const std::string& command);

}  // namespace mallownet::cli
