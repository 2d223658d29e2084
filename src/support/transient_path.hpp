#pragma once

#include <csignal>
#include <filesystem>
#include <list>

namespace mallownet {

/// A file or empty folder that is removed when this ends, or when a signal ends the program, unless it is
/// kept. Declare it before creating the file, and a folder before its files.
class TransientPath {
 public:
  explicit TransientPath(std::filesystem::path path);
  TransientPath(const TransientPath&) = delete;
  TransientPath& operator=(const TransientPath&) = delete;
  ~TransientPath();

  const std::filesystem::path& path() const { return *entry_; }
  void keep();

 private:
  std::list<std::filesystem::path>::iterator entry_;
};

/// For a signal handler that goes on to end the program. The library installs no handler itself.
void remove_transient_paths() noexcept;

/// While one lives, remove_transient_paths waits.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();

 private:
  sigset_t earlier_mask_{};
};

}  // namespace mallownet
