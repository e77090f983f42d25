#include "views/viewer/event_descriptions.h"

#include <algorithm>

#include "core/format.h"
#include "core/text.h"
#include "profile/analysis/operators.h"
#include "report/timeline/event_times.h"
#include "report/timeline/kernel_names.h"
#include "report/timeline/sums.h"

namespace tilecheck::views {
namespace {

// `owner` is the operator that launched it, if it is a device's.
EventDescription describe_event(const Recording& recording, const Event& event, const Event* owner) {
  const std::string& full_name = recording.name_of(event);
  const bool is_kernel = event.kind == EventKind::kKernel && recording.format != TraceFormat::kDerived;
  const std::string name = is_kernel ? short_kernel_name(full_name) : full_name;
  const std::string label = event.label == kNoIndex ? "" : recording.strings[event.label];
  const bool is_node = event.kind == EventKind::kOperator && !label.empty();
  EventDescription description{
      event.kind, name, is_node ? label : launched_name(name, owner != nullptr ? recording.name_of(*owner) : "")};
  const auto add = [&](const char* title, const std::string& text) {
    if (!text.empty()) description.facts.emplace_back(title, text);
  };
  if (name != full_name) add("Full name", full_name);
  if (owner != nullptr) add("Operator", recording.name_of(*owner));
  if (owner != nullptr && owner->label != kNoIndex) add("Node", recording.strings[owner->label]);
  add("Name", label);
  if (event.detail != kNoIndex && event.kind == EventKind::kKernel) {
    const LaunchShape& shape = recording.launch_shapes[event.detail];
    if (shape.grid[0] > 0) add("Launch", str_cat("grid ", join(shape.grid, "×"), ", block ", join(shape.block, "×")));
  } else if (event.detail != kNoIndex) {
    add("Shapes", join(profile::describe_shapes(recording.signatures[event.detail]), " "));
  }
  const CallWork work = event.work == kNoIndex ? CallWork{} : recording.works[event.work];
  if (work.flops > 0) add("Work", format_flops(static_cast<double>(work.flops)));
  if (work.bytes > 0) add("Data", format_bytes(static_cast<double>(work.bytes)));
  if (event.stack != kNoIndex) add("Stack", replace_all(recording.strings[event.stack], ";", "\n"));
  return description;
}

}  // namespace

bool EventSearch::matches(const EventDescription& description) const {
  if (!only.empty() && only != description.name && only != description.group) return false;
  std::string text = description.name;
  for (const auto& [label, fact] : description.facts) text += " " + fact;
  text = to_lower(text);
  return std::ranges::all_of(words, [&](const std::string& word) { return text.find(word) != std::string::npos; });
}

EventDescriptions::EventDescriptions(const Recording& recording)
    : recording_(recording), owners_(owning_operators(recording)) {}

Index EventDescriptions::of(Index event) {
  const Event& each = recording_.events[event];
  const bool has_owner = is_on_device(each.kind) && owners_[event] != kNoIndex;
  const Event* owner = has_owner ? &recording_.events[owners_[event]] : nullptr;
  const auto [entry, is_new] =
      known_.try_emplace({each.name, static_cast<Index>(each.kind), each.label, each.detail, each.work, each.stack,
                          has_owner ? owner->name : kNoIndex, has_owner ? owner->label : kNoIndex},
                         static_cast<Index>(all_.size()));
  if (is_new) all_.push_back(describe_event(recording_, each, owner));
  return entry->second;
}

std::vector<bool> find_events(const Recording& recording, const EventSearch& search) {
  std::vector<bool> found(recording.events.size());
  if (search.empty()) return found;
  EventDescriptions descriptions(recording);
  std::vector<bool> matches;
  for (Index i = 0; i < found.size(); ++i) {
    const Index description = descriptions.of(i);
    if (description == matches.size()) matches.push_back(search.matches(descriptions.all().back()));
    found[i] = matches[description];
  }
  return found;
}

}  // namespace tilecheck::views
