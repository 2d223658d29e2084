#include "cli/options/dataset_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "cli/reports/console.hpp"
#include "mallownet/names.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

void take_role(const std::string& text, DatasetOptions& target) {
  std::string_view column = text;
  const std::string role(trimmed(take_until(column, '=')));
  const std::vector<std::string> roles(role_names.begin(), role_names.end());
  const auto found = std::ranges::find(roles, role);
  if (column.empty()) throw InputError("expected ROLE=COLUMN, such as voter=user, found " + excerpt(text));
  if (found == roles.end())
    throw InputError(
        fmt::format("{} is not one of {}{}", excerpt(role), joined(roles, ", "), suggestion(role, roles)));
  if (!target.roles.emplace(static_cast<Role>(found - roles.begin()), column).second)
    throw InputError(fmt::format("the role {} is given twice", role));
}

auto list_taker(std::vector<std::string>& target) {
  return [&target](const std::string& text) {
    std::ranges::copy(parse_names(text, "the list"), std::back_inserter(target));
  };
}

std::string as_list(std::vector<std::string> values) {
  std::ranges::transform(values, values.begin(), format_name);
  return joined(values, ",");
}

std::string table_of(std::span<const ColumnSample> columns) {
  constexpr std::size_t most_shown = 60;
  std::vector<std::vector<std::string>> table{{"", "column", "heading", "first value"}};
  for (const auto& [heading, value] : columns.first(std::min(columns.size(), most_shown)))
    table.push_back({"", std::to_string(table.size()), heading.empty() ? "" : excerpt(heading),
                     value.empty() ? "" : excerpt(value)});
  if (columns.size() > most_shown)
    table.push_back({"", "...", fmt::format("{} more", columns.size() - most_shown)});
  return format_table(table, "lrl");
}

// What was typed, with these options for the data set in place of its own.
std::string with_options(std::span<const std::string> command, const DatasetOptions& likely) {
  Options declared;
  DatasetOptions unused;
  declare_dataset_options(declared, unused);
  std::vector<std::string> words{"mallownet"};
  for (std::size_t i = 0; i < command.size(); ++i) {
    const auto option =
        std::ranges::find(declared.all(), command[i].substr(0, command[i].find('=')), &Option::names);
    if (option == declared.all().end())
      words.push_back(command[i]);
    else if (!option->is_switch() && option->names == command[i])
      ++i;
  }
  const std::vector<std::string> flags = flags_for(likely);
  words.insert(std::ranges::find(words, "--"), flags.begin(), flags.end());
  return shell_command(words);
}

}  // namespace

void declare_dataset_options(Options& options, DatasetOptions& target) {
  options.choice("--unlisted", target.unlisted, {{"last", Unlisted::last}, {"unknown", Unlisted::unknown}},
                 "An item that a row leaves out is ranked below the rest, or is not compared");
  std::vector<std::pair<std::string, std::optional<Layout>>> layouts;
  layouts.reserve(layout_names.size());
  for (const std::string_view name : layout_names)
    layouts.emplace_back(name, static_cast<Layout>(layouts.size()));
  options.choice("--layout", target.layout, layouts, "What the cells of a CSV file hold");
  options.choice("--header", target.header, {{"yes", true}, {"no", false}},
                 "Whether a CSV file starts with a header, where the file leaves that in doubt");
  options.repeatable("--columns", "LIST", list_taker(target.columns),
                     "The columns of items or places: headings, numbers from 1, or ranges such as 4-6");
  options.repeatable(
      "--role", "ROLE=COLUMN", [&target](const std::string& text) { take_role(text, target); },
      fmt::format("The column, or {}, that plays a role: {}", no_column, fmt::join(role_names, ", ")));
  options.repeatable("--ignore", "TEXT,...", list_taker(target.ignore),
                     "More cell values that mean no item. undervote, overvote and skipped always do");
  options.choice("--repeats", target.repeats, {{"refuse", Repeats::refuse}, {"first", Repeats::first}},
                 "An item that a row lists twice is an error, or counts where it comes first");
  options.flag("--worst-first", target.worst_first, "The file lists the worst first");
  target.warn = [](const InputError& doubt) { note(with_advice(doubt)); };
}

std::vector<std::string> flags_for(const DatasetOptions& options) {
  std::vector<std::string> flags;
  const auto add = [&](std::string flag, std::string_view value) {
    flags.push_back(std::move(flag));
    if (value.starts_with('-'))
      flags.back().append("=").append(value);
    else
      flags.emplace_back(value);
  };
  if (options.layout) add("--layout", name_of(*options.layout));
  if (options.header) add("--header", *options.header ? "yes" : "no");
  if (!options.columns.empty()) add("--columns", as_list(options.columns));
  for (const auto& [role, column] : options.roles) add("--role", fmt::format("{}={}", name_of(role), column));
  if (!options.ignore.empty()) add("--ignore", as_list(options.ignore));
  if (options.repeats == Repeats::first) add("--repeats", "first");
  if (options.worst_first) flags.emplace_back("--worst-first");
  if (options.unlisted) add("--unlisted", options.unlisted == Unlisted::last ? "last" : "unknown");
  return flags;
}

std::string explain(const ReadingError& error, std::span<const std::string> command) {
  std::string text = with_advice(error) + '\n';
  if (!error.columns.empty()) text += '\n' + table_of(error.columns);
  if (error.likely)
    text += fmt::format("\nThis most likely reads it:\n  {}\n", with_options(command, *error.likely));
  text.pop_back();
  return text;
}

}  // namespace mallownet::cli
