#include <tilecheck/verify.h>

#include "cli/compile_flags.h"
#include "cli/input_flags.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

class Verify : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.after(
        inputs_.after({{"MODEL", &model_, "An ONNX file", "", true},
                       {"--against", &against_, "Compare with this device, not with the model before passes", "DEVICE"},
                       {"--reference", &reference_, "Or with this model, from which it was converted", "MODEL"},
                       {"--rtol", &relative_, "Relative tolerance: 0.001, or 0.05 with 16-bit floats", "X"},
                       {"--atol", &absolute_, "Absolute tolerance: 0.00001, or 0.001 with 16-bit floats", "X"},
                       {"--suggest", &suggest_, "With --precision fp16: find the few ops that must stay in float32"},
                       {"--threads", &compile_.threads, "Host threads to compute with", "N"}}));
  }

  Status run() override {
    Options options = compile_.to_options();
    VerifyRequest request{
        .against = against_, .inputs = read_inputs(inputs_.to_files(), model_, options), .suggest = suggest_};
    if (!reference_.empty()) request.reference = Model::load(reference_);
    if (relative_ || absolute_)
      request.tolerance = {relative_.value_or(Tolerance{}.relative), absolute_.value_or(Tolerance{}.absolute)};
    if (request.inputs.empty()) note("Using seeded random inputs.");
    const Verification result = verify(Model::load(model_), compile_.device_name(), options, request);
    for (const std::string& warning : result.warnings) note("warning: " + warning);
    const std::string other = against_ + reference_;
    print(str_cat(compile_.device_name(), " against ", other.empty() ? "the model before passes" : other, ": ",
                  result.message(), "\n"));
    return result.passed() ? Status::kPassed : Status::kFailed;
  }

 private:
  std::string model_, against_, reference_;
  std::optional<double> relative_, absolute_;
  bool suggest_ = false;
  InputFlags inputs_;
  CompileFlags compile_;
};

const Registration kVerify(
    {"verify", "Name the first pass and tensor that change a model's results",
     "tilecheck verify resnet18.onnx --precision fp16\ntilecheck verify resnet18.onnx --against onnxruntime",
     make_command<Verify>});

}  // namespace
}  // namespace tilecheck::cli
