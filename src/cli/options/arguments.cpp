// The only file that includes CLI11, which is slow to compile.
#include "cli/options/options.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

#include "mallownet/dataset_file.hpp"
#include "mallownet/error.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

CLI::Option* declare(CLI::App& app, const Option& option) {
  if (option.is_switch()) return app.add_flag(option.names)->disable_flag_override();
  CLI::Option* declared = app.add_option(option.names)->take_all();
  return option.is_list ? declared->expected(1, -1)->allow_extra_args() : declared;
}

[[noreturn]] void refuse_extra(const std::string& word, const Options& options, const std::string& command) {
  if (!word.starts_with('-'))
    throw InputError(
        fmt::format("unexpected argument {}; put a value that has spaces in quotes", excerpt(word)));
  std::vector<std::string> known;
  for (const Option& option : options.all()) known.push_back(option.spellings().back());
  const std::string name = word.substr(0, word.find('='));
  if (name == "--alpha" && std::ranges::count(known, "--theta") > 0)
    throw InputError(
        fmt::format("{} has no option --alpha; for the alpha of BayesMallows, under the Kendall distance, "
                    "give --theta with alpha divided by the number of items",
                    command));
  throw InputError(fmt::format("{} has no option {}{}", command, name, suggestion(name, known)));
}

// In `-o a.uai a.svg problem.toml` the list has swallowed the positional argument.
void return_swallowed_input(const Options& options, std::vector<std::vector<std::string>>& values) {
  if (!options.all().front().is_positional() || !values.front().empty()) return;
  for (std::size_t i = 0; i < values.size(); ++i)
    if (options.all()[i].is_list && values[i].size() > 1 &&
        (values[i].back().ends_with(".toml") || has_dataset_extension(values[i].back()))) {
      values.front().push_back(values[i].back());
      values[i].pop_back();
      return;
    }
}

}  // namespace

std::vector<std::vector<std::string>> split_arguments(const Options& options,
                                                      std::span<const std::string> arguments,
                                                      const std::string& command) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<const CLI::Option*> declared;
  for (const Option& option : options.all()) declared.push_back(declare(app, option));
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see mallownet {} --help", error.what(), command));
  }
  for (const std::string& word : app.remaining())
    if (word != "--") refuse_extra(word, options, command);

  std::vector<std::vector<std::string>> values;
  for (const Option& option : options.all()) {
    values.push_back(declared[values.size()]->results());
    if (values.back().size() > 1 && !option.is_repeatable && !option.is_switch())
      throw InputError(fmt::format("{} is given twice", option.spellings().back()));
  }
  return_swallowed_input(options, values);
  return values;
}

}  // namespace mallownet::cli
