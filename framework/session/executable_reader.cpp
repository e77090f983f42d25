#include <executable.capnp.h>
#include <zlib.h>

#include <algorithm>

#include "core/elements.h"
#include "core/files.h"
#include "core/text.h"
#include "graph/verify_graph.h"
#include "model/emitter.h"
#include "session/capnp_support.h"
#include "session/executable_file.h"

namespace tilecheck {
namespace {

using Stored = stored::Executable;

// The parts of a file whose header and checksum are right.
struct ExecutableFile {
  explicit ExecutableFile(const std::string& path) : file(std::make_shared<const MappedFile>(path)) {
    const auto refuse = [&](std::string what, std::string fix) {
      throw InputError({.where = path, .what = std::move(what), .fix = std::move(fix)});
    };
    const std::string_view bytes = file->bytes();
    if (!looks_like_executable(bytes))
      refuse("is not a tilecheck executable",
             "make one with `tilecheck compile MODEL --executable FILE`; Graphcore's PopEF files cannot be loaded");
    ExecutableHeader header;
    std::memcpy(&header, bytes.data(), std::min(sizeof header, bytes.size()));
    if (header.version != ExecutableHeader{}.version)
      refuse(str_cat("has format version ", header.version, ", and this tilecheck reads ", ExecutableHeader{}.version),
             "upgrade tilecheck");
    const std::uint64_t weights_start = aligned_offset(sizeof header + header.message_bytes);
    if (header.message_bytes > bytes.size() || weights_start > bytes.size() ||
        header.weight_bytes != bytes.size() - weights_start)
      refuse("is truncated or corrupt: its size is not the one in its header", "copy or compile it again");
    if (crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()) + sizeof header, bytes.size() - sizeof header) !=
        header.checksum)
      refuse("is corrupt: its checksum is wrong", "copy or compile it again");
    message = bytes.substr(sizeof header, header.message_bytes);
    weights = bytes.substr(weights_start);
  }

  std::shared_ptr<const MappedFile> file;
  std::string_view message, weights;
};

Report read_report(Stored::Reader root, const std::string& origin) {
  const auto bytes = root.getReport().asChars();
  return Report::decode({bytes.begin(), bytes.size()}, origin);
}

// Shapes are inferred again, so that a kernel never trusts the file.
struct Reader {
  std::string_view weights;
  const std::shared_ptr<const void>& owner;
  const std::string& origin;
  std::vector<const OpDef*> custom_ops;

  void require(bool condition) const {
    if (!condition)
      throw InputError({.where = origin, .what = "is corrupt: its graph is not consistent", .fix = "compile it again"});
  }

  TensorType read_type(Stored::Type::Reader stored) const {
    const auto dtype = parse_data_type(text_of(stored.getDtype()));
    const Shape shape = vector_of<std::int64_t>(stored.getShape());
    require(dtype && !shape_problem(shape));
    return {*dtype, shape};
  }

  Tensor read_blob(Stored::Blob::Reader blob) const {
    TensorType type = read_type(blob.getType());
    const std::uint64_t offset = blob.getOffset();
    require(offset % kWeightAlignment == 0 && offset <= weights.size() &&
            static_cast<std::uint64_t>(type.bytes().count()) <= weights.size() - offset);
    const DataType dtype = type.dtype;
    if (dtype == DataType::kBool) type.dtype = DataType::kUInt8;  // Any byte but 0 is true.
    return Tensor(type, std::shared_ptr<std::byte>(
                            owner, reinterpret_cast<std::byte*>(const_cast<char*>(weights.data() + offset))))
        .cast(dtype);
  }

  Attribute read_attribute(Stored::Attribute::Reader attribute) const {
    switch (attribute.which()) {
      case Stored::Attribute::INTEGER: return attribute.getInteger();
      case Stored::Attribute::REAL: return attribute.getReal();
      case Stored::Attribute::TEXT: return text_of(attribute.getText());
      case Stored::Attribute::INTEGERS: return vector_of<std::int64_t>(attribute.getIntegers());
      case Stored::Attribute::REALS: return vector_of<float>(attribute.getReals());
      case Stored::Attribute::TEXTS: return vector_of<std::string>(attribute.getTexts());
      default: require(attribute.isTensor()); return read_blob(attribute.getTensor());
    }
  }

  NodeInfo read_info(Stored::Node::Reader stored, const Values& inputs) const {
    require(stored.getActivation() <= static_cast<int>(Activation::Kind::kGeluTanh));
    NodeInfo info{
        .name = text_of(stored.getName()),
        .type = text_of(stored.getType()),
        .domain = text_of(stored.getDomain()),
        .opset = static_cast<int>(stored.getOpset()),
        .activation = {static_cast<Activation::Kind>(stored.getActivation()), stored.getAlpha(), stored.getBeta()},
        .in_place = stored.getInPlace()};
    const auto custom = std::ranges::find_if(
        custom_ops, [&](const OpDef* def) { return def->name == info.type && def->domain == info.domain; });
    info.def = custom != custom_ops.end() ? *custom : find_op_def(info.domain, info.type, info.opset);
    if (info.def == nullptr || info.def->is_composite())
      throw InputError({.where = origin,
                        .what = "has an op of the unknown type " + quote(info.type),
                        .fix = "load the plug-in that defines it, with --plugin"});
    for (const auto attribute : stored.getAttributes())
      info.attributes[text_of(attribute.getName())] = read_attribute(attribute);
    for (const auto body : stored.getBodies())
      info.bodies.push_back(std::make_shared<const Graph>(read_graph(body, inputs)));
    require(info.bodies.empty() || info.def->control);
    return info;
  }

  // The last inputs of a body stand for the last of `outer`.
  Graph read_graph(Stored::Program::Reader program, const Values& outer = {}) const {
    Graph graph;
    graph.name = text_of(program.getName());
    graph.opset = static_cast<int>(program.getOpset());
    const auto stored = program.getValues();
    std::vector<Value*> values(stored.size());
    for (unsigned i = 0; i < stored.size(); ++i) {
      const ConstantPtr constant = stored[i].hasData() ? make_constant(read_blob(stored[i].getData())) : nullptr;
      if (i < program.getInputCount()) {
        values[i] = &graph.add_input(text_of(stored[i].getName()),
                                     constant ? constant->type() : read_type(stored[i].getType()));
        values[i]->constant = constant;
        const std::size_t from_end = program.getInputCount() - i;
        if (const Value* like = from_end <= outer.size() ? outer[outer.size() - from_end] : nullptr) {
          values[i]->is_bounded = like->is_bounded;
          values[i]->at_bound = like->type == values[i]->type ? like->at_bound : nullptr;
        }
      } else if (constant) {
        values[i] = &graph.add_weight(text_of(stored[i].getName()), constant);
      }
    }
    const auto value = [&](std::size_t index) {
      require(index < values.size() && values[index] != nullptr);
      return values[index];
    };
    for (const auto each : program.getNodes()) {
      std::vector<Value*> inputs;
      for (const int index : each.getInputs()) inputs.push_back(index < 0 ? nullptr : value(index));
      const auto outputs = vector_of<unsigned>(each.getOutputs());
      std::vector<std::string> names;
      for (const unsigned index : outputs) {
        require(index < values.size());
        names.push_back(text_of(stored[index].getName()));
      }
      Node& node = graph.add_node(read_info(each, inputs), inputs, names);
      infer_outputs(node);
      require(!node.activation || is_floating(node.output().dtype) || is(node, kQuantisedForm));
      for (std::size_t i = 0; i < outputs.size(); ++i) values[outputs[i]] = node.outputs[i];
    }
    for (const auto output : program.getOutputs())
      graph.add_output(text_of(output.getName()), *value(output.getValue()));
    require(!graph_fault(graph));
    return graph;
  }
};

}  // namespace

bool looks_like_executable(std::string_view start) {
  static constexpr ExecutableHeader kHeader;
  return start.starts_with({kHeader.magic, sizeof kHeader.magic});
}

CompiledGraph decode_executable(std::string_view message, std::string_view weights,
                                const std::shared_ptr<const void>& owner, const std::string& origin,
                                const Options& options) {
  const auto extensions = std::make_shared<const Extensions>(options.plugins, options.extensions);
  return read_message<Stored>(message, origin, [&](Stored::Reader root) {
    return CompiledGraph{extensions, Reader{weights, owner, origin, extensions->ops()}.read_graph(root.getGraph()),
                         read_report(root, origin).data()};
  });
}

CompiledGraph load_executable(const std::string& path, const Options& options) {
  const ExecutableFile parts(path);
  return decode_executable(parts.message, parts.weights, parts.file, path, options);
}

Report executable_report(const std::string& path) {
  return read_message<Stored>(ExecutableFile(path).message, path,
                              [&](Stored::Reader root) { return read_report(root, path); });
}

}  // namespace tilecheck
