// The viewer's private route for the times at which a device had nothing to run. Times are nanoseconds.
#include "profile/analysis/idle.h"
#include "report/timeline/kernel_names.h"
#include "views/routes.h"

namespace tilecheck::views {
namespace {

constexpr std::size_t kMostGaps = 200;

void write_gap(const Recording& recording, const profile::IdleGap& gap, TreeWriter& out) {
  const Event& next = recording.events[gap.next];
  const std::string& name = recording.name_of(next);
  out.begin_object().field("start", gap.span.start).field("end", gap.span.end).field("wasQueued", gap.was_queued);
  out.field("next", next.kind == EventKind::kKernel ? short_kernel_name(name) : name).key("host").begin_array();
  for (const profile::HostActivity& each : gap.host)
    out.begin_object().field("name", each.name).field("time", each.time).end();
  out.end().end();
}

void write_idle_times(const Request& /*request*/, const Profile& profile, TreeWriter& out) {
  out.begin_array();
  for (const profile::DeviceUse& device : profile::device_use(profile.recording(), kMostGaps)) {
    const Nanoseconds span = device.busy.back().end - device.busy.front().start;
    Nanoseconds idle = span;
    for (const profile::TimeSpan& busy : device.busy) idle -= busy.length();
    out.begin_object().field("name", device.name).field("span", span).field("idle", idle);
    out.field("gapCount", device.busy.size() - 1).key("gaps").begin_array();
    for (const profile::IdleGap& gap : device.longest_gaps) write_gap(profile.recording(), gap, out);
    out.end().end();
  }
  out.end();
}

const RouteRegistration kIdleRoutes = {{"viewer/idle", for_report(write_idle_times)}};

}  // namespace
}  // namespace tilecheck::views
