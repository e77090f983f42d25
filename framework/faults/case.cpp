#include "faults/case.h"

#include <algorithm>
#include <ranges>

namespace tilecheck::faults {

Names Op::reads() const {
  Names names = inputs;
  names.insert(names.end(), captures.begin(), captures.end());
  std::erase(names, "");
  return names;
}

Case keep_ops(const Case& whole, const std::vector<bool>& kept, const TrueValues& values, SharedTensors shared) {
  Case part{.opset = whole.opset, .overridable = whole.overridable, .header = whole.header};
  std::set<std::string> read_by_kept, read_by_others, computed;
  for (std::size_t i = 0; i < whole.ops.size(); ++i) {
    for (const std::string& name : whole.ops[i].reads()) (kept[i] ? read_by_kept : read_by_others).insert(name);
    if (!kept[i]) continue;
    part.ops.push_back(whole.ops[i]);
    computed.insert(whole.ops[i].outputs.begin(), whole.ops[i].outputs.end());
  }
  for (const std::string& name : read_by_kept) {
    if (whole.inputs.contains(name)) {
      part.inputs[name] = whole.inputs.at(name);
    } else if (whole.weights.contains(name)) {
      part.weights[name] = whole.weights.at(name);
    } else if (!computed.contains(name) && values.tensors.contains(name)) {
      (values.constant.contains(name) ? part.weights : part.inputs)[name] = values.tensors.at(name);
    }
  }
  const std::set<std::string> old_outputs(whole.outputs.begin(), whole.outputs.end());
  for (const Op& op : part.ops)
    for (const std::string& name : op.outputs) {
      const bool is_cut =
          read_by_others.contains(name) && (shared == SharedTensors::kBecomeOutputs || !read_by_kept.contains(name));
      if (is_cut || old_outputs.contains(name)) part.outputs.push_back(name);
    }
  return part;
}

Case without_dead_code(Case source) {
  std::set<std::string> needed(source.outputs.begin(), source.outputs.end());
  std::vector<Op> live;
  for (Op& op : std::views::reverse(source.ops)) {
    if (std::ranges::none_of(op.outputs, [&](const std::string& name) { return needed.contains(name); })) continue;
    for (const std::string& name : op.reads()) needed.insert(name);
    live.push_back(std::move(op));
  }
  source.ops.assign(std::make_move_iterator(live.rbegin()), std::make_move_iterator(live.rend()));
  for (Tensors* tensors : {&source.inputs, &source.weights})
    std::erase_if(*tensors, [&](const auto& entry) { return !needed.contains(entry.first); });
  return source;
}

Names op_types_of(const Case& source) {
  Names types;
  for (const Op& op : source.ops) types.push_back(op.type);
  std::ranges::sort(types);
  return types;
}

std::set<std::string> names_in(const Case& source) {
  std::set<std::string> names;
  for (const Op& op : source.ops) {
    names.insert({op.name, op.type});
    names.insert(op.inputs.begin(), op.inputs.end());
    names.insert(op.outputs.begin(), op.outputs.end());
  }
  names.erase("");
  return names;
}

}  // namespace tilecheck::faults
