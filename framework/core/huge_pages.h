// Memory for what may be large. A block of 2 MiB or more asks the system for huge pages, which take fewer faults to
// fill and fewer translations to read.
#pragma once

#include <cstddef>
#include <memory_resource>

namespace tilecheck {

// Null if there is no memory. Release it with std::free.
void* allocate_maybe_huge(std::size_t size, std::size_t alignment);

// For arenas and tables. It keeps no state, and throws std::bad_alloc.
std::pmr::memory_resource* huge_page_memory();

template <class T>
struct HugePageAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming): the standard's name.

  HugePageAllocator() = default;
  template <class Other>
  HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  T* allocate(std::size_t count) { return static_cast<T*>(huge_page_memory()->allocate(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) { huge_page_memory()->deallocate(block, count * sizeof(T)); }
  friend bool operator==(HugePageAllocator /*a*/, HugePageAllocator /*b*/) { return true; }
};

}  // namespace tilecheck
