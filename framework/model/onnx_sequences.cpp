// Ops whose results can have static shapes only if they are worked out here: sequences, which become their elements,
// and NonZero of a constant.
#include <algorithm>

#include "kernels/strided.h"
#include "model/emitter.h"
#include "model/onnx_importer.h"

namespace tilecheck {
namespace {

constexpr std::int64_t kLongestSequence = 1 << 16;

Values split_to_sequence(const Node& node, Emitter& emit) {
  const int axis = node.axis(node.integer("axis", 0), node.shape(0).size());
  const std::int64_t extent = node.shape(0)[axis];
  Shape sizes = node.has_input(1) ? integers_of(node.constant(1)) : Shape{1};
  if (!node.has_input(1) || node.input(1).rank() == 0) {
    const std::int64_t each = sizes[0];
    node.require_supported(each > 0 && extent / each < kLongestSequence, "the size of a part is out of range");
    sizes.assign(extent / each, each);
    if (extent % each != 0) sizes.push_back(extent % each);
  }
  Values parts;
  std::int64_t begin = 0;
  for (const std::int64_t size : sizes) {
    node.require(size >= 0 && size <= extent - begin, "the sizes must add up to the dimension");
    parts.push_back(
        !node.has_input(1) && node.integer("keepdims", 1) == 0
            ? emit.op("Gather", {node.inputs[0], emit.constant(make_constant(integer_scalar(begin)))}, {{"axis", axis}})
            : emit.op("Slice",
                      {node.inputs[0], emit.integers({begin}), emit.integers({begin + size}), emit.integers({axis})}));
    begin += size;
  }
  node.require(begin == extent, "the sizes must add up to the dimension");
  return parts;
}

// The position that an input gives, which may count from the end, or else the last.
std::int64_t position_in(const Node& node, std::size_t input, std::int64_t length, std::int64_t last) {
  node.require(!node.has_input(input) || node.input(input).elements() == 1, "the position must be a scalar");
  const std::int64_t given = node.has_input(input) ? integers_of(node.constant(input))[0] : last;
  node.require(given >= -length && given <= last && last >= 0, "the position is out of range");
  return given < 0 ? given + length : given;
}

Tensor non_zero(const Tensor& tensor) {
  const std::vector<double> values = tensor.values();
  const std::int64_t count = std::ssize(values) - std::ranges::count(values, 0);
  const Shape shape = tensor.shape().empty() ? Shape{1} : tensor.shape();
  Tensor places({DataType::kInt64, {std::ssize(shape), count}});
  auto value = values.begin();
  std::int64_t found = 0;
  for_each_index(shape, [&](const Shape& index) {
    if (*value++ == 0) return;
    for (std::int64_t dim = 0; dim < std::ssize(index); ++dim)
      places.data<std::int64_t>()[dim * count + found] = index[dim];
    ++found;
  });
  return places;
}

}  // namespace

const Values* Importer::sequence_of(const Value* value) const {
  const auto found = value == nullptr ? sequences_.end() : sequences_.find(value->constant);
  return found == sequences_.end() ? nullptr : &found->second;
}

void Importer::refuse_sequences(const Values& values, const std::string& reader) const {
  if (std::ranges::any_of(values, [&](const Value* value) { return sequence_of(value) != nullptr; }))
    throw UnsupportedError(
        {reader, "a sequence can only be taken apart or joined, at positions that are constant", "use tensors here"});
}

Value* Importer::import_static_op(NodeSource& source, Scope& scope) {
  const std::string& type = source.info.type;
  const Values* given = source.inputs.empty() ? nullptr : sequence_of(source.inputs[0]);
  const bool makes = type == "SequenceEmpty" || type == "SequenceConstruct" || type == "SplitToSequence";
  if (given == nullptr && !makes && type != "NonZero") return nullptr;
  read_attributes(source);
  const Node node{source.info, source.inputs};
  Emitter emit(scope.graph, source.info);
  const auto sequence = [&](Values elements) {
    node.require(std::ranges::count(elements, nullptr) == 0, "an element is missing");
    refuse_sequences(elements, node.describe());
    Value* stand_in = emit.integers({});
    sequences_[stand_in->constant] = std::move(elements);
    return stand_in;
  };
  if (makes) return sequence(type == "SplitToSequence" ? split_to_sequence(node, emit) : source.inputs);
  if (given == nullptr)
    return node.has_input(0) && node.inputs[0]->constant ? emit.constant(make_constant(non_zero(node.constant(0))))
                                                         : nullptr;

  Values elements = *given;
  const std::int64_t length = std::ssize(elements);
  if (type == "Identity") return source.inputs[0];
  if (type == "SequenceLength") return emit.constant(make_constant(integer_scalar(length)));
  if (type == "SequenceAt") return elements[position_in(node, 1, length, length - 1)];
  if (type == "ConcatFromSequence")
    return node.integer("new_axis", 0) != 0 ? emit.stack(elements, node.integer("axis"))
                                            : emit.op("Concat", elements, {{"axis", node.integer("axis")}});
  if (type == "SequenceErase") {
    elements.erase(elements.begin() + position_in(node, 1, length, length - 1));
  } else if (type == "SequenceInsert") {
    elements.insert(elements.begin() + position_in(node, 2, length, length),
                    node.has_input(1) ? node.inputs[1] : nullptr);
  } else {
    return nullptr;
  }
  return sequence(std::move(elements));
}

}  // namespace tilecheck
