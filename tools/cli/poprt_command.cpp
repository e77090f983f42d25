#include <tilecheck/views.h>

#include "cli/overwrite.h"
#include "cli/poprt_flags.h"
#include "cli/prepare.h"
#include "core/files.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

constexpr const char* kExample =
    "tilecheck poprt --input_model resnet18.onnx --precision fp16 --export_popef --output_dir out";

class Poprt : public Command {
 public:
  std::vector<Flag> flags() override { return {}; }
  std::vector<std::string>* raw_arguments() override { return &arguments_; }

  Status run() override {
    const PoprtJob job = parse_poprt_flags(arguments_);
    if (job.help || job.list_passes) {
      print(job.help ? str_cat(poprt_help(), "\nExample:\n  ", kExample, "\n") : passes_table(job.options));
      return Status::kPassed;
    }
    if (job.input_model.empty())
      throw InputError({.what = "--input_model is required", .fix = "see `tilecheck poprt --help`"});
    refuse_overwrite(job.ir_path, job.input_model);
    Session session(Model::load(job.input_model), "ipu-model", job.options);
    const auto overflow = prepare(session);
    const auto place = [&](const std::string& name) {
      const std::string path = name.starts_with('/') ? name : job.output_dir + "/" + name;
      refuse_overwrite(path, job.input_model);
      note("Writing " + path);
      return path;
    };
    session.optimised_model().save(
        place(job.output_model.empty() ? file_name(job.input_model) + ".optimized.onnx" : job.output_model));
    if (!job.ir_path.empty()) write_file(job.ir_path, session.ir_json());
    if (job.export_popef && !overflow) session.save_executable(place("executable.popef"));
    if (job.run && !overflow) session.run(random_inputs(session), "random inputs");
    print(session.summary() + (overflow ? str_cat("\n", overflow->what(), "\n") : ""));
    return overflow ? Status::kFailed : Status::kPassed;
  }

 private:
  std::vector<std::string> arguments_;
};

const Registration kPoprt({"poprt", "Convert and compile a model, with PopRT's flags", kExample, make_command<Poprt>});

}  // namespace
}  // namespace tilecheck::cli
