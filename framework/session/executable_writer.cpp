#include <executable.capnp.h>
#include <zlib.h>

#include <algorithm>
#include <unordered_map>

#include "core/files.h"
#include "session/capnp_support.h"
#include "session/executable_file.h"

namespace tilecheck {
namespace {

using Stored = stored::Executable;

void write_type(Stored::Type::Builder out, const TensorType& type) {
  out.setDtype(to_string(type.dtype));
  fill_list(out.initShape(type.shape.size()), type.shape);
}

class Writer {
 public:
  std::vector<Tensor> blobs;
  std::uint64_t weight_bytes = 0;

  void write_graph(Stored::Program::Builder out, const Graph& graph) {
    out.setName(whole(graph.name));
    out.setOpset(graph.opset);
    out.setInputCount(graph.inputs().size());
    const std::vector<Value*> all = graph.values();
    std::unordered_map<const Value*, int> indices{{nullptr, -1}};
    auto values = out.initValues(all.size());
    for (unsigned i = 0; i < values.size(); ++i) {
      indices[all[i]] = static_cast<int>(i);
      values[i].setName(whole(all[i]->name));
      write_type(values[i].initType(), all[i]->type);
      if (all[i]->is_weight()) write_blob(values[i].initData(), all[i]->constant->get());
    }
    auto nodes = out.initNodes(graph.nodes().size());
    unsigned next = 0;
    for (const Node& node : graph.nodes()) write_node(nodes[next++], node, indices);
    auto outputs = out.initOutputs(graph.outputs().size());
    for (unsigned i = 0; i < outputs.size(); ++i) {
      outputs[i].setName(whole(graph.outputs()[i].name));
      outputs[i].setValue(indices[graph.outputs()[i].value]);
    }
  }

 private:
  void write_blob(Stored::Blob::Builder out, const Tensor& tensor) {
    const auto [place, added] = offsets_.try_emplace({tensor.bytes().data(), tensor.bytes().size()}, weight_bytes);
    write_type(out.initType(), tensor.type());
    out.setOffset(place->second);
    if (!added) return;
    blobs.push_back(tensor);
    weight_bytes += aligned_offset(tensor.bytes().size());
  }

  void write_attribute(Stored::Attribute::Builder out, const Attribute& attribute) {
    if (const auto* value = std::get_if<std::int64_t>(&attribute)) out.setInteger(*value);
    if (const auto* value = std::get_if<float>(&attribute)) out.setReal(*value);
    if (const auto* value = std::get_if<std::string>(&attribute)) out.setText(whole(*value));
    if (const auto* values = std::get_if<Shape>(&attribute)) fill_list(out.initIntegers(values->size()), *values);
    if (const auto* values = std::get_if<std::vector<float>>(&attribute))
      fill_list(out.initReals(values->size()), *values);
    if (const auto* values = std::get_if<std::vector<std::string>>(&attribute))
      fill_list(out.initTexts(values->size()), *values);
    if (const auto* value = std::get_if<Tensor>(&attribute)) write_blob(out.initTensor(), *value);
  }

  void write_node(Stored::Node::Builder out, const Node& node, const std::unordered_map<const Value*, int>& indices) {
    if (!node.understood()) node.unsupported("cannot be saved: it is not supported");
    out.setName(whole(node.name));
    out.setType(whole(node.type));
    out.setDomain(whole(node.domain));
    out.setOpset(node.opset);
    auto inputs = out.initInputs(node.inputs.size());
    for (unsigned i = 0; i < inputs.size(); ++i) inputs.set(i, indices.at(node.inputs[i]));
    auto outputs = out.initOutputs(node.outputs.size());
    for (unsigned i = 0; i < outputs.size(); ++i) outputs.set(i, indices.at(node.outputs[i]));
    auto attributes = out.initAttributes(node.attributes.size());
    unsigned next = 0;
    for (const auto& [name, attribute] : node.attributes) {
      attributes[next].setName(whole(name));
      write_attribute(attributes[next++], attribute);
    }
    auto bodies = out.initBodies(node.bodies.size());
    for (unsigned i = 0; i < bodies.size(); ++i) write_graph(bodies[i], *node.bodies[i]);
    out.setActivation(static_cast<std::uint8_t>(node.activation.kind));
    out.setAlpha(node.activation.alpha);
    out.setBeta(node.activation.beta);
    out.setInPlace(node.in_place);
  }

  std::map<std::pair<const std::byte*, std::size_t>, std::uint64_t> offsets_;
};

}  // namespace

void save_executable(const GraphExecutable& executable, const std::string& path) {
  capnp::MallocMessageBuilder builder;
  auto root = builder.initRoot<Stored>();
  const std::string report = executable.report().to_cbor();
  if (report.size() >= std::size_t{1} << 29U)
    throw InputError({.where = path, .what = "the report is too large to save: over 512 MiB"});
  root.setReport({reinterpret_cast<const capnp::byte*>(report.data()), report.size()});
  Writer writer;
  writer.write_graph(root.initGraph(), executable.graph());
  const std::string message = bytes_of(builder), zeros(kWeightAlignment, '\0');

  ExecutableHeader header{.message_bytes = message.size(), .weight_bytes = writer.weight_bytes};
  std::vector<std::string_view> parts;
  std::uint64_t size = sizeof header;
  const auto add = [&](std::string_view part) {
    size += part.size();
    parts.insert(parts.end(), {part, std::string_view(zeros).substr(0, aligned_offset(size) - size)});
    size = aligned_offset(size);
  };
  add(message);
  for (const Tensor& blob : writer.blobs)
    add({reinterpret_cast<const char*>(blob.bytes().data()), blob.bytes().size()});
  for (const std::string_view part : parts)
    if (!part.empty())
      header.checksum = crc32_z(header.checksum, reinterpret_cast<const Bytef*>(part.data()), part.size());

  AtomicFile file(path);
  file.write({reinterpret_cast<const char*>(&header), sizeof header});
  for (const std::string_view part : parts) file.write(part);
  file.commit();
}

}  // namespace tilecheck
