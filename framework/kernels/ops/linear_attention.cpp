#include "graph/ops/linear_attention.h"

#include <cmath>

#include "kernels/kernel.h"

namespace tilecheck {
namespace {

// One head's state, of [key size, value size].
struct HeadState {
  float* cells;
  std::int64_t rows, columns;

  std::span<float> row(std::int64_t i) const { return {cells + i * columns, static_cast<std::size_t>(columns)}; }

  // Adds factor * key * state to `sums`.
  void read(const float* key, float factor, float* sums) const {
    for (std::int64_t i = 0; i < rows; ++i)
      for (std::int64_t j = 0; j < columns; ++j) sums[j] += factor * key[i] * row(i)[j];
  }

  void write(const float* key, float factor, const float* value) const {
    for (std::int64_t i = 0; i < rows; ++i)
      for (std::int64_t j = 0; j < columns; ++j) row(i)[j] += factor * key[i] * value[j];
  }

  // There is one logarithm for each row, or one for all.
  void decay(const float* logarithms, bool for_each_row) const {
    for (std::int64_t i = 0; i < rows; ++i) {
      const float factor = std::exp(logarithms[for_each_row ? i : 0]);
      for (float& cell : row(i)) cell *= factor;
    }
  }
};

void linear_attention(Call& call) {
  using enum LinearAttention::Input;
  const LinearAttention a = linear_attention_of(call.node);
  const auto floats = [&](std::size_t i) {
    return call.has(i) ? call.in(i).as(DataType::kFloat32).row_major() : Array{};
  };
  const Array queries = floats(kQuery), keys = floats(kKey), values = floats(kValue), decays = floats(kDecay),
              betas = floats(kBeta);
  const Array result = Array::filled(DataType::kFloat32, call.shape(), 0),
              states = Array::filled(DataType::kFloat32, a.state_shape(), 0);
  if (call.has(kPastState)) copy_elements(states, floats(kPastState));
  const float given_scale = call.node.real("scale", 0);
  const float scale = given_scale != 0 ? given_scale : 1 / std::sqrt(static_cast<float>(a.key_size));
  const std::int64_t group = a.query_heads / a.state_heads;

  for_each_index({a.batch, a.state_heads, a.steps}, [&](const Shape& place) {
    const std::int64_t head = place[1], token = place[0] * a.steps + place[2];
    const auto part_of = [&](const Array& array, std::int64_t index, std::int64_t heads) {
      return array.data<float>() + token * array.shape[2] + index * (array.shape[2] / heads);
    };
    const HeadState state{states.data<float>() + (place[0] * a.state_heads + head) * a.key_size * a.value_size,
                          a.key_size, a.value_size};
    const float *const key = part_of(keys, head, a.state_heads), *const value = part_of(values, head, a.state_heads);
    std::vector<float> update(value, value + a.value_size);
    if (a.decays) state.decay(part_of(decays, head, a.state_heads), decays.shape[2] > a.state_heads);
    if (a.corrects) state.read(key, -1, update.data());
    state.write(key, a.corrects ? *part_of(betas, head, a.state_heads) : 1, update.data());
    for (std::int64_t reader = head * group; reader < (head + 1) * group; ++reader)
      state.read(part_of(queries, reader, a.query_heads), scale, part_of(result, reader, a.query_heads));
  });
  call.outputs = {result, states};
}

const KernelFamily kLinearAttentionKernels({{"LinearAttention", linear_attention}});

}  // namespace
}  // namespace tilecheck
