// What nodes depend on, and an order that respects it.
#pragma once

#include <onnx/onnx_pb.h>

#include <string_view>
#include <unordered_map>
#include <vector>

namespace tilecheck {

using NodeProtos = google::protobuf::RepeatedPtrField<onnx::NodeProto>;
using NameList = std::vector<std::string_view>;  // Of names in the model.

// Of one model, which must outlive this. Each subgraph is read once, however deep it lies.
class Dependencies {
 public:
  // The nodes in an order in which they can run: the file's own, if that is one. Throws InputError for a cycle.
  std::vector<const onnx::NodeProto*> sorted(const NodeProtos& nodes, const std::string& path, bool& reordered);
  // The names that a graph reads from outside itself, in the order of first use.
  const NameList& free_names(const onnx::GraphProto& graph);
  // Its inputs, and the free names of its bodies.
  NameList names_read(const onnx::NodeProto& node);

 private:
  std::unordered_map<const onnx::GraphProto*, NameList> free_names_;
};

}  // namespace tilecheck
