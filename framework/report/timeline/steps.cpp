#include "report/timeline/steps.h"

#include <algorithm>
#include <charconv>

namespace tilecheck {
namespace {

// `ProfilerStep#7` is step 7. Steps without a number count from 0.
std::int64_t step_number(std::string_view name, std::size_t position) {
  auto number = static_cast<std::int64_t>(position);
  if (const auto mark = name.rfind('#'); mark != std::string_view::npos) {
    const std::string_view digits = name.substr(mark + 1);
    std::from_chars(digits.begin(), digits.end(), number);
  }
  return number;
}

void find_steps(Recording& recording) {
  recording.steps.clear();
  for (Index i = 0; i < recording.events.size(); ++i) {
    if (recording.events[i].kind == EventKind::kStep) recording.steps.push_back({.event = i});
  }
  std::ranges::stable_sort(recording.steps, {}, [&](const Step& step) { return recording.events[step.event].start; });
  for (Index i = 0; i < recording.steps.size(); ++i) {
    Event& event = recording.events[recording.steps[i].event];
    recording.steps[i].number = step_number(recording.name_of(event), i);
    event.step = i;
  }
}

Index step_around(const Recording& recording, const Event& event) {
  const auto after = std::ranges::upper_bound(recording.steps, event.start, {},
                                              [&](const Step& step) { return recording.events[step.event].start; });
  if (after == recording.steps.begin()) return kNoIndex;
  const Event& step = recording.events[std::prev(after)->event];
  const bool inside = recording.format == TraceFormat::kPaddle ? event.end() <= step.end() : event.start < step.end();
  return inside ? step.step : kNoIndex;
}

void assign_steps(Recording& recording) {
  for (Event& event : recording.events) {
    if (event.kind == EventKind::kStep) continue;
    event.step = event.parent == kNoIndex ? kNoIndex : recording.events[event.parent].step;
    const bool was_launched = is_on_device(event.kind) && event.parent != kNoIndex;
    if (event.step == kNoIndex && !was_launched) event.step = step_around(recording, event);
  }
}

// The stage that a name announces. kForward is what is left when nothing does.
Stage stage_named(std::string_view name) {
  if (name.starts_with("enumerate(DataLoader)") || name.starts_with("enumerate(DataPipe)")) {
    return Stage::kDataLoader;
  }
  if (name.starts_with("Optimizer.")) return Stage::kOptimization;
  if (name.starts_with("autograd::engine::evaluate_function") || name == "torch::autograd::AccumulateGrad") {
    return Stage::kBackward;
  }
  // Older files have only the function's own name, such as `AddmmBackward` or `AddBackward0`.
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return stem.ends_with("Backward") ? Stage::kBackward : Stage::kForward;
}

std::vector<StageSpan> infer_stages(const Recording& recording) {
  std::vector<Stage> by_name(recording.strings.size());
  std::ranges::transform(recording.strings, by_name.begin(), stage_named);

  std::vector<StageSpan> marks;
  std::vector<bool> is_under_mark(recording.events.size());
  for (Index i = 0; i < recording.events.size(); ++i) {
    const Event& event = recording.events[i];
    is_under_mark[i] = event.parent != kNoIndex && is_under_mark[event.parent];
    if (is_under_mark[i]) continue;
    const Stage stage = by_name[event.name];
    if (event.kind == EventKind::kOperator || (event.kind == EventKind::kRange && stage != Stage::kForward)) {
      // Files from 2021 record the user's ranges as operators, and one may hold a whole step.
      if (stage == Stage::kForward && recording.format == TraceFormat::kKineto &&
          recording.name_of(event).find("::") == std::string::npos) {
        continue;
      }
      marks.push_back({stage, event.step, event.start, event.end()});
      is_under_mark[i] = true;
    }
  }
  std::ranges::stable_sort(marks, {}, &StageSpan::start);

  std::vector<StageSpan> spans;
  for (const StageSpan& mark : marks) {
    if (!spans.empty() && spans.back().stage == mark.stage && spans.back().step == mark.step) {
      spans.back().end = std::max(spans.back().end, mark.end);
    } else if (spans.empty() || mark.start >= spans.back().end) {
      spans.push_back(mark);
    }
  }
  return spans;
}

std::vector<StageSpan> marked_stages(const Recording& recording) {
  std::vector<StageSpan> spans;
  for (const Event& event : recording.events) {
    if (event.kind == EventKind::kStage && event.parent != kNoIndex &&
        recording.events[event.parent].kind == EventKind::kStep) {
      spans.push_back({event.stage, event.step, event.start, event.end()});
    }
  }
  std::ranges::stable_sort(spans, {}, &StageSpan::start);
  return spans;
}

Stage stage_around(const Recording& recording, const Event& event) {
  const auto after = std::ranges::upper_bound(recording.stages, event.start, {}, &StageSpan::start);
  if (after == recording.stages.begin()) return Stage::kOther;
  const StageSpan& span = *std::prev(after);
  return event.end() <= span.end ? span.stage : Stage::kOther;
}

void assign_stages(Recording& recording, bool are_marked) {
  for (Event& event : recording.events) {
    const Event* parent = event.parent == kNoIndex ? nullptr : &recording.events[event.parent];
    if (event.kind == EventKind::kStep) {
      event.stage = Stage::kOther;
    } else if (parent == nullptr) {
      if (event.kind != EventKind::kStage) event.stage = stage_around(recording, event);
    } else if (event.kind != EventKind::kStage || parent->kind != EventKind::kStep) {
      const bool inherits = are_marked || parent->stage != Stage::kOther || is_on_device(event.kind);
      event.stage = inherits ? parent->stage : stage_around(recording, event);
    }
  }
}

}  // namespace

void find_device_start(Recording& recording) {
  const auto first = std::ranges::find_if(recording.events, is_on_device, &Event::kind);
  recording.device_start = static_cast<Index>(first - recording.events.begin());
}

void index_steps(Recording& recording) {
  find_device_start(recording);
  find_steps(recording);
  assign_steps(recording);
  recording.stages = marked_stages(recording);
  const bool are_marked = !recording.stages.empty() || recording.format == TraceFormat::kPaddle;
  if (!are_marked && recording.format != TraceFormat::kChrome) {
    recording.stages = infer_stages(recording);
  }
  assign_stages(recording, are_marked);
}

}  // namespace tilecheck
