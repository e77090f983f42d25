// Cases from and to ONNX files.
#pragma once

#include <tilecheck/model.h>

#include "faults/case.h"

namespace tilecheck::faults {

// Without its inputs. Its weights are read into memory.
Case read_case(const Model& model);

// Sizes that depend on data are negative.
using DeclaredTypes = std::map<std::string, TensorType>;
// An output that `outputs` lacks has no type, which only our own importer accepts.
Model write_case(const Case& source, const DeclaredTypes& outputs = {});

}  // namespace tilecheck::faults
