// Memory for what may be large. A block of 2 MiB or more asks the system for huge pages, which take fewer faults to
// fill and fewer translations to read.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

namespace tilecheck {

// Null if there is no memory. Release it with std::free.
void* allocate_maybe_huge(std::size_t size, std::size_t alignment);

// Asks for huge pages behind memory that has not been touched yet.
void prefer_huge_pages(void* block, std::size_t size);

// For a vector that is about to be filled, and whose type must stay the plain one.
template <class T>
void reserve_maybe_huge(std::vector<T>& items, std::size_t count) {
  items.reserve(count);
  prefer_huge_pages(items.data(), items.capacity() * sizeof(T));
}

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

template <class T>
using LargeVector = std::vector<T, HugePageAllocator<T>>;

}  // namespace tilecheck
