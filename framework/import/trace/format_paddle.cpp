// The JSON traces of PaddlePaddle's profiler.
#include "import/trace/dialect.h"
#include "import/trace/tokens.h"

namespace tilecheck::trace {
namespace {

constexpr auto kPaddleCategories = std::to_array<Category>({
    {"profilestep", EventKind::kStep},
    {"dataloader", EventKind::kStage, Stage::kDataLoader},
    {"forward", EventKind::kStage, Stage::kForward},
    {"backward", EventKind::kStage, Stage::kBackward},
    {"optimization", EventKind::kStage, Stage::kOptimization},
    {"operator", EventKind::kOperator},
    {"operatorinner", EventKind::kOperatorPart},
    {"pythonop", EventKind::kPythonOp},
    {"pythonuserdefined", EventKind::kRange},
    {"communication", EventKind::kCommunication},
    {"cudaruntime", EventKind::kLaunch},
    {"kernel", EventKind::kKernel},
    {"memcpy", EventKind::kCopy},
    {"memset", EventKind::kFill},
});

Evidence paddle_evidence(const Draft& draft, const Literal& entries) {
  return entries.has("span_indx") || entries.has("ExtraInfo") || draft.paddle_origin ? Evidence::kOwnHeader
                                                                                     : Evidence::kNone;
}

void apply_paddle(Draft& draft, const Literal& entries) {
  apply_categories(draft, kPaddleCategories, EventKind::kHostOther);
  Recording& recording = draft.recording;
  if (!entries["span_indx"].text.empty()) recording.span = entries["span_indx"].text;
  recording.process_cpu_use = parse_finite(entries["ExtraInfo"]["Process Cpu Utilization"].text);
  recording.system_cpu_use = parse_finite(entries["ExtraInfo"]["System Cpu Utilization"].text);
}

const DialectRegistration kPaddle({.name = "paddle",
                                   .summary = "a trace of PaddlePaddle's profiler",
                                   .recognises = starts_like_paddle,
                                   .refines = "chrome"},
                                  {TraceFormat::kPaddle, paddle_evidence, apply_paddle});

}  // namespace
}  // namespace tilecheck::trace
