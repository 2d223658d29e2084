#pragma once

#include <boost/core/noncopyable.hpp>
#include <cstddef>
#include <new>
#include <vector>

namespace mallownet {

/// Memory for big tables, aligned for vector instructions. It asks for 2 MB pages, since first touching 4 kB
/// ones takes longer than a sweep over them.
void* allocate_block(std::size_t bytes);
void free_block(void* block);

/// While one lives, this thread keeps the blocks that it frees, and hands them out again. A data set takes
/// thousands of short sweeps, and fresh memory costs more to map and clear than a pass over it does.
struct ReuseBlocks : boost::noncopyable {
  ReuseBlocks();
  ~ReuseBlocks();
};

template <class T>
struct LargePages {
  using value_type = T;

  LargePages() = default;
  template <class Other>
  LargePages(const LargePages<Other>&) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_block(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t) { free_block(memory); }
  bool operator==(const LargePages&) const = default;
};

/// The same for a table that is written before it is read. A vector then leaves plain numbers unset.
template <class T>
struct Uninitialised : LargePages<T> {
  static void construct(T* place) { ::new (place) T; }
};

template <class T>
using Buffer = std::vector<T, Uninitialised<T>>;

/// Makes room for so many cells in a vector, and may lose those that were there. Layers grow step by step,
/// and spare capacity costs nothing until it is touched.
template <class Cells>
auto* make_room(Cells& cells, std::size_t count) {
  if (cells.capacity() < count) {
    cells = Cells();
    cells.reserve(count + count / 2);
  }
  if (cells.size() < count) cells.resize(count);
  return cells.data();
}

}  // namespace mallownet
