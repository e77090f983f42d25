// The cost rules of convolutions, matrix products and attention. Each gives nothing if the arguments do not suffice.
#pragma once

#include "profile/work/operator_cost.h"

namespace tilecheck::profile {

using MatrixRule = std::optional<OperatorCost> (*)(const Call&);

struct MatrixOperator {
  std::string_view name;
  OperatorFamily family;
  MatrixRule rule;  // Null where no profiler records enough.
};

const MatrixOperator* find_matrix_operator(std::string_view name);

}  // namespace tilecheck::profile
