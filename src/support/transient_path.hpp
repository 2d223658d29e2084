#pragma once

#include <boost/core/noncopyable.hpp>

#include <csignal>
#include <filesystem>
#include <list>
#include <string_view>

namespace mallownet {

/// A file or empty folder that is removed when this ends, or when a signal ends the program, unless it is
/// kept. Declare it before creating the file, and a folder before its files.
class TransientPath : boost::noncopyable {
 public:
  explicit TransientPath(std::filesystem::path path);
  ~TransientPath();

  const std::filesystem::path& path() const { return *entry_; }
  void keep();

 private:
  std::list<std::filesystem::path>::iterator entry_;
};

/// While one lives, remove_transient_paths waits.
class Uninterrupted : boost::noncopyable {
 public:
  Uninterrupted();
  ~Uninterrupted();

 private:
  sigset_t earlier_mask_{};
};

/// A private temporary folder. It goes, with the files named through it, when this or the program ends.
class ScratchFolder {
 public:
  ScratchFolder();

  const std::filesystem::path& path() const { return folder_.path(); }
  /// A path in the folder. The file is not created.
  std::filesystem::path file(const std::filesystem::path& name) {
    return files_.emplace_back(path() / name).path();
  }
  std::filesystem::path write(const std::filesystem::path& name, std::string_view text);

 private:
  TransientPath folder_;
  std::list<TransientPath> files_;
};

}  // namespace mallownet
