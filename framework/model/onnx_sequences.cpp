// Ops whose results can have static shapes only if they are worked out here: sequences and optionals, which become
// their elements.
#include <algorithm>

#include "core/text.h"
#include "model/emitter.h"
#include "model/onnx_importer.h"

namespace tilecheck {
namespace {

constexpr std::int64_t kLongestSequence = 1 << 16;

Values split_to_sequence(const Node& node, Emitter& emit) {
  const int axis = node.axis(node.integer("axis", 0), node.shape(0).size());
  node.require_supported(!node.inputs[0]->is_bounded, "the size of its input depends on data");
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

}  // namespace

const Values* Importer::sequence_of(const Value* value) const {
  const auto found = value == nullptr ? sequences_.end() : sequences_.find(value->constant);
  return found == sequences_.end() ? nullptr : &found->second;
}

void Importer::refuse_sequences(const Values& values, const std::string& reader) const {
  if (std::ranges::any_of(values, [&](const Value* value) { return sequence_of(value) != nullptr; }))
    throw UnsupportedError(
        {reader, "a sequence can only be taken apart or joined, at positions that are constant", "use tensors here"});
  if (std::ranges::any_of(values,
                          [&](const Value* value) { return value != nullptr && value->constant == no_element_; }))
    throw UnsupportedError(
        {reader, "an empty optional can only be asked whether it has an element", "use a tensor here"});
}

Value* Importer::new_sequence(Values elements, const Node& maker, Scope& scope) {
  maker.require(std::ranges::count(elements, nullptr) == 0, "an element is missing");
  refuse_sequences(elements, maker.describe());
  Value* placeholder = Emitter(scope.graph, static_cast<const NodeInfo&>(maker)).integers({});
  sequences_[placeholder->constant] = std::move(elements);
  return placeholder;
}

Value* Importer::import_static_op(NodeSource& source, Scope& scope) {
  const std::string& type = source.info.type;
  const Values* given = source.inputs.empty() ? nullptr : sequence_of(source.inputs[0]);
  const bool makes = type == "SequenceEmpty" || type == "SequenceConstruct" || type == "SplitToSequence";
  if (given == nullptr && !makes) return nullptr;
  read_attributes(source);
  const Node node{source.info, source.inputs};
  Emitter emit(scope.graph, source.info);
  if (makes)
    return new_sequence(type == "SplitToSequence" ? split_to_sequence(node, emit) : source.inputs, node, scope);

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
  return new_sequence(std::move(elements), node, scope);
}

// The body runs on one element of each sequence at a time, and on the whole of each tensor.
Values Importer::import_sequence_map(NodeSource& source, Scope& scope) {
  const Node node{source.info, source.inputs};
  const Values* first = node.has_input(0) ? sequence_of(node.inputs[0]) : nullptr;
  node.require(first != nullptr, "needs a sequence");
  const onnx::GraphProto& body = body_of(source, "body");
  const NodeInfo origin = origin_of_parts(source.info);
  std::vector<Values> mapped(body.output_size());
  for (std::size_t i = 0; i < first->size(); ++i) {
    Values inputs = source.inputs;
    for (Value*& input : inputs) {
      const Values* sequence = sequence_of(input);
      node.require(sequence == nullptr || sequence->size() == first->size(), "the sequences differ in length");
      if (sequence != nullptr) input = (*sequence)[i];
    }
    Scope inner = scope.inner(scope.graph, origin, "body");
    inner.prefix += str_cat(i, "/");
    const Values results = inline_graph(body, std::move(inner), inputs);
    for (std::size_t j = 0; j < results.size(); ++j) mapped[j].push_back(results[j]);
  }
  Values sequences;
  for (Values& elements : mapped) sequences.push_back(new_sequence(std::move(elements), node, scope));
  return sequences;
}

// An optional that has an element is that element. Null for any other op.
Value* Importer::import_optional(NodeSource& source, Scope& scope) {
  const std::string& type = source.info.type;
  if (!type.starts_with("Optional")) return nullptr;
  const Node node{source.info, source.inputs};
  const bool has_element = node.has_input(0) && node.inputs[0]->constant != no_element_;
  Emitter emit(scope.graph, source.info);
  if (type == "OptionalHasElement") return emit.scalar(DataType::kBool, has_element ? 1 : 0);
  if (type == "Optional") return has_element ? node.inputs[0] : emit.constant(no_element_);
  if (type != "OptionalGetElement") return nullptr;
  if (!has_element) node.fail("the optional is empty");
  return node.inputs[0];
}

}  // namespace tilecheck
