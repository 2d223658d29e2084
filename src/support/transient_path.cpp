#include "support/transient_path.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "mallownet/output_files.hpp"

namespace mallownet {
namespace {

// A signal handler cannot take a mutex. It can wait for this flag, since a thread that holds the flag has its
// signals blocked, so the handler runs on another.
std::atomic_flag busy;
thread_local int holds = 0;
std::list<std::filesystem::path> paths;  // Newest first, so files go before their folders.

void acquire() {
  while (busy.test_and_set(std::memory_order_acquire)) {
  }
}

void remove_path(const std::filesystem::path& path) {
  if (!path.empty() && unlink(path.c_str()) != 0) rmdir(path.c_str());
}

std::filesystem::path create_private_folder() {
  const char* parent = std::getenv("TMPDIR");
  std::string name =
      std::filesystem::absolute(parent != nullptr && *parent != 0 ? parent : "/tmp") / "mallownet-XXXXXX";
  const std::string pattern = name;
  if (mkdtemp(name.data()) == nullptr) throw_write_error(pattern, errno);
  return name;
}

}  // namespace

Uninterrupted::Uninterrupted() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &earlier_mask_);
  if (holds++ == 0) acquire();
}

Uninterrupted::~Uninterrupted() {
  if (--holds == 0) busy.clear(std::memory_order_release);
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

TransientPath::TransientPath(std::filesystem::path path) {
  const Uninterrupted lock;
  entry_ = paths.insert(paths.begin(), std::move(path));
}

TransientPath::~TransientPath() {
  const Uninterrupted lock;
  remove_path(*entry_);
  paths.erase(entry_);
}

void TransientPath::keep() {
  const Uninterrupted lock;
  entry_->clear();
}

// The flag stays set, so that no other thread stages a file while the program ends.
void remove_transient_paths() noexcept {
  acquire();
  for (const auto& path : paths) remove_path(path);
}

ScratchFolder::ScratchFolder() : folder_(create_private_folder()) {}

std::filesystem::path ScratchFolder::write(const std::filesystem::path& name, std::string_view text) {
  std::filesystem::path target = file(name);
  OutputFiles files({}, false);
  files.write(target, text);
  files.commit();
  return target;
}

}  // namespace mallownet
