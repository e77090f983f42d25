#include "report/timeline/metrics.h"

#include <algorithm>

#include "core/format.h"
#include "core/text.h"
#include "report/quantile.h"
#include "report/timeline/intervals.h"
#include "report/timeline/kernel_names.h"
#include "report/timeline/sums.h"

namespace tilecheck {
namespace {

bool is_operator(EventKind kind) { return kind == EventKind::kOperator; }
bool is_range(EventKind kind) { return kind == EventKind::kRange || kind == EventKind::kStage; }
bool is_kernel(EventKind kind) { return kind == EventKind::kKernel; }
bool is_copy(EventKind kind) { return kind == EventKind::kCopy || kind == EventKind::kFill; }

using Presence = std::function<bool(const ReportData&)>;

Presence some_recording(const std::function<bool(const Recording&)>& test) {
  return [=](const ReportData& report) {
    return report.timeline && std::ranges::any_of(report.timeline->recordings, test);
  };
}

// Device events come last, so the search for them goes backwards.
Presence some_event(bool (*is_of_kind)(EventKind)) {
  return some_recording([=](const Recording& recording) {
    return std::any_of(recording.events.rbegin(), recording.events.rend(),
                       [=](const Event& e) { return is_of_kind(e.kind); });
  });
}

bool watches_a_device(const ReportData& report) {
  return some_recording([](const Recording& recording) { return is_cuda_profile(recording.format); })(report) ||
         some_event(is_device_work)(report);
}

// A TPU has no tensor cores, so a share of zero would mislead.
bool runs_gpu_kernels(const Recording& recording) {
  const auto kernel =
      std::ranges::find(recording.events.rbegin(), recording.events.rend(), EventKind::kKernel, &Event::kind);
  return kernel != recording.events.rend() && !recording.tracks[kernel->track].process.starts_with("TPU");
}

bool communicates(const Recording& recording) {
  const std::vector<bool> flags = communication_kernels(recording);
  return std::ranges::find(flags, true) != flags.end();
}

double one(const MetricRequest&, const Recording&, const Event&, const Event*) { return 1; }

double duration(const MetricRequest&, const Recording&, const Event& event, const Event* around) {
  return static_cast<double>(around == nullptr ? event.duration : std::min(event.end(), around->end()) - event.start);
}

template <auto kMember>
double matrix_work(const MetricRequest& request, const Recording& recording, const Event& event, const Event* around) {
  if (around != nullptr || event.work == kNoIndex || !recording.works[event.work].is_matrix) return 0;
  const CallWork& work = recording.works[event.work];
  if (!work.is_known || (work.flops > 0 && work.*kMember == 0)) {
    request.fail(
        str_cat("the total is incomplete: the trace does not say enough about ", quote(recording.name_of(event))),
        "record with shapes, or select the operators that have them");
  }
  return static_cast<double>(work.*kMember);
}

bool has_matrix_work(const Recording& recording) { return std::ranges::any_of(recording.works, &CallWork::is_matrix); }

// The time for which selected kernels ran, and how much of it other kernels ran too.
struct Busy {
  double time = 0;
  double overlapped = 0;
};

Busy busy_time(const MetricRequest& request, bool of_communication) {
  Busy busy;
  bool has_any = false;
  for (const Selection& selection : select(request, is_kernel)) {
    const Recording& recording = selection.recording();
    const std::vector<bool> is_collective = of_communication ? communication_kernels(recording) : std::vector<bool>{};
    Intervals chosen, computation;
    for (Index i = recording.device_start; i < recording.events.size(); ++i) {
      const Event& event = recording.events[i];
      if (!is_kernel(event.kind)) continue;
      if (of_communication && !is_collective[event.name]) {
        computation.add(event);
      } else if (selection.has(i)) {
        chosen.add(event);
      }
    }
    has_any |= chosen.count() > 0;
    busy.time += static_cast<double>(chosen.union_length()) / (1e9 * selection.divisor());
    if (of_communication)
      busy.overlapped += static_cast<double>(chosen.overlap_with(computation)) / (1e9 * selection.divisor());
  }
  if (!has_any) fail_nothing_selected(request, is_kernel);
  return busy;
}

void measure_overlap(const MetricRequest& request, Measurement& result) {
  const Busy busy = busy_time(request, true);
  if (busy.time == 0) request.fail("the communication kernels take no time, so there is no share of it");
  result.value = busy.overlapped / busy.time;
  result.context = str_cat("Other kernels ran during ", format_seconds(busy.overlapped), " of ",
                           format_seconds(busy.time), " of communication");
}

void measure_tensor_cores(const MetricRequest& request, Measurement& result) {
  const KernelNames names = KernelNames::current();
  std::map<TensorCoreUse, double> times;
  for (const Selection& selection : select(request, is_kernel)) {
    const Recording& recording = selection.recording();
    std::vector<Nanoseconds> by_name(recording.strings.size());
    for (Index i = recording.device_start; i < recording.events.size(); ++i) {
      if (is_kernel(recording.events[i].kind) && selection.has(i))
        by_name[recording.events[i].name] += recording.events[i].duration;
    }
    for (Index name = 0; name < by_name.size(); ++name) {
      if (by_name[name] > 0)
        times[names.tensor_core_use(recording.strings[name])] += static_cast<double>(by_name[name]);
    }
  }
  if (times.empty()) fail_nothing_selected(request, is_kernel);
  const double known = times[TensorCoreUse::kYes] + times[TensorCoreUse::kNo];
  if (known == 0)
    request.fail("the names of these kernels do not say whether they use tensor cores",
                 "list them in a file that TILECHECK_KERNEL_NAMES names");
  result.value = times[TensorCoreUse::kYes] / known;
  if (const double unknown = times[TensorCoreUse::kUnknown]; unknown > 0) {
    result.place = str_cat("of the ", format_percent(known / (known + unknown)), " of kernel time that is known");
    result.context = str_cat("This leaves out ", format_seconds(unknown / 1e9), " of kernels whose names do not say, ",
                             format_percent(unknown / (known + unknown)), " of the time");
  }
}

void count_steps(const MetricRequest& request, Measurement& result) {
  for (const Selection& selection : select(request)) {
    result.value = std::max(result.value, static_cast<double>(selection.steps().size()));
  }
}

void measure_recorded_peak(const MetricRequest& request, Measurement& result) {
  bool has_any = false;
  for (const Selection& selection : select(request)) {
    const Recording& recording = selection.recording();
    for (const MemoryEvent& event : recording.memory) {
      const auto names_it = [&](const std::string& glob) {
        return glob_matches(glob, recording.strings[event.device]);
      };
      if (!selection.covers(event.owner) || !request.query.admits("device", names_it)) continue;
      const auto bytes = static_cast<double>(selection.is_everything() ? event.peak_allocated : event.allocated);
      if (std::exchange(has_any, true) && bytes <= result.value) continue;
      result.value = std::max(bytes, 0.0);
      result.place = "on " + recording.strings[event.device];
      result.context =
          str_cat("The peak is ", format_seconds(static_cast<double>(event.time) / 1e9), " into ", recording.worker);
      if (event.owner != kNoIndex) result.context += ", in " + recording.name_of(recording.events[event.owner]);
    }
  }
  if (!has_any)
    request.fail("no memory event passes these filters", "`tilecheck serve FILE` shows what the trace holds");
}

void count_losses(const MetricRequest& request, Measurement& result) {
  const bool is_of_one_rank = request.query.filter("rank").has_value();
  for (const Selection& selection : select(request)) {
    // So that the filter is seen to have matched.
    if (is_of_one_rank) result.parts.push_back({.name = selection.recording().worker});
    for (const ImportNote& note : selection.recording().notes) {
      if (!note.is_loss || (is_of_one_rank && note.id == kLostRankNote)) continue;
      result.value += static_cast<double>(note.count);
      result.parts.push_back({.name = note.text, .value = static_cast<double>(note.count), .note = note.first_place});
    }
  }
}

MetricSource step_time(const char* name, double fraction) {
  const auto measure = [=](const MetricRequest& request, Measurement& result) {
    for (const Selection& selection : select(request)) {
      for (const Index step : selection.steps()) {
        result.samples.push_back(static_cast<double>(selection.recording().events[step].duration) / 1e9);
      }
    }
    if (result.samples.empty()) request.fail("this rank marks no steps");
    result.value = quantile(result.samples, fraction);
    if (request.detail == Detail::kValue || fraction != 0.5 || !some_event(is_operator)(request.report)) return;
    Query per_step = {"operators.time", request.query.filters};
    if (!per_step.filter("per")) per_step.filters.push_back({"per", "step"});
    const MetricRequest of_operators = {request.report, per_step, request.detail};
    Measurement operators = {.metric = {.unit = Unit::kCount}};  // As a count, it may be empty.
    measure_sum(of_operators, {is_operator, duration, true}, operators);
    const double scale = 1e9 * static_cast<double>(select(of_operators).size());
    for (Contribution& part : operators.parts) part.value /= scale;
    result.parts = std::move(operators.parts);
    result.context = "On the host, the mean step spends most in";
  };
  return {{.name = name, .unit = Unit::kSeconds, .exact = false},
          {"rank", "step", "per"},
          some_recording([](const Recording& recording) { return !recording.steps.empty(); }),
          measure};
}

}  // namespace

void add_timeline_metrics(MetricSources& sources) {
  const std::vector<std::string> filters = {"name", "op", "range", "stage", "step", "rank", "per"};
  const Presence always = [](const ReportData& report) { return report.timeline != nullptr; };
  const auto add = [&](const char* name, Unit unit, const char* description, const Presence& present,
                       const std::function<void(const MetricRequest&, Measurement&)>& measure) {
    const bool is_share = unit == Unit::kFraction;
    sources.push_back({{.name = name,
                        .unit = unit,
                        .better = is_share ? Better::kHigher : Better::kLower,
                        .exact = !is_share && unit != Unit::kSeconds,
                        .description = description},
                       filters,
                       present,
                       measure});
  };
  const auto sum = [](EventSum what) {
    return [=](const MetricRequest& request, Measurement& result) { measure_sum(request, what, result); };
  };
  using enum Unit;
  add("operators.count", kCount, "operators that ran", always, sum({is_operator, one}));
  add("operators.time", kSeconds, "host time in operators, nested calls counted once", some_event(is_operator),
      sum({is_operator, duration, true}));
  add("operators.flops", kFlops, "FLOPs of a trace's convolutions and matrix products", some_recording(has_matrix_work),
      sum({is_operator, matrix_work<&CallWork::flops>}));
  add("operators.bytes", kBytes, "bytes of those operators' tensors", some_recording(has_matrix_work),
      sum({is_operator, matrix_work<&CallWork::bytes>}));
  add("ranges.time", kSeconds, "host time in annotated ranges, nested ones counted once", some_event(is_range),
      sum({is_range, duration, true}));
  add("kernels.count", kCount, "kernels that ran on a device", always, sum({is_kernel, one}));
  add("kernels.time", kSeconds, "the sum of their durations", some_event(is_kernel), sum({is_kernel, duration}));
  add("kernels.busy", kSeconds, "how long any kernel was running", some_event(is_kernel),
      [](const MetricRequest& request, Measurement& result) { result.value = busy_time(request, false).time; });
  add("kernels.tensor_cores", kFraction, "the share of kernel time on tensor cores", some_recording(runs_gpu_kernels),
      measure_tensor_cores);
  add("copies.count", kCount, "copies and fills on a device", watches_a_device, sum({is_copy, one}));
  add("copies.time", kSeconds, "the sum of their durations", some_event(is_copy), sum({is_copy, duration}));
  add("communication.time", kSeconds, "how long any communication kernel was running", some_recording(communicates),
      [](const MetricRequest& request, Measurement& result) { result.value = busy_time(request, true).time; });
  add("communication.overlap", kFraction, "the share of that time in which other kernels ran too",
      some_recording(communicates), measure_overlap);

  sources.push_back({{.name = "steps.count", .better = Better::kNeither, .description = "steps that a trace marks"},
                     {"rank", "step"},
                     always,
                     count_steps});
  sources.push_back({{.name = "trace.skipped", .description = "events and parts of a trace that could not be read"},
                     {"rank"},
                     always,
                     count_losses});
  sources.push_back({{.name = "memory.peak", .unit = kBytes, .exact = false},
                     {"device", "op", "range", "stage", "step", "rank"},
                     some_recording([](const Recording& recording) { return !recording.memory.empty(); }),
                     measure_recorded_peak});
  sources.push_back(step_time("time.total", 0.5));
  sources.push_back(step_time("time.p90", 0.9));
  sources.push_back(step_time("time.p99", 0.99));
}

std::vector<Query> per_step_queries(const ReportData& report) {
  std::vector<Query> queries;
  if (!some_recording([](const Recording& recording) { return !recording.steps.empty(); })(report)) return queries;
  for (const char* name :
       {"operators.count", "operators.time", "kernels.count", "kernels.time", "communication.time"}) {
    queries.push_back({name, {{"per", "step"}}});
  }
  return queries;
}

}  // namespace tilecheck
