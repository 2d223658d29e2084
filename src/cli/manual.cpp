#include "cli/invocation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "support/text.hpp"

namespace mallownet::cli {
namespace {

constexpr std::string_view purpose =
    "exact inference and Bayesian networks for Mallows models with partial evidence";
constexpr std::string_view exit_statuses =
    "0 when done, 1 if check found a disagreement, 2 for bad input or usage, and 3 if the work is past a "
    "limit of size, time or memory, or the disk is full.";

// A command declares its options as it runs, and stops there when it is asked for help.
Options options_of(const Command& command) {
  const std::string help = "--help";
  Invocation call(command, {&help, 1});
  call.run();
  return {call.all};
}

// "-o", "--output".
std::vector<std::string> spellings(const Option& option) {
  if (option.letter == 0) return {flag_of(option.name)};
  return {{'-', option.letter}, flag_of(option.name)};
}

std::string usage(const Command& command, const Options& options) {
  std::string line = fmt::format("mallownet {}", command.name);
  for (const Option& option : options.all)
    if (is_argument(option))
      line += option.is_required ? fmt::format(" {}", option.name)
                                 : fmt::format(" [{}]{}", option.name, option.is_list ? "..." : "");
  for (const Option& option : options.all)
    if (!is_argument(option) && option.is_required)
      line += fmt::format(" {} {}", spellings(option).front(), option.value_name);
  return line + " [OPTION]...";
}

std::string heading(const Option& option) {
  std::string flags = joined(spellings(option), ", ");
  if (is_argument(option) || option.value_name.empty()) return flags;
  return fmt::format("{} {}{}", flags,
                     option.choices.empty() ? option.value_name : joined(option.choices, "|"),
                     option.is_list ? "..." : "");
}

std::vector<Option> arguments_first(const Options& options) {
  std::vector sorted(options.all.begin(), options.all.end());
  for (Option& option : sorted)
    if (is_argument(option)) option.section = "Arguments";
  std::stable_partition(sorted.begin(), sorted.end(), is_argument);
  return sorted;
}

std::string description(const Command& command) {
  return fmt::format("{}. {}", command.summary, command.details);
}

// `start`, then the text in a column from `indent` to the edge of a narrow terminal.
std::string wrapped(std::string start, const std::string& text, std::size_t indent) {
  constexpr std::size_t width = 80;
  std::string lines;
  std::string line = std::move(start);
  const auto end_line = [&] { lines += std::exchange(line, "") + '\n'; };
  if (!line.empty() && line.size() + 2 > indent) end_line();
  std::istringstream words(text);
  for (std::string word; words >> word; line += word) {
    if (line.size() > indent && line.size() + 1 + word.size() > width) end_line();
    line.resize(line.size() > indent ? line.size() + 1 : indent, ' ');
  }
  end_line();
  return lines;
}

// Text for the man page. Each line starts with \&, so that a leading point is not taken for a command.
std::string roff(std::string_view text) {
  const std::map<char, std::string> escapes{{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'\n', "\n\\&"}};
  std::string result = "\\&";
  for (const char c : text) result += escapes.contains(c) ? escapes.at(c) : std::string(1, c);
  return result;
}

}  // namespace

std::string program_help() {
  std::string help = wrapped("", fmt::format("mallownet: {}.", purpose), 0);
  help += "\nUsage: mallownet COMMAND [ARGUMENT]... [OPTION]...\n\nCommands:\n";
  for (const Command* command : all_commands)
    help += wrapped(fmt::format("  {}", command->name), std::string(command->summary), 13);
  help +=
      "\nOptions:\n"
      "  -h, --help    Print this help, or after a command, that command's help\n"
      "  --version     Print the version\n"
      "  --man         Print the man page\n"
      "  --completion  Print the completion script for bash\n"
      "\nExample:\n"
      "  mallownet prob --items 5 --phi 0.5 --evidence \"1>4, 3>2\"\n\n";
  return help + wrapped("", fmt::format("Exit status: {}", exit_statuses), 0);
}

std::string command_help(const Command& command, const Options& options) {
  std::string help =
      fmt::format("Usage: {}\n\n{}", usage(command, options), wrapped("", description(command), 0));
  for (std::string_view section; const Option& option : arguments_first(options)) {
    if (std::exchange(section, option.section) != option.section) help += fmt::format("\n{}:\n", section);
    help += wrapped("  " + heading(option), option.help, 24);
  }
  help += "\nExamples:\n";
  for (std::string_view rest = command.examples; !rest.empty();)
    help += fmt::format("  {}\n", take_until(rest, '\n'));
  return help;
}

std::string man_page() {
  std::string page = fmt::format(
      ".TH MALLOWNET 1 \"\" \"mallownet {}\"\n.nh\n.ad l\n.SH NAME\nmallownet \\- {}\n"
      ".SH SYNOPSIS\n.B mallownet\nCOMMAND [ARGUMENT]... [OPTION]...\n.SH COMMANDS\n",
      MALLOWNET_VERSION, purpose);
  for (const Command* command : all_commands) {
    const Options options = options_of(*command);
    page += fmt::format(".SS {}\n{}\n", roff(usage(*command, options)), roff(description(*command)));
    for (const Option& option : arguments_first(options))
      page += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(heading(option)), roff(option.help));
    page += ".PP\n.EX\n" + roff(command->examples) + "\n.EE\n";
  }
  return page + fmt::format(".SH EXIT STATUS\n{}\n", exit_statuses);
}

std::string bash_completion() {
  std::vector<std::string> names;
  std::string choices;
  std::string words;
  for (const Command* command : all_commands) {
    const std::string& name = names.emplace_back(command->name);
    std::vector<std::string> flags;
    for (const Option& option : options_of(*command).all) {
      if (!is_argument(option)) flags.push_back(joined(spellings(option), " "));
      if (!option.choices.empty())
        choices +=
            fmt::format("    {}:{}) words='{}' ;;\n", name, is_argument(option) ? name : flag_of(option.name),
                        joined(option.choices, " "));
    }
    words += fmt::format("    {}:-*) words='{}' ;;\n", name, joined(flags, " "));
  }
  return fmt::format(R"bash(# shellcheck shell=bash
_mallownet() {{
  local words=''
  case ${{COMP_WORDS[1]}}:$3 in
{}  esac
  case ${{COMP_WORDS[1]}}:$2 in
{}  esac
  ((COMP_CWORD == 1)) && words='{} --help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _mallownet mallownet
)bash",
                     choices, words, joined(names, " "));
}

}  // namespace mallownet::cli
