#include "import/compile.h"
#include "model/onnx_import.h"

namespace tilecheck {
namespace {

// Other protocol buffers start with a number too, but theirs is seldom one of ONNX's IR versions.
bool starts_with_ir_version(const FileStart& file) {
  constexpr char kOldestIrVersion = 3, kFarFutureIrVersion = 32;
  return looks_like_onnx(file.bytes) && file.bytes.size() > 1 && file.bytes[1] >= kOldestIrVersion &&
         file.bytes[1] <= kFarFutureIrVersion;
}

Report compile_onnx(const SourceFiles& files, const OpenOptions& options) {
  return compile_to_report(model_session, files.paths.front(), options);
}

const ImporterRegistration kOnnx({.name = "onnx",
                                  .summary = "an ONNX model",
                                  .recognises = starts_with_ir_version,
                                  .extensions = {".onnx"},
                                  .read = compile_onnx,
                                  .open_session = model_session});

}  // namespace
}  // namespace tilecheck
