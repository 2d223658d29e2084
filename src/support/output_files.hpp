#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <list>
#include <set>
#include <string_view>
#include <vector>

#include "support/transient_path.hpp"

namespace mallownet {

/// Files that appear together and whole, or not at all. Each is written under a hidden name beside its
/// target, and `commit` renames them. Without a commit, nothing is left and earlier files are as they were.
/// A full disk is a LimitError, and any other failure an InputError.
class OutputFiles {
 public:
  /// No output may replace one of `inputs`.
  explicit OutputFiles(std::vector<std::filesystem::path> inputs = {}) : inputs_(std::move(inputs)) {}
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;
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
  struct Staged {
    Staged(std::filesystem::path hidden, std::filesystem::path final_path)
        : file(std::move(hidden)), target(std::move(final_path)) {}

    TransientPath file;
    std::filesystem::path target;
  };

  std::vector<std::filesystem::path> inputs_;
  std::list<TransientPath> folders_;
  std::list<Staged> staged_;
  std::set<std::filesystem::path> targets_;
};

/// Throws the error that stands for errno `cause` while writing to `target`.
[[noreturn]] void throw_write_error(std::string_view target, int cause);

}  // namespace mallownet
