#include <utility>

#include "kernels/array.h"

namespace tilecheck {

struct ArrayPool::Blocks {
  std::multimap<Bytes, std::shared_ptr<std::byte>> free;
};

namespace {

constexpr Bytes kSmallestPooled = 16_KiB;
thread_local std::shared_ptr<ArrayPool::Blocks> current;

std::shared_ptr<std::byte> fresh(Bytes size) {
  return Tensor::uninitialised({DataType::kUInt8, {size.count()}}).storage();
}

}  // namespace

ArrayPool::ArrayPool(std::shared_ptr<Blocks>& blocks) {
  if (!blocks) blocks = std::make_shared<Blocks>();
  outer_ = std::exchange(current, blocks);
}

ArrayPool::~ArrayPool() { current = std::move(outer_); }

std::shared_ptr<std::byte> ArrayPool::take(Bytes size) {
  if (!current || size < kSmallestPooled) return fresh(size);
  std::shared_ptr<std::byte> block;
  if (const auto found = current->free.lower_bound(size); found != current->free.end() && found->first <= size * 4) {
    size = found->first;
    block = std::move(current->free.extract(found).mapped());
  } else {
    block = fresh(size);
  }
  // In front of its equals, so that the block freed last, which is still in the cache, is taken first.
  return {block.get(), [pool = std::weak_ptr(current), block, size](std::byte*) {
            if (const auto blocks = pool.lock()) blocks->free.emplace_hint(blocks->free.lower_bound(size), size, block);
          }};
}

}  // namespace tilecheck
