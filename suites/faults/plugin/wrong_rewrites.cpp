// Ten rewrites, each of which is right for most models and forgets one condition.
#include <tilecheck/plugin.h>

#include <algorithm>

namespace {

using tilecheck::Attributes;
using tilecheck::Shape;
using tilecheck::plugin::Rewriter;
using tilecheck::plugin::TensorHandle;
using Result = std::optional<TensorHandle>;

bool is_float(const TensorHandle& tensor) { return tensor.type().dtype == tilecheck::DataType::kFloat32; }

// A rewrite must give the type that it replaces, so one that broadcasts is left alone.
bool is_small(const TensorHandle& tensor) { return tensor.type().rank() == 0; }

template <class T>
T attribute(const Rewriter& found, const char* name, T otherwise) {
  const Attributes& all = found.root().attributes();
  return all.contains(name) ? std::get<T>(all.find(name)->second) : otherwise;
}

// Wrong for a negative x.
Result root_of_square(Rewriter& found) {
  return is_small(found["two"]) && found["two"].scalar() == 2 ? Result(found["x"]) : std::nullopt;
}

// Wrong for a negative factor.
Result scale_out_of_relu(Rewriter& found) {
  if (!is_float(found["x"]) || !is_small(found["c"]) || !found["c"].is_constant()) return std::nullopt;
  return found.add_op("Mul", {found.add_op("Relu", {found["x"]}), found["c"]});
}

// Wrong for a lower bound below zero.
Result relu_into_clip(Rewriter& found) { return found.add_op("Clip", {found["x"], found["low"], found["high"]}); }

// Wrong where the two are equal.
Result not_less(Rewriter& found) { return found.add_op("Greater", {found["a"], found["b"]}); }

// Wrong if the type between cannot hold the values.
Result cast_round_trip(Rewriter& found) {
  return is_float(found["x"]) && attribute<std::int64_t>(found, "to", 0) == 1 ? Result(found["x"]) : std::nullopt;
}

// Wrong for integers, which the division truncates.
Result divide_then_multiply(Rewriter& found) { return is_small(found["c"]) ? Result(found["x"]) : std::nullopt; }

// Wrong unless the permutation is its own inverse.
Result transpose_twice(Rewriter& found) {
  const Shape& shape = found["x"].type().shape;
  const bool is_cube = std::ranges::adjacent_find(shape, std::not_equal_to()) == shape.end();
  return is_cube ? Result(found["x"]) : std::nullopt;
}

// Wrong if the padding counts.
Result plain_average(Rewriter& found) {
  Attributes attributes = found.root().attributes();
  if (attributes.erase("count_include_pad") == 0) return std::nullopt;
  return found.add_op("AveragePool", {found["x"]}, attributes);
}

// Wrong if the shift varies along the axis.
Result softmax_ignores_shift(Rewriter& found) {
  if (!found["c"].is_constant() || found["x"].type() != found["sum"].type()) return std::nullopt;
  return found.add_op("Softmax", {found["x"]}, found.root().attributes());
}

// Wrong for a slope above one.
Result leaky_relu_as_max(Rewriter& found) {
  if (!is_float(found["x"])) return std::nullopt;
  const tilecheck::Tensor slope({tilecheck::DataType::kFloat32, {}},
                                std::vector<double>{attribute(found, "alpha", 0.01F)});
  return found.add_op("Max", {found["x"], found.add_op("Mul", {found["x"], found.add_constant(slope)})});
}

}  // namespace

TILECHECK_PLUGIN(registry) {
  const auto add = [&](const char* name, const char* match, Result (*rewrite)(Rewriter&)) {
    registry.add_pattern({.name = name, .match = match, .rewrite = rewrite, .enabled_by_default = true});
  };
  add("RootOfSquare", "Sqrt(Pow(x, two))", root_of_square);
  add("ScaleOutOfRelu", "Relu(Mul(x, c))", scale_out_of_relu);
  add("ReluIntoClip", "Clip(Relu(x), low, high)", relu_into_clip);
  add("NotLess", "Not(Less(a, b))", not_less);
  add("CastRoundTrip", "Cast(Cast(x))", cast_round_trip);
  add("DivideThenMultiply", "Mul(Div(x, c), c)", divide_then_multiply);
  add("TransposeTwice", "Transpose(Transpose(x))", transpose_twice);
  add("PlainAverage", "AveragePool(x)", plain_average);
  add("SoftmaxIgnoresShift", "Softmax(sum:Add(x, c))", softmax_ignores_shift);
  add("LeakyReluAsMax", "LeakyRelu(x)", leaky_relu_as_max);
}
