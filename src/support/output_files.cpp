#include "mallownet/output_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <ostream>
#include <random>
#include <utility>

#include "mallownet/error.hpp"
#include "support/text.hpp"
#include "support/transient_path.hpp"

namespace mallownet {
namespace {

namespace fs = std::filesystem;

// Where /dev/stdout and /dev/fd/N lead. Following it further would reach the file that the shell has opened.
bool is_descriptor(const fs::path& path) {
  return path.native().starts_with("/proc/") && path.parent_path().filename() == "fd";
}

// Through symbolic links, so that a rename replaces the file and not the link.
fs::path resolved(const fs::path& path) {
  constexpr int most_links = 40;
  fs::path target = path == "-" ? "/dev/stdout" : fs::current_path() / path;
  for (int links = 0; links < most_links; ++links) {
    std::error_code error;
    target = fs::weakly_canonical(target.parent_path(), error) / target.filename();
    if (error) throw_write_error(path.native(), error.value());
    if (is_descriptor(target) || !fs::is_symlink(target, error)) return target;
    target = target.parent_path() / fs::read_symlink(target);
  }
  throw_write_error(path.native(), ELOOP);
}

// What a rename would destroy.
bool is_stream(const fs::path& target) {
  std::error_code ignored;
  return is_descriptor(target) || fs::is_other(target, ignored);
}

// A descriptor of our own is shared, not opened again, so that its offset moves on.
int open_stream(const fs::path& target) {
  std::fflush(stdout);
  const bool is_own = target.parent_path() == fs::weakly_canonical("/proc/self/fd");
  return is_own ? dup(static_cast<int>(to_integer(target.filename().native()).value_or(-1)))
                : open(target.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
}

// Owns a descriptor. Its failures name the path as the user gave it.
class Output : std::streambuf {
 public:
  Output(int descriptor, const fs::path& shown, bool syncs)
      : descriptor_(descriptor), shown_(shown), syncs_(syncs) {
    require(descriptor >= 0);
  }
  ~Output() override { close(descriptor_); }

  double write(const std::function<void(std::ostream&)>& writer) {
    std::ostream out(this);
    out.exceptions(std::ios::badbit);
    writer(out);
    drain();
    if (syncs_) start_sync();
    return bytes_;
  }

  void await_sync() const { require(fdatasync(descriptor_) == 0 || errno == EINVAL); }

 private:
  void require(bool holds) const {
    if (!holds) throw_write_error(shown_ == "-" ? "to standard output" : shown_.native(), errno);
  }

  // The disk works while more is made, so that little is left for the commit to wait for.
  void start_sync() const { sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

  void drain() {
    constexpr std::size_t stretch = 1 << 20;
    for (const char* next = pbase(); next != pptr();) {
      const ssize_t count = ::write(descriptor_, next, pptr() - next);
      require(count >= 0 || errno == EINTR);
      next += std::max<ssize_t>(count, 0);
    }
    const std::size_t before = std::exchange(bytes_, bytes_ + (pptr() - pbase()));
    if (syncs_ && before / stretch != bytes_ / stretch) start_sync();
    setp(buffer_.data(), buffer_.data() + buffer_.size());
  }

  int overflow(int c) override {
    drain();
    return c == traits_type::eof() ? 0 : sputc(static_cast<char>(c));
  }

  int descriptor_;
  const fs::path& shown_;
  bool syncs_;
  std::size_t bytes_ = 0;
  std::array<char, 1 << 16> buffer_;
};

}  // namespace

bool is_standard_output(const fs::path& path) { return resolved(path) == resolved("-"); }

void throw_write_error(std::string_view target, int cause) {
  const std::string message = fmt::format("cannot write {}: {}", target, std::strerror(cause));
  if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG) throw LimitError(message);
  throw InputError(message);
}

OutputFiles::OutputFiles(std::vector<fs::path> inputs, bool sync) : inputs_(std::move(inputs)), sync_(sync) {}

OutputFiles::~OutputFiles() {
  staged_.clear();
  while (!folders_.empty()) folders_.pop_back();
}

void OutputFiles::require_writable(const fs::path& path) const {
  const fs::path target = resolved(path);
  std::error_code ignored;
  for (const fs::path& input : inputs_)
    if (fs::is_regular_file(target, ignored) && fs::equivalent(input, target, ignored))
      throw InputError(fmt::format("cannot write {}: it is an input; choose another name", path.string()));
  if (is_stream(target)) return;
  if (staged_.contains(target))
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
    if (fs::create_directory(folder, error)) folders_.push_back(std::make_unique<TransientPath>(folder));
    if (error) throw_write_error(path.native(), error.value());
  }
}

double OutputFiles::write(const fs::path& path, const std::function<void(std::ostream&)>& writer) {
  require_writable(path);
  const fs::path target = resolved(path);
  if (is_stream(target)) return Output(open_stream(target), path, false).write(writer);

  std::random_device entropy;
  const fs::path hidden = target.parent_path() / fmt::format(".mallownet-{:08x}{:08x}", entropy(), entropy());
  staged_[target] = std::make_unique<TransientPath>(hidden);
  Output output(open(hidden.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), path, sync_);
  std::error_code is_new;
  if (const auto earlier = fs::status(target, is_new); !is_new)
    fs::permissions(hidden, earlier.permissions(), is_new);
  return output.write(writer);
}

double OutputFiles::write(const fs::path& path, std::string_view text) {
  return write(path, [&](std::ostream& out) { out << text; });
}

void OutputFiles::commit() {
  for (const auto& [target, hidden] : staged_)
    if (sync_) Output(open(hidden->path().c_str(), O_WRONLY | O_CLOEXEC), target, true).await_sync();
  const Uninterrupted lock;
  for (const auto& [target, hidden] : staged_) {
    if (std::rename(hidden->path().c_str(), target.c_str()) != 0) throw_write_error(target.native(), errno);
    hidden->keep();
  }
  for (const auto& folder : folders_) folder->keep();
  staged_.clear();
}

}  // namespace mallownet
