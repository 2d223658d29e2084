#include "cli/invocation.hpp"

#include <algorithm>
#include <thread>

#include "cli/options/dataset_options.hpp"
#include "cli/options/options.hpp"
#include "cli/reports/console.hpp"
#include "mallownet/error.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

void take(const Option& option, const std::string& value) {
  const std::string name = option.spellings().back();
  if (!option.choices.empty() && std::ranges::count(option.choices, value) == 0)
    throw InputError(fmt::format("{}: {} is not one of {}{}", name, excerpt(value),
                                 joined(option.choices, ", "), suggestion(value, option.choices)));
  try {
    option.take(value);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  } catch (const LimitError& error) {
    throw LimitError(fmt::format("{}: {}", name, error.what()));
  }
}

}  // namespace

Invocation::Invocation(Command& command) : command_(command) {
  command.declare(options_);
  options_.section("General");
  options_.flag("--json", context_.json, "Print the result as JSON");
  options_.value("--memory", "SIZE", memory_,
                 fmt::format("Refuse work that needs more memory (default {})", show_bytes(memory_.count)));
  options_.value("--threads", "N", threads_, "Use at most N threads (default: all). No result depends on it");
  options_.flag("-h,--help", help_, "Print this help");
}

Status Invocation::run(std::span<const std::string> arguments) {
  const Description description = command_.describe();
  const auto values = split_arguments(options_, arguments, description.name);
  for (std::size_t i = 0; i < values.size(); ++i)
    for (const std::string& value : values[i]) {
      take(options_.all()[i], value);
      if (options_.all()[i].is_input) context_.inputs.emplace_back(value);
    }
  if (help_) {
    print_text(command_help(description, options_));
    return Status::done;
  }
  for (std::size_t i = 0; i < values.size(); ++i)
    if (const Option& option = options_.all()[i]; option.is_required && values[i].empty())
      throw InputError(fmt::format("{0} needs {1}; see mallownet {0} --help", description.name,
                                   option.spellings().back()));

  if (threads_ == 0) throw InputError("--threads: expected 1 or more");
  std::optional<ThreadLimit> limit;
  if (threads_) limit.emplace(std::clamp<int>(std::thread::hardware_concurrency(), 1, *threads_));
  context_.resources.memory_bytes = memory_.count;
  context_.resources.progress = show_progress;
  context_.arguments.assign(arguments.begin(), arguments.end());
  try {
    return command_.run(context_);
  } catch (const ReadingError& error) {
    std::vector<std::string> typed{description.name};
    typed.insert(typed.end(), arguments.begin(), arguments.end());
    throw InputError(explain(error, typed));
  }
}

}  // namespace mallownet::cli
