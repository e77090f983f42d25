#include "profile/work/operator_cost.h"

#include <algorithm>

#include "core/text.h"
#include "core/work.h"
#include "profile/work/matrix_rules.h"

namespace tilecheck::profile {
namespace {

using work::times;

// Operators whose cost is a multiple of the size of their first input.
struct UnaryRule {
  std::string_view names;  // In lower case, without underscores.
  std::int64_t flops;
  std::int64_t forward_tensors;  // How many tensors of that size are read or written.
  std::int64_t backward_tensors;
};

constexpr auto kUnaryRules = std::to_array<UnaryRule>({
    {" relu relu6 elu selu celu leakyrelu prelu softplus hardtanh hardsigmoid hardswish threshold abs neg reciprocal "
     "clamp clampmin clampmax clip ceil floor round trunc ",
     work::kSimple, 2, 3},
    {" exp expm1 log log2 log10 log1p sqrt rsqrt erf sin cos tan asin acos atan sinh cosh sigmoid tanh silu ",
     work::kTranscendental, 2, 3},
    {" gelu fastgelu ", work::kGelu, 2, 3},
    {" softmax ", work::kSoftmax, 3, 5},
    {" logsoftmax ", work::kLogSoftmax, 3, 5},
    {" batchnorm nativebatchnorm cudnnbatchnorm miopenbatchnorm batchnormalization layernorm nativelayernorm "
     "layernormalization groupnorm nativegroupnorm instancenorm instancenormalization ",
     work::kNormalise, 4, 5},
});

// Operators whose cost is a multiple of the size of their broadcast output.
struct BroadcastRule {
  std::string_view names;
  std::int64_t flops;
  std::int64_t backward_flops;
  std::int64_t backward_tensors;
  bool gives_booleans = false;
};

constexpr auto kBroadcastRules = std::to_array<BroadcastRule>({
    {" add sub rsub radd iadd isub ", work::kSimple, 0, 2},
    {" mul div truediv rmul imul maximum minimum and or xor bitwiseand bitwiseor bitwisexor ", work::kSimple, 1, 3},
    {" eq ne lt le gt ge equal less greater lessorequal greaterorequal ", work::kSimple, 0, 0, true},
    {" pow ", work::kTranscendental, work::kTranscendental, 3},
    {" addcmul addcdiv ", 3, 3, 4},
});

template <class Rules>
const typename Rules::value_type* find_rule(const Rules& rules, const std::string& key) {
  const std::string word = " " + key + " ";
  const auto found =
      std::ranges::find_if(rules, [&](const auto& rule) { return rule.names.find(word) != std::string::npos; });
  return found == rules.end() ? nullptr : &*found;
}

CallWork broadcast_work(const BroadcastRule& rule, const Call& call, const std::vector<Dims>& inputs,
                        bool is_backward) {
  Dims reversed;
  std::int64_t read = 0;
  for (const Dims& dims : inputs) {
    reversed.resize(std::max(reversed.size(), dims.size()), 1);
    for (std::size_t i = 0; i < dims.size(); ++i) {
      if (reversed[i] == 1) reversed[i] = dims[dims.size() - 1 - i];
    }
    read = plus(read, element_count(dims));
  }
  const std::int64_t size = call.input_element_size(), elements = element_count(reversed);
  if (is_backward) return {times(rule.backward_flops, elements), times(rule.backward_tensors * size, elements)};
  const std::int64_t written = times(elements, rule.gives_booleans ? std::min<std::int64_t>(size, 1) : size);
  return {times(rule.flops, elements), plus(times(read, size), written)};
}

std::optional<CallWork> pooling_work(const std::string& key, const Call& call, const Dims& input) {
  const bool is_max = key.starts_with("maxpool");
  if ((!is_max && !key.starts_with("avgpool")) || key.size() < 9 || key[7] < '1' || key[7] > '3') return std::nullopt;
  const auto axes = static_cast<std::size_t>(key[7] - '0');
  const auto window = call.numbers(1, "kernel_size", "", axes);
  if (!window || input.size() < axes) return std::nullopt;
  const auto stride = call.numbers(2, "stride", *call.value(1, "kernel_size", ""), axes);
  const auto padding = call.numbers(3, "padding", "0", axes);
  const auto dilation = is_max ? call.numbers(4, "dilation", "1", axes) : Dims(axes, 1);
  const auto rounds_up = call.numbers(is_max ? 5 : 4, "ceil_mode", "0", 1);
  if (!stride || !padding || !dilation || !rounds_up) return std::nullopt;
  Dims output = input;
  for (std::size_t i = 0; i < axes; ++i) {
    std::int64_t& size = output[input.size() - axes + i];
    const std::int64_t step = (*stride)[i], padded = size + (*padding)[i];
    const std::int64_t room = padded + (*padding)[i] - (*dilation)[i] * ((*window)[i] - 1) - 1;
    if (step == 0 || room < 0) return std::nullopt;
    size = (room + (rounds_up->front() != 0 ? step - 1 : 0)) / step + 1;
    if ((size - 1) * step >= padded) --size;  // No window starts in the padding after the input.
  }
  return CallWork{work::pooling_flops(element_count(output), element_count(*window)),
                  times(call.input_element_size(), plus(element_count(input), element_count(output)))};
}

std::optional<CallWork> estimated_work(std::string_view name, const Call& call, bool is_backward) {
  const std::vector<Dims> inputs = call.tensor_inputs();
  if (inputs.empty()) return std::nullopt;
  std::string key = to_lower(replace_all(name, "_", ""));
  for (const std::string_view suffix : {"backwarddata", "backward", "grad"}) {
    if (!key.ends_with(suffix)) continue;
    key.resize(key.size() - suffix.size());
    is_backward = true;
  }
  if (const auto* rule = find_rule(kUnaryRules, key)) {
    const std::int64_t elements = element_count(inputs.front());
    const std::int64_t tensors = is_backward ? rule->backward_tensors : rule->forward_tensors;
    return CallWork{times(rule->flops, elements), times(tensors * call.input_element_size(), elements)};
  }
  if (const auto* rule = find_rule(kBroadcastRules, key)) return broadcast_work(*rule, call, inputs, is_backward);
  return is_backward ? std::nullopt : pooling_work(key, call, inputs.front());
}

}  // namespace

std::optional<OperatorCost> operator_cost(std::string_view name, const Signature& signature) {
  // `aten::add_` and Paddle's `relu trace_op` name the operators add and relu.
  if (name.starts_with("aten::")) name.remove_prefix(6);
  name = name.substr(0, name.find(' '));
  while (name.ends_with('_')) name.remove_suffix(1);
  // PyProf's backward calls are named in lower case; autograd's own, such as `AddBackward`, only wrap operators.
  const bool is_backward = name.ends_with("Backward");
  if (is_backward && name.front() >= 'A' && name.front() <= 'Z') return std::nullopt;
  if (is_backward) name.remove_suffix(8);

  const Call call(signature);
  if (const MatrixOperator* matrix = find_matrix_operator(name)) {
    const auto known = matrix->rule == nullptr ? std::nullopt : matrix->rule(call);
    OperatorCost cost = known.value_or(OperatorCost{.work = {.is_known = false, .is_matrix = true}});
    cost.family = matrix->family;
    cost.is_per_pass = is_backward;
    return cost;
  }
  const auto estimate = estimated_work(name, call, is_backward);
  return estimate ? std::optional(OperatorCost{.work = *estimate}) : std::nullopt;
}

}  // namespace tilecheck::profile
