#include "cli/invocation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "cli/commands/command.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

constexpr std::string_view purpose =
    "exact inference and Bayesian networks for Mallows models with partial evidence";
constexpr std::string_view exit_statuses =
    "0 done, 1 check found a disagreement, 2 bad input or usage, 3 past a limit of size or memory, or a full "
    "disk.";

std::string usage(const Description& description, const Options& options) {
  std::string line = "mallownet " + description.name;
  for (const Option& option : options.all())
    if (option.is_positional())
      line += option.is_required ? " " + option.names : " [" + option.names + (option.is_list ? "]..." : "]");
    else if (option.is_required)
      line += fmt::format(" {} {}", option.spellings().front(), option.value_name);
  return line + " [OPTION]...";
}

std::string heading(const Option& option) {
  const std::string value = option.choices.empty() ? option.value_name : joined(option.choices, "|");
  if (option.is_positional() || option.is_switch()) return joined(option.spellings(), ", ");
  return fmt::format("{} {}{}", joined(option.spellings(), ", "), value, option.is_list ? "..." : "");
}

// Arguments first, then the command's own options, then the shared ones.
std::vector<const Option*> by_section(const Options& options) {
  std::vector<std::string> sections{"Arguments", "Options"};
  for (const Option& option : options.all())
    if (std::ranges::count(sections, option.section) == 0) sections.push_back(option.section);
  std::vector<const Option*> sorted;
  for (const std::string& section : sections)
    for (const Option& option : options.all())
      if (option.section == section) sorted.push_back(&option);
  return sorted;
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

std::string roff(std::string_view text) {
  std::string result = "\\&";
  for (const char c : text) {
    if (c == '\\')
      result += "\\e";
    else if (c == '-')
      result += "\\-";
    else if (c == '\'')
      result += "\\(aq";
    else
      result += c == '\n' ? ' ' : c;
  }
  return result;
}

}  // namespace

std::string program_help() {
  std::string help = wrapped("", fmt::format("mallownet: {}.", purpose), 0);
  help += "\nUsage: mallownet COMMAND [ARGUMENT]... [OPTION]...\n\nCommands:\n";
  for (const auto& command : all_commands()) {
    const Description description = command->describe();
    help += wrapped("  " + description.name, description.summary, 13);
  }
  help +=
      "\nOptions:\n"
      "  -h, --help    Print this help. After a command, print that command's\n"
      "  --version     Print the version\n"
      "  --man         Print the man page\n"
      "  --completion  Print the completion script for bash\n"
      "\nExample:\n"
      "  mallownet prob --items 5 --phi 0.5 --evidence \"1>4, 3>2\"\n\n";
  return help + wrapped("", fmt::format("Exit status: {}", exit_statuses), 0);
}

std::string command_help(const Description& description, const Options& options) {
  std::string help = fmt::format("Usage: {}\n\n", usage(description, options));
  help += wrapped("", description.summary + ". " + description.details, 0);
  std::string section;
  for (const Option* option : by_section(options)) {
    if (std::exchange(section, option->section) != option->section) help += fmt::format("\n{}:\n", section);
    help += wrapped("  " + heading(*option), option->help, 24);
  }
  help += description.examples.size() == 1 ? "\nExample:\n" : "\nExamples:\n";
  for (const std::string& example : description.examples) help += fmt::format("  {}\n", example);
  return help;
}

std::string man_page() {
  std::string page = fmt::format(
      ".TH MALLOWNET 1 \"\" \"mallownet {}\"\n.nh\n.ad l\n.SH NAME\nmallownet \\- {}\n"
      ".SH SYNOPSIS\n.B mallownet\nCOMMAND [ARGUMENT]... [OPTION]...\n.SH COMMANDS\n",
      MALLOWNET_VERSION, purpose);
  for (const auto& command : all_commands()) {
    const Description description = command->describe();
    const Invocation invocation(*command);
    page += fmt::format(".SS {}\n{}\n", roff(usage(description, invocation.options())),
                        roff(description.summary + ". " + description.details));
    for (const Option* option : by_section(invocation.options()))
      page += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(heading(*option)), roff(option->help));
    page += ".PP\n.EX\n";
    for (const std::string& example : description.examples) page += roff(example) + '\n';
    page += ".EE\n";
  }
  return page + fmt::format(".SH EXIT STATUS\n{}\n", exit_statuses);
}

std::string bash_completion() {
  std::vector<std::string> names;
  std::string choices;
  std::string words;
  for (const auto& command : all_commands()) {
    const std::string& name = names.emplace_back(command->describe().name);
    const Invocation invocation(*command);
    std::vector<std::string> flags;
    for (const Option& option : invocation.options().all()) {
      if (!option.is_positional()) flags.push_back(joined(option.spellings(), " "));
      if (!option.choices.empty())
        choices += fmt::format("    {}:{}) words='{}' ;;\n", name,
                               option.is_positional() ? name : option.spellings().back(),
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
