#include "profile/analysis/stages.h"

#include <numeric>

#include "report/timeline/event_times.h"

namespace tilecheck::profile {

StageTable stage_table(const Recording& recording) {
  constexpr auto kOther = static_cast<std::size_t>(Stage::kOther);
  StageTable table;
  for (const Step& step : recording.steps) table.steps.push_back({step.number, recording.events[step.event].duration});
  if (table.steps.empty()) table.steps.push_back({0, recorded_time(recording)});

  for (const StageSpan& span : recording.stages) {
    const Index row = step_row_of(recording, span.step);
    const auto stage = static_cast<std::size_t>(span.stage);
    if (row == kNoIndex || stage == kOther) continue;
    table.steps[row].host[stage] += span.end - span.start;
    table.host[stage].add(span.end - span.start);
  }
  std::vector<PerStage<Intervals>> kernels(table.steps.size());
  for (const Event& event : recording.events) {
    const Index row = step_row_of(recording, event.step);
    if (event.kind == EventKind::kKernel && row != kNoIndex)
      kernels[row][static_cast<std::size_t>(event.stage)].add(event);
  }

  for (std::size_t row = 0; row < table.steps.size(); ++row) {
    StepRow& step = table.steps[row];
    step.host[kOther] = std::max<Nanoseconds>(step.duration - std::reduce(step.host.begin(), step.host.end()), 0);
    table.host[kOther].add(step.host[kOther]);
    table.step_host.add(step.duration);
    for (std::size_t stage = 0; stage < kStageNames.size(); ++stage) {
      step.device[stage] = kernels[row][stage].union_length();
      if (kernels[row][stage].count() > 0) table.device[stage].add(step.device[stage]);
    }
    if (const Nanoseconds busy = std::reduce(step.device.begin(), step.device.end()); busy > 0)
      table.step_device.add(busy);
  }
  return table;
}

PerStage<Intervals> intervals_by_stage(const Recording& recording, EventKind kind) {
  PerStage<Intervals> intervals;
  for (const Event& event : recording.events) {
    if (event.kind == kind && step_row_of(recording, event.step) != kNoIndex) {
      intervals[static_cast<std::size_t>(event.stage)].add(event);
    }
  }
  return intervals;
}

}  // namespace tilecheck::profile
