#include "session/test_inputs.h"

#include <algorithm>
#include <ranges>

#include "core/random.h"
#include "core/text.h"
#include "graph/op_def.h"
#include "graph/value_map.h"
#include "kernels/array.h"

namespace tilecheck {
namespace {

constexpr std::int64_t kZeroOrOne = 2;
// Integers of 32 and 64 bits are in practice ids, counts and masks. A few hundred of these still add up in float16.
constexpr std::int64_t kWideIntegerLimit = 256;

// What the ops downstream need of a value.
struct Need {
  std::int64_t limit = INT64_MAX;
  bool is_index = false;  // Otherwise it is a mask.
};

bool copies_input(const Node& node, std::size_t i) {
  return is(node, kView) || (i == 0 && (is(node, kCasts) || is(node, kRearranges)));
}

// A mask is turned into bools, or into its complement, 1 - mask.
bool takes_mask(const Node& node, std::size_t i) {
  if (is(node, kCasts)) return node.output().dtype == DataType::kBool;
  return i == 1 && is_of_type(node, "Sub") && node.inputs[0]->scalar() == 1;
}

std::optional<Need> need_of_input(const Node& node, std::size_t i, const ValueMap<Need>& needs) {
  if (!node.understood() || !node.bodies.empty() || is(node, kAnyAttributes)) return Need{kZeroOrOne, true};
  if (has_role(node, i, &InputRoles::indices))
    return Need{node.def->index_limit ? node.def->index_limit(node) : kZeroOrOne, true};
  if (takes_mask(node, i)) return Need{kZeroOrOne, false};
  if (is(node, kRanks) || node.output().dtype == DataType::kBool) return std::nullopt;  // Its results are in range.
  std::optional<Need> need;
  for (const Value* output : node.outputs) {
    if (!needs.contains(output)) continue;
    const Need& later = needs.at(output);
    // An index that is computed, as with an offset, is surest to be valid if it starts small.
    const std::int64_t limit = copies_input(node, i) ? later.limit : std::min(later.limit, kZeroOrOne);
    if (copies_input(node, i) || later.is_index)
      need = {std::min(limit, need.value_or(Need{}).limit), later.is_index || need.value_or(Need{}).is_index};
  }
  return need;
}

}  // namespace

IntegerLimits integer_limits(const Graph& graph) {
  ValueMap<Need> needs;
  for (const Node& node : std::views::reverse(graph.nodes())) {
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const auto need = reads_input(node, i) ? need_of_input(node, i, needs) : std::nullopt;
      if (!need) continue;
      Need& all = needs[node.inputs[i]];
      all = {std::min(all.limit, need->limit), all.is_index || need->is_index};
    }
  }
  IntegerLimits limits;
  for (const Value* input : graph.inputs()) {
    std::optional<std::int64_t>& limit = limits[input->name];
    if (needs.contains(input)) limit = needs.at(input).limit;
    if (to_lower(input->name).find("mask") != std::string::npos)
      limit = std::min(limit.value_or(kZeroOrOne), kZeroOrOne);
  }
  return limits;
}

Tensor test_input(const std::string& name, const TensorType& type, const IntegerLimits& limits) {
  if (is_floating(type.dtype) || type.dtype == DataType::kBool || !limits.contains(name))
    return Tensor::random(type, stable_hash(name));
  std::optional<std::int64_t> limit = limits.at(name);
  const IntegerRange range = range_of(type.dtype);
  if (!limit && range.greatest > UINT16_MAX) limit = kWideIntegerLimit;
  const Tensor bits = Tensor::uninitialised({DataType::kUInt64, type.shape});
  Random random(stable_hash(name));
  for (std::uint64_t& value : bits.data<std::uint64_t>()) {
    value = random.next();  // Narrowing it keeps the low bits, which span any type.
    if (limit) value %= std::min<std::uint64_t>(std::max<std::int64_t>(*limit, 1) - 1, range.greatest) + 1;
  }
  return bits.cast(type.dtype);
}

}  // namespace tilecheck
