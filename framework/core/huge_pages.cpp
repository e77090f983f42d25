#include "core/huge_pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace tilecheck {
namespace {

constexpr std::size_t kHugePage = 2 << 20;

class HugePageMemory : public std::pmr::memory_resource {
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    void* const block = allocate_maybe_huge(size, std::max(alignment, alignof(std::max_align_t)));
    if (block == nullptr) throw std::bad_alloc();
    return block;
  }
  void do_deallocate(void* block, std::size_t /*size*/, std::size_t /*alignment*/) override { std::free(block); }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

void prefer_huge_pages(void* block, std::size_t size) {
  if (std::align(kHugePage, kHugePage, block, size) != nullptr)
    ::madvise(block, size / kHugePage * kHugePage, MADV_HUGEPAGE);
}

void* allocate_maybe_huge(std::size_t size, std::size_t alignment) {
  const bool is_large = size >= kHugePage;
  void* block = nullptr;
  if (::posix_memalign(&block, is_large ? kHugePage : alignment, size) != 0) return nullptr;
  prefer_huge_pages(block, size);
  return block;
}

std::pmr::memory_resource* huge_page_memory() {
  static auto* const kMemory = new HugePageMemory;  // Never freed, since a static graph may outlive any other static.
  return kMemory;
}

}  // namespace tilecheck
