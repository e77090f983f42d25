// Ops that choose elements by their values. Their results are as large as the data make them.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/kernel.h"

namespace tilecheck {
namespace {

Array integer_list(const Shape& values) { return Array::from(integer_tensor(values)); }

Array non_zero(Call& call) {
  const Array truths = call.in(0).as(DataType::kBool).row_major();
  const Shape shape = truths.rank() == 0 ? Shape{1} : truths.shape;
  const bool* truth = truths.data<bool>();
  Shape places;
  for_each_index(shape, [&](const Shape& index) {
    if (*truth++) places.insert(places.end(), index.begin(), index.end());
  });
  return integer_list(places).reshaped({std::ssize(places) / std::ssize(shape), std::ssize(shape)}).permuted({1, 0});
}

// The input, which is flat if the op has no axis, and the axis along which slices are chosen.
struct Slices {
  explicit Slices(Call& call)
      : all(call.node.has("axis") ? call.in(0) : call.in(0).reshaped({call.in(0).elements()})),
        axis(call.node.axis(call.node.integer("axis", 0), all.shape.size())) {}

  std::int64_t count() const { return all.shape[axis]; }

  Array chosen(const Shape& indices) const {
    Shape shape = all.shape;
    shape[axis] = std::ssize(indices);
    Array result = Array::allocate(all.dtype, shape);
    for (std::int64_t i = 0; i < shape[axis]; ++i) copy_elements(result.at(axis, i), all.at(axis, indices[i]));
    return result;
  }

  Array all;
  int axis;
};

Array compress(Call& call) {
  const Slices slices(call);
  const Shape condition = call.integers(1);
  Shape kept;
  for (std::int64_t i = 0; i < std::ssize(condition); ++i)
    if (condition[i] != 0) kept.push_back(call.checked_index(i, slices.count()));
  return slices.chosen(kept);
}

// Whether one slice comes before another, element by element. NaN comes last.
std::function<bool(std::int64_t, std::int64_t)> order_of(const Slices& slices) {
  DimOrder axis_first = row_major_order(slices.all.shape.size());
  std::rotate(axis_first.begin(), axis_first.begin() + slices.axis, axis_first.begin() + slices.axis + 1);
  const Array rows = slices.all.as(arithmetic_type(slices.all.dtype)).packed(axis_first);
  const std::int64_t width = rows.elements() / std::max<std::int64_t>(slices.count(), 1);
  std::function<bool(std::int64_t, std::int64_t)> before;
  with_arithmetic_type(rows.dtype, [&]<class T>(T) {
    before = [=](std::int64_t a, std::int64_t b) {
      const T *const left = rows.data<T>() + a * width, *const right = rows.data<T>() + b * width;
      return std::lexicographical_compare(left, left + width, right, right + width,
                                          [](T x, T y) { return x < y || (std::isnan(y) && !std::isnan(x)); });
    };
  });
  return before;
}

void unique(Call& call) {
  const Slices slices(call);
  // For each distinct slice, by its first place: all its places.
  std::map<std::int64_t, Shape, std::function<bool(std::int64_t, std::int64_t)>> groups(order_of(slices));
  for (std::int64_t i = 0; i < slices.count(); ++i) groups[i].push_back(i);
  Shape firsts, counts, inverse(slices.count());
  for (const auto& group : groups) firsts.push_back(group.first);
  if (call.node.integer("sorted", 1) == 0) std::ranges::sort(firsts);
  for (const std::int64_t first : firsts) {
    for (const std::int64_t place : groups[first]) inverse[place] = std::ssize(counts);
    counts.push_back(std::ssize(groups[first]));
  }
  call.outputs = {slices.chosen(firsts), integer_list(firsts), integer_list(inverse), integer_list(counts)};
}

struct Rectangle {
  std::array<float, 2> low, high;

  float area() const { return (high[0] - low[0]) * (high[1] - low[1]); }
};

// From any two opposite corners, or from a centre and a size.
Rectangle rectangle_of(const float* box, bool by_centre) {
  Rectangle result{};
  for (const int i : {0, 1}) {
    result.low[i] = by_centre ? box[i] - box[i + 2] / 2 : std::min(box[i], box[i + 2]);
    result.high[i] = by_centre ? box[i] + box[i + 2] / 2 : std::max(box[i], box[i + 2]);
  }
  return result;
}

float intersection_over_union(const Rectangle& a, const Rectangle& b) {
  float shared = 1;
  for (const int i : {0, 1}) shared *= std::max(0.0F, std::min(a.high[i], b.high[i]) - std::max(a.low[i], b.low[i]));
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

class Suppression {
 public:
  explicit Suppression(Call& call)
      : most_(call.has(2) ? call.integers(2)[0] : 0),
        overlap_(call.has(3) ? static_cast<float>(call.scalar(3)) : 0),
        least_score_(call.has(4) ? std::optional(static_cast<float>(call.scalar(4))) : std::nullopt) {}

  // The best box first. Of two with one score, the earlier wins.
  Shape survivors(const std::vector<Rectangle>& boxes, const float* scores) const {
    Shape candidates, kept;
    for (std::int64_t i = 0; i < std::ssize(boxes); ++i)
      if (least_score_ ? scores[i] > *least_score_ : !std::isnan(scores[i])) candidates.push_back(i);
    std::ranges::sort(candidates, [&](auto a, auto b) { return std::pair(scores[b], a) < std::pair(scores[a], b); });
    for (const std::int64_t i : candidates) {
      if (std::ssize(kept) >= most_) break;
      const auto hides_it = [&](std::int64_t j) { return intersection_over_union(boxes[i], boxes[j]) > overlap_; };
      if (std::ranges::none_of(kept, hides_it)) kept.push_back(i);
    }
    return kept;
  }

 private:
  std::int64_t most_;
  float overlap_;
  std::optional<float> least_score_;
};

Array suppress(Call& call) {
  const Array boxes = call.in(0).as(DataType::kFloat32).row_major(),
              scores = call.in(1).as(DataType::kFloat32).row_major();
  const std::int64_t classes = scores.shape[1], count = scores.shape[2];
  const bool by_centre = call.node.integer("center_point_box", 0) != 0;
  const Suppression suppression(call);
  Shape rows;
  for (std::int64_t image = 0; count > 0 && image < scores.shape[0]; ++image) {
    std::vector<Rectangle> rectangles;
    for (std::int64_t i = 0; i < count; ++i)
      rectangles.push_back(rectangle_of(boxes.data<float>() + (image * count + i) * 4, by_centre));
    for (std::int64_t label = 0; label < classes; ++label)
      for (const std::int64_t box :
           suppression.survivors(rectangles, scores.data<float>() + (image * classes + label) * count))
        rows.insert(rows.end(), {image, label, box});
  }
  return integer_list(rows).reshaped({std::ssize(rows) / 3, 3});
}

const KernelFamily kSelectKernels({{"NonZero", giving(non_zero)},
                                   {"Compress", giving(compress)},
                                   {"Unique", unique},
                                   {"NonMaxSuppression", giving(suppress)}});

}  // namespace
}  // namespace tilecheck
