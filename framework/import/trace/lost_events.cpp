#include "import/trace/lost_events.h"

#include <algorithm>

#include "core/text.h"

namespace tilecheck::trace {
namespace {

constexpr Nanoseconds kMicrosecond = 1000;
constexpr Nanoseconds kHour = 3'600'000'000'000;

struct TimeSurvey {
  Nanoseconds first_after_zero = kLatestTime;
  bool has_fractions = false;  // Kernels are timed more finely than to the microsecond.
  std::int64_t timed_kernels = 0;
};

TimeSurvey survey_times(const Draft& draft) {
  TimeSurvey survey;
  for (const DraftEvent& slice : draft.events) {
    const Event& event = slice.event;
    if (event.start > 0) survey.first_after_zero = std::min(survey.first_after_zero, event.start);
    if (event.kind != EventKind::kKernel) continue;
    if (event.duration > 0) ++survey.timed_kernels;
    survey.has_fractions |= event.duration % kMicrosecond != 0;
  }
  return survey;
}

// In a file of whole microseconds, a short kernel honestly takes none.
bool is_impossibly_short(const Event& event, const TimeSurvey& survey) {
  if (event.kind != EventKind::kKernel || event.duration > 0) return false;
  const bool ran_on_a_gpu = event.detail != kNoIndex;
  return (survey.has_fractions && ran_on_a_gpu) || survey.timed_kernels == 0;
}

bool launches_one_kernel(std::string_view call) {
  return call.find("Launch") != std::string_view::npos && call.find("Kernel") != std::string_view::npos;
}

}  // namespace

void find_lost_times(Draft& draft) {
  const TimeSurvey survey = survey_times(draft);
  const bool has_later_events = survey.first_after_zero != kLatestTime;
  const bool clock_is_far_from_zero = has_later_events && survey.first_after_zero > kHour;
  for (DraftEvent& slice : draft.events) {
    Event& event = slice.event;
    const bool is_work = is_device_work(event.kind);
    const bool lost_start = event.start <= 0 && (clock_is_far_from_zero || (is_work && event.duration == 0));
    if (slice.is_dropped || (!lost_start && !is_impossibly_short(event, survey))) continue;
    // The device's copy of a range or a wait is in no total.
    if (!slice.has_lost_time && event.kind != EventKind::kDeviceOther)
      draft.notes.add(Flaw::kLostTime, quote(draft.recording.name_of(event)));
    if (!lost_start) continue;
    slice.is_dropped = !is_work;
    event.start = has_later_events ? survey.first_after_zero : 0;
    event.duration = 0;
  }
}

void find_lost_kernels(const Recording& recording, Notes& notes) {
  std::vector<bool> is_launch_name;
  for (const std::string& name : recording.strings) {
    // While a graph is captured, a launch runs nothing.
    if (name.ends_with("StreamBeginCapture") || name.ends_with("StreamBeginCapture_v2")) return;
    is_launch_name.push_back(launches_one_kernel(name));
  }
  const std::vector<Event>& events = recording.events;
  std::vector<bool> is_answered(events.size());
  bool has_kernels = false;
  Nanoseconds first_answered = kLatestTime, last_answered = -kLatestTime;
  for (const Event& event : recording.from_device_start()) {
    has_kernels |= event.kind == EventKind::kKernel;
    if (!is_device_work(event.kind) || event.parent == kNoIndex) continue;
    is_answered[event.parent] = true;
    first_answered = std::min(first_answered, events[event.parent].start);
    last_answered = std::max(last_answered, events[event.parent].start);
  }

  // A call to the runtime may hold one to the driver, and the kernel names either.
  const auto holds = [&](std::size_t outer, std::size_t inner) {
    return inner < events.size() && events[outer].kind == EventKind::kLaunch &&
           events[inner].kind == EventKind::kLaunch && events[outer].track == events[inner].track &&
           events[inner].start < events[outer].end() && events[inner].end() <= events[outer].end();
  };
  for (std::size_t i = 0; i < events.size(); ++i) {
    const Event& launch = events[i];
    if (launch.kind != EventKind::kLaunch || !is_launch_name[launch.name] || is_answered[i]) continue;
    if ((i > 0 && holds(i - 1, i)) || (holds(i, i + 1) && is_answered[i + 1])) continue;
    // At either end of a recording, a kernel may simply have run outside it.
    const bool is_inside = launch.start > first_answered && launch.start < last_answered;
    notes.add(is_inside || !has_kernels ? Flaw::kLostKernel : Flaw::kKernelOutside, quote(recording.name_of(launch)));
  }
}

}  // namespace tilecheck::trace
