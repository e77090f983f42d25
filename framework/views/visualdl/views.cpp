#include "views/visualdl/views.h"

#include "profile/analysis/stages.h"
#include "views/visualdl/format.h"

namespace tilecheck::views::visualdl {

bool supports(const Recording& recording, std::string_view view) {
  if (view == "Overview") {
    return follows_visualdl(recording) && !recording.steps.empty()
               ? std::ranges::find(recording.stages, Stage::kForward, &StageSpan::stage) != recording.stages.end()
               : !recording.events.empty();
  }
  if (view == "Operator") return profile::has_kind(recording, EventKind::kOperator);
  if (view == "GPU Kernel") return profile::has_kind(recording, EventKind::kKernel);
  if (view == "Distributed") {
    return std::ranges::any_of(recording.events, [&](const Event& event) {
      return event.kind == EventKind::kKernel && profile::step_row_of(recording, event.step) != kNoIndex;
    });
  }
  return view == "Memory" ? !recording.memory.empty() : view == "Trace";
}

Handler for_view(std::string_view view, ProfileHandler handler) {
  return for_profile(
      [view, handler = std::move(handler)](const Request& request, const Profile& profile, TreeWriter& out) {
        if (supports(profile.recording(), view)) {
          handler(request, profile, out);
        } else {
          out.null();
        }
      });
}

}  // namespace tilecheck::views::visualdl
