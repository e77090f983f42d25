#include "cli/prepare.h"
#include "core/files.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

class Compile : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.after(
        {{"MODEL", &model_, "An ONNX file, or whatever a driver takes", "", true},
         written({"--report", &report_, "Write the report: CBOR if the name ends in .cbor, else JSON", "FILE"}),
         written({"--serialized-graph", &graph_, "Write the ops, tensors and tiles in Cap'n Proto", "FILE"}),
         written({"--executable", &executable_, "Write an executable for `tilecheck run`", "FILE"}),
         written({"--ir", &ir_, "Write the ops as JSON, or as ONNX if the name ends in .onnx", "FILE"}),
         {"--ir-after", &ir_after_, "With --ir: the ops after this pass, not the final ones", "PASS"}});
  }

  Status run() override {
    const bool ir_as_onnx = file_extension(ir_) == ".onnx";
    if (!ir_after_.empty() && (ir_.empty() || ir_as_onnx))
      throw InputError({.what = "--ir-after needs --ir with a JSON file"});
    OpenOptions opening = options_with_advice(compile_);
    Options& options = opening.options;
    options.debug.retain_pass_ir = options.debug.retain_pass_ir || !ir_after_.empty();
    Session session = open_session(model_, opening);
    const auto overflow = prepare(session);
    if (!report_.empty()) session.report().save(report_);
    if (!graph_.empty()) write_file(graph_, session.serialized_graph());
    if (ir_as_onnx) session.optimised_model().save(ir_);
    if (!ir_.empty() && !ir_as_onnx) write_file(ir_, session.ir_json(ir_after_));
    if (!executable_.empty() && !overflow) session.save_executable(executable_);
    print(options.compile_engine ? session.summary()
                                 : "The graph is valid. compileEngine is off, so nothing was compiled.\n");
    if (!overflow) return Status::kPassed;
    print(str_cat("\n", overflow->what(), "\n"));
    return Status::kFailed;
  }

 private:
  std::string model_, report_, graph_, executable_, ir_, ir_after_;
  CompileFlags compile_;
};

const Registration kCompile({"compile", "Compile a model and print what it costs",
                             "tilecheck compile resnet50.onnx --dim batch=1 --precision fp16 --report resnet50.cbor",
                             make_command<Compile>});

}  // namespace
}  // namespace tilecheck::cli
