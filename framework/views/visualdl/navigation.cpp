// Which runs, views, workers and spans there are, the help texts, and the whole trace.
#include "core/text.h"
#include "profile/export_trace.h"
#include "views/visualdl/format.h"
#include "views/visualdl/views.h"

namespace tilecheck::views::visualdl {
namespace {

void write_views(const Request& /*request*/, const Run& run, TreeWriter& out) {
  out.begin_array();
  for (const std::string_view view : kViews) {
    if (std::ranges::any_of(run.profiles, [&](const Profile& each) { return supports(each.recording(), view); }))
      out.value(view);
  }
  out.end();
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

void write_workers(const Request& request, const Run& run, TreeWriter& out) {
  const std::string view = request.text("view");
  std::vector<std::string> workers;
  for (const Profile& profile : run.profiles) {
    if (supports(profile.recording(), view)) add_once(workers, profile.worker);
  }
  out.list(view == "Distributed" ? std::vector<std::string>{"All"} : workers);
}

void write_spans(const Request& request, const Run& run, TreeWriter& out) {
  std::vector<std::string> spans;
  for (const Profile& profile : run.profiles) {
    if (request.text("worker") == "All" || request.text("worker") == profile.worker) add_once(spans, profile.span);
  }
  std::ranges::stable_sort(spans, {}, [](const std::string& span) { return parse_integer(span); });
  out.list(spans);
}

struct Description {
  const char *key, *english, *chinese;
};

constexpr auto kDescriptions = std::to_array<Description>({
    {"overview_environment",
     "<b>Utilization</b> is the share of step time in which a kernel ran. <b>SM efficiency</b> also counts how many "
     "multiprocessors had work. <b>Occupancy</b> and the <b>tensor core</b> share are weighted by kernel time.",
     "<b>利用率</b>是有核函数运行的时间占迭代时间的比例。<b>流处理器效率</b>还考虑了有任务的多处理器数量。"
     "<b>占用率</b>和 <b>Tensor Core</b> 占比按核函数耗时加权。"},
    {"overview_model_perspective",
     "Time by stage. <b>Other</b> is what is left of each step. A stage's GPU time is how long any kernel that it "
     "launched ran.",
     "各阶段的耗时。<b>Other</b> 是每次迭代中其余的时间。阶段的 GPU 时间是它启动的核函数的运行时长。"},
    {"overview_model_perspective_perstep", "The time of each stage in each step.", "每次迭代中各阶段的耗时。"},
    {"overview_event_type_perspective",
     "How each type of event is spread over the stages. Overlapping events count once.",
     "各类事件在各阶段的分布。重叠的事件只计一次。"},
    {"overview_event_type_model_perspective", "The types of event in each stage. Types nest, so they do not add up.",
     "每个阶段包含的各类事件。各类事件相互嵌套，不能直接相加。"},
    {"distributed_histogram",
     "<b>Overlap</b> is when communication and computation both ran. <b>Others</b> is the step time with neither.",
     "<b>Overlap</b> 是通信与计算同时进行的时间。<b>Others</b> 是两者都没有进行的迭代时间。"},
});

void write_descriptions(const Request& request, TreeWriter& out) {
  const bool in_chinese = request.text("lang").empty() || request.text("lang") == "zh";
  out.begin_object();
  for (const Description& each : kDescriptions)
    out.field(each.key, str_cat("<p>", in_chinese ? each.chinese : each.english, "</p>"));
  out.end();
}

void write_trace(const Request& /*request*/, const Profile& profile, TreeWriter& out) {
  constexpr std::size_t kMostEvents = 1'000'000;  // A browser cannot hold the text of many more.
  if (profile.recording().events.size() > kMostEvents) {
    throw InputError({.what = "the trace is too large to send whole: it has over a million events",
                      .fix = "open tilecheck's own viewer, which loads the visible window"});
  }
  profile::write_chrome_trace(profile.timeline->recordings, out);
}

void write_tabs(const Request& request, TreeWriter& out) {
  out.begin_array();
  if (!request.catalog.run_names().empty()) out.value("profiler");
  out.end();
}

const RouteRegistration kNavigationRoutes = {
    {"component_tabs", write_tabs},
    {"profiler/runs", [](const Request& request, TreeWriter& out) { out.list(request.catalog.run_names()); }},
    {"profiler/views", for_run(write_views)},
    {"profiler/workers", for_run(write_workers)},
    {"profiler/spans", for_run(write_spans)},
    {"profiler/timeunits", [](const Request&, TreeWriter& out) { out.list(std::array{"ns", "us", "ms", "s"}); }},
    {"profiler/descriptions", write_descriptions},
    {"profiler/trace", for_profile(write_trace), true},
};

}  // namespace
}  // namespace tilecheck::views::visualdl
