// What our own importer can tell of a model that another device compiles.
#pragma once

#include <tilecheck/options.h>

#include "model/onnx_import.h"

namespace tilecheck {

// With the ops that we do not know left in. Nothing if we cannot read the model, which the device may yet compile.
std::optional<Imported> try_import(const Model& model, const Options& options);

// Throws CompileError if a dimension that is bound to 0 leaves every output empty.
void refuse_empty_binding(const Model& model, const Options& options);

}  // namespace tilecheck
