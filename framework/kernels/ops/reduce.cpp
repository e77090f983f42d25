#include "graph/ops/reduce.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/arithmetic.h"
#include "kernels/kernel.h"
#include "kernels/lanes.h"

namespace tilecheck {
namespace {

// Integers are accumulated in 64 bits, but the minimum of nothing is the greatest value of their own type.
template <class Total>
Total starting_value(double identity, DataType type) {
  if (std::is_floating_point_v<Total> || !std::isinf(identity)) return static_cast<Total>(identity);
  const IntegerRange range = range_of(type);
  return identity > 0 ? static_cast<Total>(range.greatest) : static_cast<Total>(range.least);
}

// Reduces with the dimensions kept. Floats are accumulated as doubles.
template <class Combine>
Array reduce(const Node& node, const Array& input, Combine merge, double identity) {
  Shape shape = input.shape;
  const std::vector<bool> reduced = reduced_dims(node);
  for (std::size_t i = 0; i < shape.size(); ++i)
    if (reduced[i]) shape[i] = 1;
  Array result;
  with_arithmetic_type(input.dtype, [&]<class T>(T) {
    using Total = std::conditional_t<std::is_floating_point_v<T>, double, T>;
    const auto start = starting_value<Total>(identity, input.dtype);
    result = Array::allocate(data_type_of<Total>(), shape, input.order());
    std::fill_n(result.data<Total>(), result.elements(), start);
    for_each_row({input.as(data_type_of<T>()), result}, [&](const Row& row) {
      const T* const in = row.data<T>(0);
      Total* const totals = row.data<Total>(1);
      const std::int64_t count = row.count;
      if (std::is_same_v<T, float> && row.stride[0] == 1 && row.stride[1] == 0) {
        *totals = merge(*totals, fold_lanes<Total>(
                                     count, start, [in](std::int64_t i) { return static_cast<Total>(in[i]); }, merge));
      } else if (std::is_same_v<T, float> && row.stride[0] == 1 && row.stride[1] == 1) {
        for (std::int64_t i = 0; i < count; ++i) totals[i] = merge(totals[i], static_cast<Total>(in[i]));
      } else {
        for (std::int64_t i = 0; i < count; ++i)
          row.at<Total>(1, i) = merge(row.at<Total>(1, i), static_cast<Total>(row.at<T>(0, i)));
      }
    });
  });
  return result;
}

Array sum(const Node& node, const Array& input) { return reduce(node, input, Plus(), 0); }
Array largest(const Node& node, const Array& input) { return reduce(node, input, Larger(), -INFINITY); }
Array sum_of_squares(const Node& node, const Array& input) { return sum(node, times(input, input)); }

Array mean(const Node& node, const Array& input) {
  const Array total = sum(node, input);
  const double count = static_cast<double>(input.elements()) / static_cast<double>(total.elements());
  return mapped(total, [count](double x) { return x / count; });
}

Array log_sum_exp(const Node& node, const Array& input) {
  const Array wide = input.as(DataType::kFloat64);
  const Array shift = mapped(largest(node, wide), [](double x) { return std::isfinite(x) ? x : 0; });
  return plus(mapped(sum(node, mapped(minus(wide, shift), [](double x) { return std::exp(x); })),
                     [](double x) { return std::log(x); }),
              shift);
}

Kernel reduction(Array (*compute)(const Node&, const Array&)) {
  return giving([compute](Call& call) { return compute(call.node, call.in(0)).reshaped(call.shape()); });
}

// Calls visit(in, out, second) for each line along an axis. Each is a row-major copy with that axis last.
template <class Visit>
void for_each_line(Call& call, int axis, std::int64_t out_length, Visit visit) {
  const DataType type = arithmetic_type(call.in(0).dtype);
  DimOrder order = row_major_order(call.in(0).shape.size());
  std::rotate(order.begin() + axis, order.begin() + axis + 1, order.end());
  const Array input = call.in(0).as(type).packed(order);
  Shape shape = input.shape;
  const std::size_t length = std::exchange(shape[axis], out_length);
  call.outputs = {Array::allocate(type, shape, order), Array::allocate(DataType::kInt64, shape, order)};
  with_arithmetic_type(type, [&]<class T>(T) {
    for (std::int64_t line = 0; line < call.outputs[0].elements() / out_length; ++line)
      visit(std::span<const T>(input.data<T>() + line * length, length), call.outputs[0].data<T>() + line * out_length,
            call.outputs[1].data<std::int64_t>() + line * out_length);
  });
}

// Whether a comes before b in a ranking. NaN counts as the largest, as in NumPy.
template <class T>
bool ranks_before(T a, T b, bool largest_first) {
  if (!largest_first) std::swap(a, b);
  return a > b || (std::isnan(a) && !std::isnan(b));
}

Kernel index_of_extreme(bool of_largest) {
  return [of_largest](Call& call) {
    const bool last = call.node.integer("select_last_index", 0) != 0;
    for_each_line(
        call, call.node.axis(call.node.integer("axis", 0), call.in(0).shape.size()), 1,
        [&](auto line, auto*, std::int64_t* best) {
          *best = 0;
          for (std::int64_t i = 1; i < std::ssize(line); ++i)
            if (last ? !ranks_before(line[*best], line[i], of_largest) : ranks_before(line[i], line[*best], of_largest))
              *best = i;
        });
    call.outputs = {call.outputs[1].reshaped(call.shape())};
  };
}

void top_k(Call& call) {
  const int axis = call.node.axis(call.node.integer("axis", -1), call.shape().size());
  const std::int64_t k = call.shape()[axis];
  const bool largest_first = call.node.integer("largest", 1) != 0;
  Shape ranking(call.in(0).shape[axis]);
  for_each_line(call, axis, k, [&](auto line, auto* values, std::int64_t* indices) {
    std::iota(ranking.begin(), ranking.end(), 0);
    const std::function<bool(std::int64_t, std::int64_t)> before = [&](std::int64_t a, std::int64_t b) {
      return ranks_before(line[a], line[b], largest_first) || (a < b && !ranks_before(line[b], line[a], largest_first));
    };
    std::partial_sort(ranking.begin(), ranking.begin() + k, ranking.end(), before);
    for (std::int64_t i = 0; i < k; ++i) values[i] = line[indices[i] = ranking[i]];
  });
}

template <class Combine>
Kernel cumulative(Combine merge, int identity) {
  return [=](Call& call) {
    const int axis = call.node.axis(call.integers(1)[0], call.shape().size());
    const bool exclusive = call.node.integer("exclusive", 0) != 0, reverse = call.node.integer("reverse", 0) != 0;
    for_each_line(call, axis, call.shape()[axis], [&]<class T>(std::span<const T> line, T* totals, std::int64_t*) {
      T total = identity;
      for (std::size_t step = 0; step < line.size(); ++step) {
        const std::size_t i = reverse ? line.size() - 1 - step : step;
        const T before = std::exchange(total, merge(total, line[i]));
        totals[i] = exclusive ? before : total;
      }
    });
  };
}

const KernelFamily kReduceKernels({
    {"ReduceSum", reduction(sum)},
    {"ReduceMean", reduction(mean)},
    {"GlobalAveragePool", reduction(mean)},
    {"ReduceMax", reduction(largest)},
    {"GlobalMaxPool", reduction(largest)},
    {"ReduceMin", reduction([](const Node& node, const Array& x) { return reduce(node, x, Smaller(), INFINITY); })},
    {"ReduceProd", reduction([](const Node& node, const Array& x) { return reduce(node, x, Times(), 1); })},
    {"ReduceSumSquare", reduction(sum_of_squares)},
    {"ReduceLogSumExp", reduction(log_sum_exp)},
    {"ReduceL1", reduction([](const Node& node, const Array& x) {
       return sum(node, mapped(x, [](double v) { return std::abs(v); }));
     })},
    {"ReduceL2", reduction([](const Node& node, const Array& x) {
       return mapped(sum_of_squares(node, x), [](double v) { return std::sqrt(v); });
     })},
    {"ReduceLogSum", reduction([](const Node& node, const Array& x) {
       return mapped(sum(node, x), [](double v) { return std::log(v); });
     })},
    {"ArgMax", index_of_extreme(true)},
    {"ArgMin", index_of_extreme(false)},
    {"TopK", top_k},
    {"CumSum", cumulative(Plus(), 0)},
    {"CumProd", cumulative(Times(), 1)},
});

}  // namespace
}  // namespace tilecheck
