#include "support/transient_path.hpp"

#include <cerrno>
#include <cstdlib>

#include "mallownet/output_files.hpp"

namespace mallownet {
namespace {

std::filesystem::path create_private_folder() {
  const char* parent = std::getenv("TMPDIR");
  std::string name =
      std::filesystem::absolute(parent != nullptr && *parent != 0 ? parent : "/tmp") / "mallownet-XXXXXX";
  const std::string pattern = name;
  if (mkdtemp(name.data()) == nullptr) throw_write_error(pattern, errno);
  return name;
}

}  // namespace

ScratchFolder::ScratchFolder() : folder_(create_private_folder()) {}

std::filesystem::path ScratchFolder::write(const std::filesystem::path& name, std::string_view text) {
  std::filesystem::path target = file(name);
  OutputFiles files({}, false);
  files.write(target, text);
  files.commit();
  return target;
}

}  // namespace mallownet
