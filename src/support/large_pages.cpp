#include "support/large_pages.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <map>

namespace mallownet {
namespace {

constexpr std::size_t large_page = std::size_t{2} << 20;
constexpr std::size_t cache_line = 64;      // A block's size is written in the line before it.
constexpr std::size_t least_kept = 32'768;  // malloc reuses smaller blocks by itself.

thread_local int reuse_depth = 0;
thread_local std::multimap<std::size_t, char*> spare_blocks;  // By size.

void free_spare_blocks() {
  for (const auto& [size, start] : spare_blocks) std::free(start);
  spare_blocks.clear();
}

}  // namespace

void* allocate_block(std::size_t bytes) {
  if (bytes >= least_kept) {
    if (const auto fit = spare_blocks.lower_bound(bytes); fit != spare_blocks.end())
      return spare_blocks.extract(fit).mapped() + cache_line;
    // All the spare blocks are too small, and to keep them would add to the peak.
    free_spare_blocks();
  }
  const bool is_large = bytes >= 2 * large_page;
  void* start = nullptr;
  if (posix_memalign(&start, is_large ? large_page : cache_line, cache_line + bytes) != 0)
    throw std::bad_alloc();
  if (is_large) madvise(start, cache_line + bytes, MADV_HUGEPAGE);
  *static_cast<std::size_t*>(start) = bytes;
  return static_cast<char*>(start) + cache_line;
}

void free_block(void* block) {
  char* start = static_cast<char*>(block) - cache_line;
  const std::size_t bytes = *reinterpret_cast<std::size_t*>(start);
  if (reuse_depth == 0 || bytes < least_kept) return std::free(start);
  spare_blocks.emplace(bytes, start);
}

ReuseBlocks::ReuseBlocks() { ++reuse_depth; }

ReuseBlocks::~ReuseBlocks() {
  if (--reuse_depth == 0) free_spare_blocks();
}

}  // namespace mallownet
