#include "session/serialized_graph.h"

#include <graph.capnp.h>
#include <tilecheck/session.h>

#include "core/text.h"
#include "session/capnp_support.h"

namespace tilecheck {
namespace {

using StoredGraph = stored::Graph;

constexpr unsigned kGraphVersion = 1;
constexpr const char* kOrigin = "the serialized graph";

void write_tiles(StoredGraph::Tiles::Builder out, const std::optional<TileRange>& tiles) {
  out.setFirst(tiles ? tiles->first : 0);
  out.setCount(tiles ? tiles->count : 0);
}

std::optional<TileRange> read_tiles(StoredGraph::Tiles::Reader tiles) {
  if (tiles.getCount() == 0) return std::nullopt;
  return TileRange{static_cast<int>(tiles.getFirst()), static_cast<int>(tiles.getCount())};
}

void write_op(StoredGraph::Op::Builder out, const OpRecord& op) {
  out.setName(whole(op.name));
  out.setType(whole(op.type));
  out.setModule(whole(op.module));
  out.setParent(whole(op.parent));
  out.setBranch(whole(op.branch));
  out.setDomain(whole(op.domain));
  fill_list(out.initSources(op.sources.size()), op.sources);
  fill_list(out.initInputs(op.inputs.size()), op.inputs);
  fill_list(out.initOutputs(op.outputs.size()), op.outputs);
  auto parameters = out.initParameters(op.parameters.size());
  unsigned i = 0;
  for (const auto& [name, value] : op.parameters) {
    parameters[i].setName(whole(name));
    parameters[i++].setValue(whole(value));
  }
  write_tiles(out.initTiles(), op.tiles);
}

OpRecord read_op(StoredGraph::Op::Reader op) {
  OpRecord record{.name = text_of(op.getName()),
                  .type = text_of(op.getType()),
                  .sources = vector_of<std::string>(op.getSources()),
                  .module = text_of(op.getModule()),
                  .inputs = vector_of<std::string>(op.getInputs()),
                  .outputs = vector_of<std::string>(op.getOutputs()),
                  .tiles = read_tiles(op.getTiles()),
                  .parent = text_of(op.getParent()),
                  .branch = text_of(op.getBranch()),
                  .domain = text_of(op.getDomain())};
  for (const auto parameter : op.getParameters())
    record.parameters[text_of(parameter.getName())] = text_of(parameter.getValue());
  return record;
}

// Our enums list their values in the schema's order.
template <class Enum, class StoredEnum>
Enum read_enum(StoredEnum value, StoredEnum last) {
  if (value > last)
    throw InputError(
        {.where = kOrigin, .what = "holds an unknown kind of tensor or figure", .fix = "upgrade tilecheck"});
  return static_cast<Enum>(value);
}

}  // namespace

std::string encode_graph(const Report& report) {
  const Compilation& compilation = report.compilation();
  capnp::MallocMessageBuilder message;
  auto graph = message.initRoot<StoredGraph>();
  graph.setVersion(kGraphVersion);
  if (report.data().model) graph.setName(whole(report.data().model->name));
  graph.setDevice(whole(report.data().device.name));
  graph.setFigures(static_cast<StoredGraph::Figures>(report.data().device.figures));
  auto ops = graph.initOps(compilation.ops.size());
  for (unsigned i = 0; i < ops.size(); ++i) write_op(ops[i], compilation.ops[i]);
  auto tensors = graph.initTensors(compilation.tensors.size());
  for (unsigned i = 0; i < tensors.size(); ++i) {
    const TensorRecord& tensor = compilation.tensors[i];
    tensors[i].setName(whole(tensor.name));
    tensors[i].setDtype(tensor.dtype);
    tensors[i].setRole(static_cast<StoredGraph::Role>(tensor.role));
    fill_list(tensors[i].initShape(tensor.shape.size()), tensor.shape);
    write_tiles(tensors[i].initTiles(), tensor.tiles);
  }
  return bytes_of(message);
}

Report decode_graph(std::string_view bytes) {
  return read_message<StoredGraph>(bytes, kOrigin, [](StoredGraph::Reader graph) {
    if (graph.getVersion() != kGraphVersion)
      throw InputError(
          {.where = kOrigin,
           .what = str_cat("has version ", graph.getVersion(), ", and this tilecheck reads ", kGraphVersion),
           .fix = "upgrade tilecheck"});
    ReportData report{
        .device = {text_of(graph.getDevice()), read_enum<Figures>(graph.getFigures(), StoredGraph::Figures::COUNTED)},
        .model = ModelRecord{text_of(graph.getName())},
        .compilation = Compilation{}};
    for (const auto op : graph.getOps()) report.compilation->ops.push_back(read_op(op));
    for (const auto tensor : graph.getTensors())
      report.compilation->tensors.push_back(
          {text_of(tensor.getName()), text_of(tensor.getDtype()), vector_of<std::int64_t>(tensor.getShape()),
           read_enum<TensorRole>(tensor.getRole(), StoredGraph::Role::WEIGHT), read_tiles(tensor.getTiles())});
    return Report(std::move(report), kOrigin);
  });
}

}  // namespace tilecheck
