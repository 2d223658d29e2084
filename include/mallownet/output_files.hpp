#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

namespace mallownet {

class TransientPath;

/// Files that appear together and whole, or not at all. Each is written under a hidden name beside its
/// target and synced, and `commit` renames them. Without a commit, nothing is left and earlier files are as
/// they were. A link is followed, even to a file that is not there yet. A device, a pipe, or a descriptor
/// such as /dev/stdout or "-" is written as it stands. A full disk is a LimitError, and any other failure an
/// InputError.
class OutputFiles {
 public:
  /// No output may replace one of `inputs`. Files that need not outlast a crash need no `sync`.
  explicit OutputFiles(std::vector<std::filesystem::path> inputs = {}, bool sync = true);
  ~OutputFiles();

  /// Throws what `write` would about the path itself. Call it before long work.
  void require_writable(const std::filesystem::path& path) const;
  /// With its parents, where they are missing.
  void create_folder(const std::filesystem::path& path);
  /// The stream throws as soon as a write fails. Returns the bytes written.
  double write(const std::filesystem::path& path, const std::function<void(std::ostream&)>& writer);
  double write(const std::filesystem::path& path, std::string_view text);
  void commit();

 private:
  std::vector<std::filesystem::path> inputs_;
  bool sync_;
  std::vector<std::unique_ptr<TransientPath>> folders_;
  std::map<std::filesystem::path, std::unique_ptr<TransientPath>> staged_;  // By target.
};

/// Whether writing to the path is writing to standard output.
bool is_standard_output(const std::filesystem::path& path);

/// Throws the error that stands for errno `cause` while writing to `target`.
[[noreturn]] void throw_write_error(std::string_view target, int cause);

/// Removes hidden and scratch files, for a signal handler that goes on to end the program. The library
/// installs no handler itself.
void remove_transient_paths() noexcept;

}  // namespace mallownet
