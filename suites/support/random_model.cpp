#include <algorithm>
#include <functional>

#include "core/random.h"
#include "core/text.h"
#include "support/models.h"

namespace tilecheck::suite {
namespace {

// Every tensor in the pool has rank 4, so that any op can take any of them.
class RandomGraph {
 public:
  explicit RandomGraph(std::uint64_t seed) : random_(seed), b_("random", std::vector{11, 13, 17}[pick(3)]) {}

  Model build() {
    pool_.push_back(b_.input("x", f32({1 + pick(3), 2 * (1 + pick(6)), 3 + pick(10), 3 + pick(10)})));
    const std::vector<TensorRef (RandomGraph::*)(const TensorRef&)> makers{
        &RandomGraph::activation, &RandomGraph::convolution, &RandomGraph::batch_norm, &RandomGraph::dense,
        &RandomGraph::combine,    &RandomGraph::transpose,   &RandomGraph::reshape,    &RandomGraph::gelu,
        &RandomGraph::layer_norm, &RandomGraph::pool,        &RandomGraph::repeat,     &RandomGraph::join_and_cut};
    for (std::int64_t count = 4 + pick(12); count > 0; --count)
      pool_.push_back((this->*makers[pick(std::ssize(makers))])(pick(4) == 0 ? any() : TensorRef(pool_.back())));
    b_.output(pool_.back(), "last");
    b_.output(any(), "other");
    return b_.model();
  }

 private:
  std::int64_t pick(std::int64_t count) { return static_cast<std::int64_t>(random_.next() % count); }
  TensorRef any() { return pool_[pick(std::ssize(pool_))]; }
  TensorRef weight(const Shape& shape) { return b_.weight(str_cat("w", ++names_), f32(shape)); }
  TensorRef constant(const Tensor& value) { return b_.constant(str_cat("c", ++names_), value); }
  TensorRef number(double value) { return constant(scalar(value)); }

  TensorRef activation(const TensorRef& x) {
    const std::string type =
        std::vector{"Relu", "Sigmoid", "Tanh", "LeakyRelu", "Clip", "Identity", "Softmax"}[pick(7)];
    return b_.op(type, type == "Clip" ? std::vector{x, number(-0.25), number(0.5)} : std::vector{x});
  }

  TensorRef convolution(const TensorRef& x) {
    const std::int64_t channels = x.type.shape[1],
                       groups = std::vector<std::int64_t>{1, channels, 2 - channels % 2}[pick(3)];
    const std::int64_t each = 1 + pick(groups == 1 ? 24 : 2), kernel = 1 + 2 * pick(2), stride = 1 + pick(2),
                       pad = kernel / 2;
    const Attributes attributes{
        {"group", groups}, {"strides", Shape{stride, stride}}, {"pads", Shape{pad, pad, pad, pad}}};
    const TensorRef y = pick(4) == 0 && x.type.elements() < 2000
                            ? b_.op("ConvTranspose", {x, weight({channels, each, kernel, kernel})}, attributes)
                            : b_.conv(x, weight({groups * each, channels / groups, kernel, kernel}), attributes);
    return pick(3) == 0 ? batch_norm(y) : pick(2) == 0 ? b_.add(y, weight({y.type.shape[1], 1, 1})) : y;
  }

  TensorRef batch_norm(const TensorRef& x) {
    const Shape shape{x.type.shape[1]};
    return b_.op("BatchNormalization", {x, weight(shape), weight(shape), weight(shape), b_.op("Exp", {weight(shape)})});
  }

  TensorRef dense(const TensorRef& x) {
    const std::int64_t columns = 2 + pick(20);
    return b_.add(weight({columns}), b_.matmul(x, b_.transpose(weight({columns, x.type.shape[3]}), {1, 0})));
  }

  TensorRef combine(const TensorRef& x) {
    const TensorRef other = *std::ranges::find(pool_, x.type, &TensorRef::type);
    return b_.op(std::vector{"Add", "Mul", "Sub", "Max"}[pick(4)], {x, other});
  }

  TensorRef transpose(const TensorRef& x) {
    Shape perm{0, 1, 2, 3};
    std::swap(perm[pick(4)], perm[pick(4)]);
    const TensorRef once = b_.transpose(x, perm);
    return pick(2) == 0 ? once : b_.transpose(once, pick(2) == 0 ? perm : Shape{0, 2, 3, 1});
  }

  TensorRef reshape(const TensorRef& x) {
    const Shape& s = x.type.shape;
    const TensorRef flat = b_.reshape(x, {s[0], -1});
    return b_.reshape(pick(2) == 0 ? flat : b_.relu(flat), pick(2) == 0 ? s : Shape{s[0], s[2], s[1], s[3]});
  }

  TensorRef gelu(const TensorRef& x) {
    const TensorRef curve = b_.add(b_.op("Erf", {b_.op("Div", {x, number(1.41421356)})}), number(1));
    return b_.mul(number(0.5), b_.mul(curve, x));
  }

  TensorRef layer_norm(const TensorRef& x) {
    const auto mean = [&](const TensorRef& of) { return b_.op("ReduceMean", {of}, {{"axes", Shape{-1}}}); };
    const TensorRef centred = b_.op("Sub", {x, mean(x)});
    const TensorRef deviation = b_.op("Sqrt", {b_.add(mean(b_.op("Pow", {centred, number(2)})), number(0.01))});
    const TensorRef scaled = b_.mul(b_.op("Div", {centred, deviation}), weight({x.type.shape[3]}));
    return b_.add(scaled, weight({x.type.shape[3]}));
  }

  TensorRef pool(const TensorRef& x) {
    if (pick(4) == 0) return b_.add(x, b_.op("ReduceMax", {x}));
    return b_.op(pick(2) == 0 ? "MaxPool" : "AveragePool", {x},
                 {{"kernel_shape", Shape{3, 3}}, {"pads", Shape{1, 1, 1, 1}}});
  }

  TensorRef repeat(const TensorRef& x) { return b_.add(b_.op("Tanh", {x}), b_.op("Tanh", {x})); }

  TensorRef join_and_cut(const TensorRef& x) {
    const TensorRef joined = b_.op("Concat", {x, b_.relu(x)}, {{"axis", 1}});
    return b_.op("Slice",
                 {joined, constant(ints({1})), constant(ints({1000})), constant(ints({1})), constant(ints({2}))});
  }

  Random random_;
  Builder b_;
  std::vector<TensorRef> pool_;
  int names_ = 0;
};

}  // namespace

Model random_model(std::uint64_t seed) { return RandomGraph(seed).build(); }

}  // namespace tilecheck::suite
