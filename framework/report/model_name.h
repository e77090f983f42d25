#pragma once

#include <string_view>

namespace tilecheck {

// Exporters give every graph the same name, which says nothing of the model. Its file's name then stands in.
constexpr bool names_no_model(std::string_view name) {
  return name.empty() || name == "main_graph" || name == "torch_jit" || name == "torch-jit-export" || name == "tf2onnx";
}

}  // namespace tilecheck
