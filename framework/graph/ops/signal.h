#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// What a DFT, or each frame of an STFT, does. The last dimension of a signal is its real part, or both its parts.
struct Transform {
  int axis = 1;
  std::int64_t length = 0;  // A signal is cut to this, or filled with zeros.
  bool inverse = false;
  bool one_sided = false;  // The spectrum, which is the input of an inverse, is only its first half.

  std::int64_t results() const { return one_sided && !inverse ? length / 2 + 1 : length; }
  std::int64_t parts() const { return one_sided && inverse ? 1 : 2; }
};

Transform dft_transform(const Node& dft);
Transform stft_transform(const Node& stft);
std::int64_t frame_step(const Node& stft);

}  // namespace tilecheck
