#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// What Resize or Upsample does to one dimension.
struct ResizedDim {
  std::int64_t input = 0, output = 0;
  double scale = 1;
  double roi_begin = 0, roi_end = 1;
};

struct Resizing {
  std::vector<ResizedDim> dims;
  std::string mode;         // nearest, linear or cubic.
  std::string coordinates;  // ONNX's coordinate_transformation_mode.
  std::string rounding;     // ONNX's nearest_mode, or "legacy" before opset 11.
};

Resizing resizing_of(const Node& node);

}  // namespace tilecheck
