// Scan, which is written out step by step.
#include <algorithm>

#include "core/text.h"
#include "model/emitter.h"
#include "model/onnx_importer.h"

namespace tilecheck {
namespace {

constexpr int kOldestScanWithoutBatch = 9;

Value* element_at(Emitter& emit, Value* value, std::int64_t index, int axis) {
  return emit.op("Gather", {value, emit.constant(make_constant(integer_scalar(index)))}, {{"axis", axis}});
}

}  // namespace

// `scan` is the origin of the ops that this adds.
Values Importer::unroll_scan(const Node& scan, const onnx::GraphProto& body, const Scope& scope,
                             const std::string& prefix) {
  const std::int64_t sequences = scan.integer("num_scan_inputs"), carried = std::ssize(scan.inputs) - sequences;
  scan.require(sequences > 0 && carried >= 0 && body.output_size() >= carried,
               "its inputs and outputs do not match its body");
  const auto setting = [&](const char* name, std::int64_t i) {
    return i < std::ssize(scan.integers(name)) ? scan.integers(name)[i] : 0;
  };
  const auto axis_of = [&](std::int64_t i) {
    return scan.axis(setting("scan_input_axes", i), scan.shape(carried + i).size());
  };
  const std::int64_t trips = scan.shape(carried)[axis_of(0)];
  if (trips > kMostTripsUnrolled)
    scan.unsupported(str_cat("scans more than ", kMostTripsUnrolled, " steps"), "write it as a Loop");
  for (std::int64_t i = 0; i < sequences; ++i) {
    scan.require(scan.shape(carried + i)[axis_of(i)] == trips, "the sequences differ in length");
    scan.require_supported(!scan.inputs[carried + i]->is_bounded, "the length of a sequence depends on data");
  }

  Emitter emit(scope.graph, static_cast<const NodeInfo&>(scan));
  Values state = scan.inputs;
  std::vector<Values> scanned(body.output_size() - carried);
  for (std::int64_t trip = 0; trip < trips; ++trip) {
    for (std::int64_t i = 0; i < sequences; ++i) {
      const std::int64_t index = setting("scan_input_directions", i) == 0 ? trip : trips - 1 - trip;
      state[carried + i] = element_at(emit, scan.inputs[carried + i], index, axis_of(i));
    }
    Scope inner = scope.inner(scope.graph, scan, "body");
    inner.prefix += str_cat(prefix, trip, "/");
    const Values results = inline_graph(body, std::move(inner), state);
    std::copy_n(results.begin(), carried, state.begin());
    for (std::size_t i = 0; i < scanned.size(); ++i) scanned[i].push_back(results[carried + i]);
  }
  state.resize(carried);
  for (std::int64_t i = 0; i < std::ssize(scanned); ++i) {
    if (setting("scan_output_directions", i) != 0) std::ranges::reverse(scanned[i]);
    state.push_back(emit.stack(scanned[i], setting("scan_output_axes", i)));
  }
  return state;
}

Values Importer::import_scan(NodeSource& source, Scope& scope) {
  read_attributes(source);
  const onnx::GraphProto& body = body_of(source, "body");
  Node scan{origin_of_parts(source.info), source.inputs};
  scan.require(body.output_size() == source.proto.output_size(), "its inputs and outputs do not match its body");
  if (scope.opset >= kOldestScanWithoutBatch) return unroll_scan(scan, body, scope, "");

  // The oldest Scan takes lengths first, and each other input and each output starts with a batch.
  scan.require_supported(!scan.has_input(0), "sequence_lens is not supported");
  scan.require(scan.input(1).rank() > 0, "needs a batch");
  scan.attributes["scan_input_directions"] = scan.integers("directions");
  const Node batched = scan;
  Emitter emit(scope.graph, static_cast<const NodeInfo&>(batched));
  std::vector<Values> results(body.output_size());
  for (std::int64_t item = 0; item < batched.shape(1)[0]; ++item) {
    scan.inputs.clear();
    for (std::size_t i = 1; i < batched.inputs.size(); ++i) {
      batched.require_supported(!required_input(batched, i)->is_bounded, "the size of the batch depends on data");
      scan.inputs.push_back(element_at(emit, batched.inputs[i], item, 0));
    }
    const Values of_item = unroll_scan(scan, body, scope, str_cat(item, "/"));
    for (std::size_t i = 0; i < results.size(); ++i) results[i].push_back(of_item[i]);
  }
  Values stacked;
  for (const Values& items : results) stacked.push_back(emit.stack(items, 0));
  return stacked;
}

}  // namespace tilecheck
