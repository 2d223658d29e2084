#include "support/output_files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "mallownet/error.hpp"

namespace mallownet {
namespace {

namespace fs = std::filesystem;

// Through symbolic links, so that a rename replaces the file and not the link.
fs::path resolved(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::current_path() / path, error);
  if (error) throw_write_error(path.native(), error.value());
  return target;
}

// Such as /dev/stdout or a named pipe, which a rename would destroy.
bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

double write_to(const fs::path& file, const fs::path& shown,
                const std::function<void(std::ostream&)>& writer) {
  std::vector<char> buffer(1 << 16);
  std::ofstream out;
  out.rdbuf()->pubsetbuf(buffer.data(), static_cast<std::streamsize>(buffer.size()));
  out.exceptions(std::ios::badbit | std::ios::failbit);
  try {
    out.open(file, std::ios::binary);
    writer(out);
    const std::streamoff bytes = out.tellp();
    out.close();
    return bytes < 0 ? 0 : static_cast<double>(bytes);
  } catch (const std::ios::failure&) {
    throw_write_error(shown.native(), errno);
  }
}

}  // namespace

void throw_write_error(std::string_view target, int cause) {
  const std::string message = fmt::format("cannot write {}: {}", target, std::strerror(cause));
  if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG) throw LimitError(message);
  throw InputError(message);
}

OutputFiles::~OutputFiles() {
  staged_.clear();
  while (!folders_.empty()) folders_.pop_back();
}

void OutputFiles::require_writable(const fs::path& path) const {
  if (is_stream(path)) return;
  const fs::path target = resolved(path);
  std::error_code ignored;
  for (const fs::path& input : inputs_)
    if (fs::equivalent(input, target, ignored))
      throw InputError(fmt::format("cannot write {}: it is an input; choose another name", path.string()));
  if (targets_.contains(target))
    throw InputError(fmt::format("cannot write {}: two outputs have this name", path.string()));
  if (!path.has_filename() || fs::is_directory(target, ignored)) throw_write_error(path.native(), EISDIR);
  if (access((target.parent_path() / "").c_str(), W_OK | X_OK) != 0) throw_write_error(path.native(), errno);
  if (access(target.c_str(), W_OK) != 0 && errno != ENOENT) throw_write_error(path.native(), errno);
}

void OutputFiles::create_folder(const fs::path& path) {
  fs::path folder;
  for (const fs::path& part : resolved(path)) {
    std::error_code error;
    if (fs::is_directory(folder /= part, error)) continue;
    const Uninterrupted lock;
    if (fs::create_directory(folder, error)) folders_.emplace_back(folder);
    if (error) throw_write_error(path.native(), error.value());
  }
}

double OutputFiles::write(const fs::path& path, const std::function<void(std::ostream&)>& writer) {
  if (is_stream(path)) return write_to(path, path, writer);
  require_writable(path);
  const fs::path target = *targets_.insert(resolved(path)).first;
  std::random_device entropy;
  const fs::path hidden = target.parent_path() / fmt::format(".mallownet-{:08x}{:08x}", entropy(), entropy());
  staged_.emplace_back(hidden, target);
  return write_to(hidden, path, [&](std::ostream& out) {
    std::error_code is_new;
    if (const auto earlier = fs::status(target, is_new); !is_new)
      fs::permissions(hidden, earlier.permissions(), is_new);
    writer(out);
  });
}

double OutputFiles::write(const fs::path& path, std::string_view text) {
  return write(path, [&](std::ostream& out) { out << text; });
}

void OutputFiles::commit() {
  const Uninterrupted lock;
  for (Staged& staged : staged_) {
    if (std::rename(staged.file.path().c_str(), staged.target.c_str()) != 0)
      throw_write_error(staged.target.native(), errno);
    staged.file.keep();
  }
  for (TransientPath& folder : folders_) folder.keep();
  staged_.clear();
  targets_.clear();
}

}  // namespace mallownet
