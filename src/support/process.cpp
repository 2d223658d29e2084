#include "support/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <system_error>

#include "support/text.hpp"

namespace mallownet {
namespace {

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close_end(0);
    close_end(1);
  }

  int reading_end() const { return ends_[0]; }
  int writing_end() const { return ends_[1]; }
  void close_end(int end) {
    if (ends_[end] >= 0) close(ends_[end]);
    ends_[end] = -1;
  }

  /// Appends what has come. Of an endless stream it keeps the end.
  void read_into(std::string& text) {
    constexpr std::size_t most_bytes = 1 << 27;
    std::array<char, 1 << 16> block;
    const ssize_t count = read(ends_[0], block.data(), block.size());
    if (count == 0 || (count < 0 && errno != EINTR)) close_end(0);
    if (count > 0) text.append(block.data(), count);
    if (text.size() > most_bytes) text.erase(0, most_bytes / 2);
  }

 private:
  std::array<int, 2> ends_{};
};

/// Returns 0, or errno.
int spawn(pid_t& child, std::vector<std::string> words, Pipe& output, Pipe& errors) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.writing_end(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.writing_end(), STDERR_FILENO);
  const int cause = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  output.close_end(1);
  errors.close_end(1);
  return cause;
}

}  // namespace

std::string ProgramRun::failure() const {
  if (ending == Ending::missing) return errors;
  if (ending == Ending::timed_out) return fmt::format("stopped after {:.3g} s", seconds);
  if (ending == Ending::crashed) return fmt::format("crashed: {}", strsignal(status));
  const std::string_view said = trimmed(trimmed(errors).empty() ? output : errors);
  return fmt::format("exit status {}: {}", status, said.substr(said.rfind('\n') + 1, 200));
}

ProgramRun run_program(const std::vector<std::string>& words, double seconds) {
  const auto start = std::chrono::steady_clock::now();
  ProgramRun run;
  Pipe output;
  Pipe errors;
  pid_t child = 0;
  if (const int cause = spawn(child, words, output, errors); cause != 0) {
    run.errors = fmt::format("{}: {}", words[0], std::strerror(cause));
    return run;
  }

  int status = 0;
  for (bool ended = false; !ended;) {
    const bool open = output.reading_end() >= 0 || errors.reading_end() >= 0;
    std::array<pollfd, 2> waits{{{output.reading_end(), POLLIN, 0}, {errors.reading_end(), POLLIN, 0}}};
    ended = !open && waitpid(child, &status, WNOHANG) != 0;
    if (!ended) poll(waits.data(), waits.size(), open ? 20 : 1);
    if (waits[0].revents != 0) output.read_into(run.output);
    if (waits[1].revents != 0) errors.read_into(run.errors);
    run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (!ended && run.seconds > seconds) {
      kill(child, SIGKILL);
      waitpid(child, &status, 0);
      run.ending = ProgramRun::Ending::timed_out;
      return run;
    }
  }
  run.ending = WIFEXITED(status) ? ProgramRun::Ending::exited : ProgramRun::Ending::crashed;
  run.status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  return run;
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("_-./=", c) != nullptr;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

}  // namespace mallownet
