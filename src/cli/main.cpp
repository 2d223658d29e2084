#include <csignal>
#include <cstdio>
#include <new>

#include "cli/invocation.hpp"
#include "mallownet/error.hpp"
#include "mallownet/output_files.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

// Ends by the signal itself, so that the shell sees the true cause.
void end_by_signal(int signal) {
  remove_transient_paths();
  leave_progress_line();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_signals() {
  struct sigaction action {};
  action.sa_handler = end_by_signal;
  sigfillset(&action.sa_mask);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction earlier {};
    sigaction(signal, nullptr, &earlier);
    if (earlier.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);  // As under nohup.
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write fails instead, and is reported.
}

Status show(std::string_view text) {
  print_text(text);
  return Status::done;
}

Status dispatch(std::vector<std::string> arguments) {
  if (arguments.empty()) {
    std::fputs(program_help().c_str(), stderr);
    return Status::bad_input;
  }
  if (arguments.size() == 2 && arguments[0] == "help") arguments = {arguments[1], "--help"};
  const std::string& word = arguments.front();
  if (word == "--help" || word == "-h" || word == "help") return show(program_help());
  if (word == "--version") return show("mallownet " MALLOWNET_VERSION "\n");
  if (word == "--man") return show(man_page());
  if (word == "--completion") return show(bash_completion());

  std::vector<std::string> names;
  for (const Command* command : all_commands) {
    if (names.emplace_back(command->name) != word) continue;
    Invocation call(*command, std::span(arguments).subspan(1));
    return call.run() ? call.status : show(command_help(*command, call));
  }
  const std::string near = suggestion(word, names);
  throw InputError(
      fmt::format("{} is not a command{}", excerpt(word), near.empty() ? "; see mallownet --help" : near));
}

Status fail(Status status, std::string_view message) {
  note(message);
  return status;
}

Status run(int count, char** words) {
  try {
    const Status status = dispatch({words + 1, words + count});
    flush_output();
    return status;
  } catch (const InputError& error) {
    return fail(Status::bad_input, with_advice(error));
  } catch (const LimitError& error) {
    return fail(Status::past_limit, with_advice(error));
  } catch (const std::bad_alloc&) {
    return fail(Status::past_limit, "out of memory; set --memory to what this process may use");
  } catch (const std::exception& error) {
    // TBB has no type of its own for this.
    if (std::string_view(error.what()).starts_with("pthread_create"))
      return fail(Status::past_limit, "there is no room to start a thread; give --threads 1");
    return fail(Status::internal_error, fmt::format("internal error: {}", error.what()));
  }
}

}  // namespace
}  // namespace mallownet::cli

int main(int count, char** words) {
  mallownet::cli::handle_signals();
  return static_cast<int>(mallownet::cli::run(count, words));
}
