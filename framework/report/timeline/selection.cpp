#include "report/timeline/selection.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"
#include "report/timeline/kernel_names.h"
#include "report/timeline/rank_count.h"

namespace tilecheck {
namespace {

// A name also matches itself, whatever it holds, and a kernel matches by its short name too.
std::vector<bool> matching_strings(const Recording& recording, const std::string& glob) {
  std::vector<bool> matches;
  for (const std::string& text : recording.strings) {
    matches.push_back(text == glob || glob_matches(glob, text) || glob_matches(glob, short_kernel_name(text)));
  }
  return matches;
}

// `5` or `3..7`.
std::pair<std::int64_t, std::int64_t> parse_steps(const MetricRequest& request, std::string_view text) {
  const auto dots = text.find("..");
  const auto first = parse_integer(text.substr(0, dots));
  const auto last = dots == std::string_view::npos ? first : parse_integer(text.substr(dots + 2));
  if (!first || !last)
    request.fail(quote(text) + " names no steps", "write a number such as 5, or a range such as 3..7");
  return {*first, *last};
}

Stage parse_stage(const MetricRequest& request, const std::string& text) {
  for (std::size_t i = 0; i < kStageNames.size(); ++i) {
    if (equals_ignoring_case(text, kStageNames[i])) return static_cast<Stage>(i);
  }
  request.fail("there is no stage " + quote(text), "use one of " + to_lower(join(kStageNames, ", ")));
}

[[noreturn]] void fail_for_steps(const MetricRequest& request, const Recording& recording, bool is_one_of_several) {
  const std::string who = is_one_of_several ? rank_identity(recording) : "the trace";
  if (recording.steps.empty()) request.fail(who + " marks no steps", "call the profiler's step() while recording");
  request.fail("there is no step " + quote(request.query.filter("step").value_or("")),
               str_cat(who, " has steps ", recording.steps.front().number, " to ", recording.steps.back().number));
}

// Such a filter would match nothing, whatever had run.
void require_answerable(const MetricRequest& request, const Recording& recording, bool (*is_of_kind)(EventKind)) {
  const Query& query = request.query;
  const auto has = [&](auto test) { return std::ranges::any_of(recording.events, test); };
  if (query.mentions("stage") && recording.stages.empty())
    request.fail("the trace shows no stages", "drop the filter, or use range=NAME");
  if (query.mentions("op") && !has([](const Event& event) { return event.kind == EventKind::kOperator; }))
    request.fail("the trace records no operators", "record the host's activity too");
  const auto is_counted = [&](const Event& event) { return is_of_kind(event.kind); };
  const auto is_linked = [&](const Event& event) { return is_counted(event) && event.parent != kNoIndex; };
  const bool is_of_device = is_of_kind(EventKind::kKernel) || is_of_kind(EventKind::kCopy);
  if (is_of_device && (query.mentions("op") || query.mentions("range")) && has(is_counted) && !has(is_linked))
    request.fail("the trace does not say what launched its device work",
                 "record the host's activity too, or use name=");
}

void require_recorded(const MetricRequest& request, const std::vector<Selection>& selections,
                      bool (*is_of_kind)(EventKind)) {
  const bool is_of_device = is_of_kind(EventKind::kKernel) || is_of_kind(EventKind::kCopy);
  const auto is_recorded = [&](const Event& event) {
    return is_of_device ? is_device_work(event.kind) : is_of_kind(event.kind);
  };
  for (const Selection& selection : selections) {
    const std::vector<Event>& events = selection.recording().events;  // Those of devices come last.
    if (is_of_device ? std::any_of(events.rbegin(), events.rend(), is_recorded)
                     : std::ranges::any_of(events, is_recorded))
      return;
  }
  request.fail(is_of_device ? "the trace records no work on a device" : "the trace records nothing of this kind",
               "record that activity too");
}

bool can_be_place(const Event& event, bool operators_only) {
  return operators_only ? event.kind == EventKind::kOperator : event.kind < EventKind::kLaunch;
}

// Whether an event is one that an `op` or `range` filter names.
auto place_test(const Recording& recording, const Filter& filter) {
  return
      [operators_only = filter.key == "op", matches = matching_strings(recording, filter.value)](const Event& event) {
        return can_be_place(event, operators_only) &&
               (matches[event.name] || (event.label != kNoIndex && matches[event.label]));
      };
}

}  // namespace

bool has_place(const Timeline& timeline, const Filter& filter) {
  return std::ranges::any_of(timeline.recordings, [&](const Recording& recording) {
    return std::ranges::any_of(recording.events, place_test(recording, filter));
  });
}

std::vector<std::string> place_names(const Timeline& timeline, const Filter& filter) {
  const bool operators_only = filter.key == "op";
  std::set<std::string_view> names;
  for (const Recording& recording : timeline.recordings)
    for (const Event& event : recording.events)
      if (can_be_place(event, operators_only)) names.insert(recording.name_of(event));
  return {names.begin(), names.end()};
}

template <class Test>
void Selection::keep(Test test) {
  passes_.resize(recording_->events.size(), true);
  for (Index i = 0; i < passes_.size(); ++i) {
    if (!test(i)) passes_[i] = false;
  }
}

Selection::Selection(const MetricRequest& request, const Recording& recording) : recording_(&recording) {
  for (const Filter& filter : request.query.filters) {
    if (filter.key == "name") keep_names(filter);
    if (filter.key == "op" || filter.key == "range") keep_beneath(filter);
    if (filter.key != "stage") continue;
    const Stage stage = parse_stage(request, filter.value);
    keep([&](Index i) { return (recording.events[i].stage == stage) != filter.is_negated; });
  }
  choose_steps(request);
}

void Selection::keep_names(const Filter& filter) {
  const std::vector<bool> matches = matching_strings(*recording_, filter.value);
  names_.resize(matches.size(), true);
  for (std::size_t i = 0; i < matches.size(); ++i)
    if (matches[i] == filter.is_negated) names_[i] = false;
}

void Selection::choose_steps(const MetricRequest& request) {
  const auto per = request.query.filter("per");
  if (per && *per != "step") request.fail("a figure cannot be taken per " + quote(*per), "write per=step");
  is_per_step_ = per.has_value();
  std::vector<bool> is_chosen;
  for (const Step& step : recording_->steps) {
    is_chosen.push_back(request.query.admits("step", [&](const std::string& text) {
      const auto [first, last] = parse_steps(request, text);
      return step.number >= first && step.number <= last;
    }));
    if (is_chosen.back()) steps_.push_back(step.event);
  }
  if (per || request.query.mentions("step")) chosen_steps_ = std::move(is_chosen);
}

// Autograd runs on threads of its own, so a range also takes in what other threads of its process begin meanwhile.
void Selection::keep_beneath(const Filter& filter) {
  const bool operators_only = filter.key == "op";
  const std::vector<Event>& events = recording_->events;
  const auto is_match = place_test(*recording_, filter);
  const auto process_of = [&](const Event& event) {
    return is_cuda_profile(recording_->format) ? std::string_view(recording_->tracks[event.track].pid) : "";
  };
  using Ranges = std::vector<std::pair<Nanoseconds, Nanoseconds>>;  // Each start, with the latest end so far.
  std::map<std::string_view, Ranges> by_process;
  for (const Event& event : events) {
    if (!operators_only && is_match(event)) by_process[process_of(event)].emplace_back(event.start, event.end());
  }
  for (auto& [process, ranges] : by_process) {
    std::ranges::sort(ranges);
    for (std::size_t i = 1; i < ranges.size(); ++i) ranges[i].second = std::max(ranges[i].second, ranges[i - 1].second);
  }
  const auto is_meanwhile = [&](const Event& event) {
    if (by_process.empty() || recording_->format == TraceFormat::kChrome || is_on_device(event.kind)) return false;
    const Ranges& ranges = by_process[process_of(event)];
    const auto after = std::ranges::upper_bound(ranges, std::pair(event.start, kLatestTime));
    return after != ranges.begin() && event.end() <= std::prev(after)->second;
  };
  std::vector<bool> is_beneath(events.size());
  keep([&](Index i) {
    const Event& event = events[i];
    is_beneath[i] = is_match(event) || (event.parent != kNoIndex && is_beneath[event.parent]) || is_meanwhile(event);
    return is_beneath[i] != filter.is_negated;
  });
}

std::vector<Selection> select(const MetricRequest& request) {
  const auto rank = request.query.filter("rank");
  const bool needs_steps = request.query.mentions("step") || request.query.filter("per");
  const std::vector<Recording>& recordings = request.report.timeline->recordings;
  std::vector<Selection> selections;
  std::vector<std::string> ranks;
  std::vector<const Recording*> stepless;
  std::set<std::string> with_steps;
  for (const Recording& recording : recordings) {
    // Without a recorded rank, workers count from 0 in the order of their files.
    ranks.push_back(std::to_string(recording.rank.value_or(std::ssize(ranks))));
    const auto names_it = [&](const std::string& name) { return name == ranks.back() || name == recording.worker; };
    if (!request.query.admits("rank", names_it)) continue;
    Selection selection(request, recording);
    if (needs_steps && selection.steps().empty()) {
      stepless.push_back(&recording);
    } else {
      with_steps.insert(rank_identity(recording));
      selections.push_back(std::move(selection));
    }
  }
  // One worker's steps may lie in several files, but a total without one of the workers would be too low.
  for (const Recording* recording : stepless)
    if (!with_steps.contains(rank_identity(*recording))) fail_for_steps(request, *recording, recordings.size() > 1);
  if (selections.empty())
    request.fail(rank ? "there is no rank " + quote(*rank) : "no rank passes the filters",
                 "use one of " + join(ranks, ", "));
  return selections;
}

std::vector<Selection> select(const MetricRequest& request, bool (*is_of_kind)(EventKind)) {
  std::vector<Selection> selections = select(request);
  const Query& query = request.query;
  if (!query.mentions("name") && !query.mentions("op") && !query.mentions("range") && !query.mentions("stage"))
    return selections;
  require_recorded(request, selections, is_of_kind);
  for (const Selection& selection : selections) require_answerable(request, selection.recording(), is_of_kind);
  return selections;
}

}  // namespace tilecheck
