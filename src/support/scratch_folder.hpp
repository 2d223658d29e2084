#pragma once

#include <list>
#include <string_view>

#include "support/transient_path.hpp"

namespace mallownet {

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
