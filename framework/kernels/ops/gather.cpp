// Gathers and scatters. Each finds, for every run of elements that moves, its offset in the row-major data.
#include <cstring>

#include "core/elements.h"
#include "kernels/arithmetic.h"
#include "kernels/kernel.h"

namespace tilecheck {
namespace {

struct Runs {
  Shape offsets;
  std::int64_t length = 1;
};

int axis_of(const Node& node) { return node.axis(node.integer("axis", 0), node.shape(0).size()); }

Runs slices(Call& call) {
  const std::span<const std::int64_t> data = call.node.shape(0);
  const int axis = axis_of(call.node);
  const Shape indices = call.integers(1);
  Runs runs{.length = product(data.subspan(axis + 1))};
  for (std::int64_t outer = 0, count = product(data.first(axis)); outer < count; ++outer)
    for (const std::int64_t index : indices)
      runs.offsets.push_back((outer * data[axis] + call.checked_index(index, data[axis])) * runs.length);
  return runs;
}

Runs elements(Call& call) {
  const Shape &data = call.node.shape(0), indices = call.integers(1);
  const std::size_t axis = axis_of(call.node);
  Runs runs;
  for_each_index(call.node.shape(1), [&](const Shape& place) {
    const std::int64_t picked = call.checked_index(indices[runs.offsets.size()], data[axis]);
    std::int64_t offset = 0;
    for (std::size_t dim = 0; dim < data.size(); ++dim)
      offset = offset * data[dim] + (dim == axis ? picked : place[dim]);
    runs.offsets.push_back(offset);
  });
  return runs;
}

Runs tuples(Call& call) {
  const std::span<const std::int64_t> data = call.node.shape(0), shape = call.node.shape(1);
  const std::size_t batch = call.node.integer("batch_dims", 0), width = shape.back();
  const std::int64_t count = product(shape.first(shape.size() - 1)), batches = product(data.first(batch));
  const Shape indices = call.integers(1);
  Runs runs{.length = product(data.subspan(batch + width))};
  for (std::int64_t i = 0; i < count; ++i) {
    std::int64_t offset = i / (count / batches);
    for (std::size_t j = 0; j < width; ++j)
      offset = offset * data[batch + j] + call.checked_index(indices[i * width + j], data[batch + j]);
    runs.offsets.push_back(offset * runs.length);
  }
  return runs;
}

Kernel gather(Runs (*find)(Call&)) {
  return giving([find](Call& call) {
    const Runs runs = find(call);
    const Array data = call.in(0).row_major();
    Array result = Array::allocate(data.dtype, call.shape());
    const std::int64_t size = element_size(data.dtype), bytes = runs.length * size;
    for (std::int64_t i = 0; i < std::ssize(runs.offsets); ++i)
      std::memcpy(result.start + i * bytes, data.start + runs.offsets[i] * size, bytes);
    return result;
  });
}

Kernel scatter(Runs (*find)(Call&)) {
  return giving([find](Call& call) {
    const Runs runs = find(call);
    const DataType type = arithmetic_type(call.in(0).dtype);
    const Array updates = call.in(2).as(type).row_major();
    Array result = Array::allocate(type, call.shape());
    copy_elements(result, call.in(0).as(type));
    const std::string reduction = call.node.text("reduction", "none");
    with_arithmetic_type(type, [&]<class T>(T) {
      const std::map<std::string, std::function<T(T, T)>> functions{{"none", [](T, T update) { return update; }},
                                                                    {"add", Plus()},
                                                                    {"mul", Times()},
                                                                    {"max", Larger()},
                                                                    {"min", Smaller()}};
      const auto& merge = functions.at(reduction);
      const T* update = updates.data<T>();
      for (const std::int64_t offset : runs.offsets)
        for (T& element : std::span(result.data<T>() + offset, runs.length)) element = merge(element, *update++);
    });
    return result;
  });
}

const KernelFamily kGatherKernels({
    {"Gather", gather(slices)},
    {"GatherElements", gather(elements)},
    {"GatherND", gather(tuples)},
    {"Scatter", scatter(elements)},
    {"ScatterElements", scatter(elements)},
    {"ScatterND", scatter(tuples)},
});

}  // namespace
}  // namespace tilecheck
