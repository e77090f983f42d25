// Checks that compiling a model did not change what it computes.
#pragma once

#include <tilecheck/device.h>

#pragma GCC visibility push(default)
namespace tilecheck {

/// An element agrees if it is within absolute + relative * size, where size is the larger of the expected element and
/// the root mean square of the expected tensor. NaN agrees only with NaN, and an output with no finite
/// element verifies nothing.
struct Tolerance {
  double relative = 1e-3;
  double absolute = 1e-5;
};

struct VerifyRequest {
  std::string against{};  ///< Another device. By default, the model without any pass.
  Tensors inputs{};       ///< Those left out are seeded random; indices are kept valid, and masks are 0 or 1.
  std::optional<Tolerance> tolerance{};  ///< By default wider where 16-bit floats take part.
  bool suggest = false;                  ///< If float16 fails, look for the few ops that must stay in float32.
  /// The original of a converted model, to compare with instead. The outputs decide, and a failure names the tensor
  /// at which the two part.
  std::optional<Model> reference{};
};

struct Divergence {
  std::string pass{};  ///< The first after which the tensor differs; empty if no pass of ours is at fault.
  std::string tensor{};
  std::string op{};       ///< That makes the tensor, if known.
  std::string detail{};   ///< The worst element.
  std::string module{};   ///< The op's, if known.
  bool only_nan = false;  ///< The tensor does not differ, but is empty or not finite, so nothing was verified.
  /// Random integer inputs that are to blame, in that the model passes when they are only 0 or 1.
  std::vector<std::string> random_integers{};
};

struct Verification {
  int tensors_compared = 0;
  std::optional<Divergence> divergence{};
  std::vector<std::string> warnings{};  ///< Of outputs that agree, but are empty or not finite.
  /// With VerifyRequest::suggest: a value for Options::fp16_skip_ops with which the model passes, and of which it needs
  /// every entry. Empty if it passes already, or if none helps.
  std::vector<std::string> keep_in_float32{};

  bool passed() const { return !divergence; }
  std::string message() const;
};

/// Intermediate tensors are watched in the interpreter, so the graph under test is the one that would ship.
Verification verify(const Model& model, const std::string& device, const Options& options = {},
                    const VerifyRequest& request = {});

}  // namespace tilecheck
#pragma GCC visibility pop
