#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace mallownet {

/// An allocator for big tables, aligned for vector instructions. It asks for 2 MB pages, since first touching
/// 4 kB ones takes longer than a sweep over them.
template <class T>
struct LargePages {
  using value_type = T;

  LargePages() = default;
  template <class Other>
  LargePages(const LargePages<Other>&) {}

  T* allocate(std::size_t count) {
    void* memory = ::operator new(count * sizeof(T), alignment(count));
#ifdef MADV_HUGEPAGE
    if (count * sizeof(T) >= 2 * page) madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
#endif
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, std::size_t count) { ::operator delete(memory, alignment(count)); }
  bool operator==(const LargePages&) const = default;

 private:
  static constexpr std::size_t page = std::size_t{2} << 20;
  static std::align_val_t alignment(std::size_t count) {
    return std::align_val_t{count * sizeof(T) >= 2 * page ? page : 64};
  }
};

/// The same for a table that is written before it is read. A vector then leaves plain numbers unset.
template <class T>
struct Uninitialised : LargePages<T> {
  static void construct(T* place) { ::new (place) T; }
};

}  // namespace mallownet
