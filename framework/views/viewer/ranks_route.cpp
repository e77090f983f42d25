// The viewer's private route for the ranks of a report's job. Times are nanoseconds.
#include "profile/analysis/straggler.h"
#include "views/jobs.h"
#include "views/routes.h"

namespace tilecheck::views {
namespace {

void write_step_times(const profile::StepOverlap& step, TreeWriter& out) {
  out.begin_object().field("number", step.number).field("duration", step.duration);
  out.field("communication", step.communication).field("computation", step.computation);
  out.field("overlap", step.overlap).field("own", profile::own_time(step)).end();
}

void write_collectives(const Recording& recording, TreeWriter& out) {
  out.begin_array();
  for (const profile::CollectiveRow& row : profile::collective_table(recording)) {
    out.begin_object().field("name", row.name).field("onHost", row.is_on_host);
    out.field("calls", row.time.calls).field("time", row.time.total);
    if (row.work.known_calls == row.time.calls) out.field("bytes", row.work.bytes);
    out.end();
  }
  out.end();
}

void write_rank(const JobRank& rank, const profile::RankTimes& times, TreeWriter& out) {
  const Profile& profile = *rank.profile;
  out.begin_object().field("report", profile.name).field("worker", profile.worker).field("unjudged", times.unjudged);
  if (rank.rank) out.field("rank", *rank.rank);
  if (times.table.all.communication > 0) out.field("overlapped", profile.report.metric("communication.overlap"));
  write_step_times(times.mean, out.key("mean"));
  out.key("steps").begin_array();
  for (const profile::StepOverlap& step : times.table.steps) write_step_times(step, out);
  write_collectives(profile.recording(), out.end().key("collectives"));
  out.end();
}

void write_job(const Job& job, TreeWriter& out) {
  std::vector<const Recording*> recordings;
  recordings.reserve(job.ranks.size());
  for (const JobRank& rank : job.ranks) recordings.push_back(&rank.profile->recording());
  const profile::JobTimes times = profile::compare_ranks(recordings);

  out.begin_object().field("expected", job.expected()).key("steps").list(times.steps).key("missing").begin_array();
  for (const auto& [first, last] : job.missing()) out.begin_array().value(first).value(last).end();
  out.end().key("lost").begin_array();
  for (const LostRank& lost : job.lost)
    out.begin_object().field("file", name_of_path(lost.path)).field("why", lost.why).end();
  out.end().key("ranks").begin_array();
  for (std::size_t i = 0; i < job.ranks.size(); ++i) write_rank(job.ranks[i], times.ranks[i], out);
  out.end();
  if (const auto& straggler = times.straggler) {
    out.key("straggler").begin_object().field("slowest", straggler->slowest).field("typical", straggler->typical);
    out.field("stepsSlowest", straggler->steps_slowest).end();
  }
  out.end();
}

void write_ranks(const Request& request, const Profile& profile, TreeWriter& out) {
  const Contents contents = request.catalog.contents(request.text("report"));
  const auto is_asked_for = [&](const JobRank& rank) { return rank.profile->name == profile.name; };
  for (const Job& job : find_jobs(contents))
    if (std::ranges::any_of(job.ranks, is_asked_for)) return write_job(job, out);
  throw InputError({.where = profile.name, .what = "is not a rank of any job", .fix = "reload the page"});
}

const RouteRegistration kRanksRoutes = {{"viewer/ranks", for_report(write_ranks)}};

}  // namespace
}  // namespace tilecheck::views
