#include "kernels/kernel.h"

#include "core/text.h"

namespace tilecheck {
namespace {

std::map<std::string, Kernel, std::less<>>& registry() {
  static std::map<std::string, Kernel, std::less<>> kernels;
  return kernels;
}

}  // namespace

const Array& Call::in(std::size_t i) {
  if (inputs_[i].defined()) return inputs_[i];
  memory_.constants.resize(inputs_.size());
  if (!memory_.constants[i].defined()) memory_.constants[i] = in_once(i);
  return memory_.constants[i];
}

Array Call::in_once(std::size_t i) {
  return inputs_[i].defined() ? inputs_[i] : Array::from(node.inputs[i]->constant->get());
}

double Call::scalar(std::size_t i) {
  double value = 0;
  convert_elements(in(i).dtype, in(i).start, DataType::kFloat64, &value, 1);
  return value;
}

void Call::release(std::size_t i) const {
  if (is_constant(i)) node.inputs[i]->constant->release_pages();
}

std::int64_t Call::checked_index(std::int64_t index, std::int64_t size) const {
  if (index < -size || index >= size)
    node.fail(str_cat("index ", index, " is out of range for a dimension of size ", size),
              "check the values of the model's inputs");
  return index < 0 ? index + size : index;
}

Array Call::result_like_inputs(DataType dtype) {
  const Array* model = nullptr;
  for (const Array& input : inputs_) {
    if (!input.defined() || input.shape != shape()) continue;
    if (node.in_place >= 0 && input.owner.use_count() == 1 && input.dtype == native_type(dtype) &&
        input.is_packed(input.order()))
      return input;
    if (model == nullptr) model = &input;
  }
  return model != nullptr ? Array::allocate(dtype, shape(), model->order()) : Array::allocate(dtype, shape());
}

Kernel giving(std::function<Array(Call&)> compute) {
  return [compute = std::move(compute)](Call& call) { call.outputs.push_back(compute(call)); };
}

KernelFamily::KernelFamily(std::vector<std::pair<std::string, Kernel>> kernels) {
  for (auto& entry : kernels) registry().insert(std::move(entry));
}

const Kernel* find_kernel(std::string_view type) {
  const auto found = registry().find(type);
  return found == registry().end() ? nullptr : &found->second;
}

}  // namespace tilecheck
