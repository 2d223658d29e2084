#include "support/process.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <boost/core/noncopyable.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <memory>
#include <system_error>

#include "support/text.hpp"
#include "support/transient_path.hpp"

namespace mallownet {
namespace {

class Pipe : boost::noncopyable {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  }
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

// waitid succeeds only for a child of this process, and under WNOWAIT it leaves the child as it is.
void kill_children() {
  const std::unique_ptr<DIR, int (*)(DIR*)> processes(opendir("/proc"), closedir);
  while (const dirent* entry = processes ? readdir(processes.get()) : nullptr) {
    const pid_t pid = std::atoi(entry->d_name);
    siginfo_t unused;
    if (pid > 0 && waitid(P_PID, pid, &unused, WEXITED | WNOHANG | WNOWAIT) == 0) kill(pid, SIGKILL);
  }
}

// A fork of this process that starts the program, and adopts whatever that leaves behind. It kills them all
// once the program ends, once it is told to stop, or once this process dies, even by SIGKILL. A process group
// would not do, since wrappers such as `timeout` leave theirs.
class Keeper : boost::noncopyable {
 public:
  struct Report {
    int spawn_error;
    int status;
  };

  Keeper(char** arguments, const Pipe& output, const Pipe& errors) {
    const pid_t parent = getpid();
    const Uninterrupted blocks_signals;
    if (report_ == MAP_FAILED || (pid_ = fork()) < 0)
      throw std::system_error(errno, std::generic_category(), "fork");
    if (pid_ > 0) return;
    dup2(output.writing_end(), STDOUT_FILENO);
    dup2(errors.writing_end(), STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    closefrom(STDERR_FILENO + 1);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() == parent) keep(arguments);
    while (waitpid(-1, nullptr, WNOHANG) >= 0) kill_children(), wait(nullptr);
    _exit(0);
  }
  ~Keeper() {
    kill(pid_, SIGTERM);
    waitpid(pid_, nullptr, 0);
    munmap(report_, sizeof(Report));
  }

  /// It is complete once the pipes are closed.
  const Report& report() const { return *report_; }

 private:
  // The program stays in the terminal's process group. The keeper leaves it, to outlive a kill of that group.
  void keep(char** arguments) const {
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    std::signal(SIGCHLD, SIG_DFL);
    pid_t child = 0;
    report_->spawn_error = posix_spawnp(&child, arguments[0], nullptr, &attributes, arguments, environ);
    setpgid(0, 0);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    while (report_->spawn_error == 0 && sigwaitinfo(&signals, nullptr) != SIGTERM)
      if (waitpid(child, &report_->status, WNOHANG) != 0) return;
  }

  Report* report_ = static_cast<Report*>(
      mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  pid_t pid_ = 0;
};

}  // namespace

std::string ProgramRun::failure() const {
  if (ending == Ending::missing) return errors;
  if (ending == Ending::timed_out) return fmt::format("stopped after {:.3g} s", seconds);
  if (ending == Ending::crashed) return fmt::format("crashed: {}", strsignal(status));
  const std::string_view said = trimmed(trimmed(errors).empty() ? output : errors);
  return fmt::format("exit status {}: {}", status, said.substr(said.rfind('\n') + 1, 200));
}

ProgramRun run_program(std::vector<std::string> words, double seconds, const Budget& budget) {
  constexpr int poll_milliseconds = 20;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  Pipe output;
  Pipe errors;
  const Keeper keeper(arguments.data(), output, errors);
  output.close_end(1);
  errors.close_end(1);

  const auto start = std::chrono::steady_clock::now();
  ProgramRun run{ProgramRun::Ending::timed_out};
  while (output.reading_end() >= 0 || errors.reading_end() >= 0) {
    if (run.seconds > seconds) return run;
    budget.check();
    std::array<pollfd, 2> waits{{{output.reading_end(), POLLIN, 0}, {errors.reading_end(), POLLIN, 0}}};
    poll(waits.data(), waits.size(), poll_milliseconds);
    if (waits[0].revents != 0) output.read_into(run.output);
    if (waits[1].revents != 0) errors.read_into(run.errors);
    run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  const auto [spawn_error, status] = keeper.report();
  if (spawn_error != 0) return {.errors = fmt::format("{}: {}", words[0], std::strerror(spawn_error))};
  run.ending = WIFEXITED(status) ? ProgramRun::Ending::exited : ProgramRun::Ending::crashed;
  run.status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  return run;
}

}  // namespace mallownet
