// FLOPs and bytes of an operator call from its recorded shapes, by the formulas that graph ops use.
#pragma once

#include <optional>
#include <string_view>

#include "profile/work/call.h"

namespace tilecheck::profile {

enum class OperatorFamily : std::uint8_t { kConvolution, kProduct, kOtherMatrix, kElementwise };

struct OperatorCost {
  CallWork work;
  OperatorFamily family = OperatorFamily::kElementwise;
  CallWork bias;           // Of a kernel that adds a bias or sums its gradient. It is no part of `work`.
  std::string parameters;  // As PyProf names them: `N=32,C=3,H=224,...` or `M=10,N=4,K=128`.
  std::int64_t groups = 1;
  // PyProf records only the forward call. Each backward pass that its kernels show costs `work` again.
  bool is_per_pass = false;
};

// Nothing for an operator that has no rule, or an elementwise one without shapes. A matrix operator whose arguments
// do not suffice has work that is not known.
std::optional<OperatorCost> operator_cost(std::string_view name, const Signature& signature);

}  // namespace tilecheck::profile
