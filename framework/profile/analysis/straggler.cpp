#include "profile/analysis/straggler.h"

#include <map>

#include "core/text.h"

namespace tilecheck::profile {
namespace {

std::string first_loss(const Recording& recording) {
  for (const ImportNote& note : recording.notes)
    if (note.is_loss && note.id != kLostRankNote) return note.text;
  return "";
}

// Those that at least half of the whole recordings have.
std::vector<std::int64_t> usual_steps(const std::vector<RankTimes>& ranks) {
  std::map<std::int64_t, std::size_t> holders;
  std::size_t whole = 0;
  for (const RankTimes& rank : ranks) {
    if (!rank.unjudged.empty()) continue;
    ++whole;
    for (const StepOverlap& step : rank.table.steps) ++holders[step.number];
  }
  std::vector<std::int64_t> steps;
  for (const auto& [number, count] : holders)
    if (2 * count >= whole) steps.push_back(number);
  return steps;
}

std::vector<StepOverlap> steps_among(const RankTimes& rank, const std::vector<std::int64_t>& numbers) {
  std::map<std::int64_t, StepOverlap> found;
  for (const StepOverlap& step : rank.table.steps)
    if (std::ranges::binary_search(numbers, step.number)) found.emplace(step.number, step);
  std::vector<StepOverlap> steps;
  steps.reserve(found.size());
  for (const auto& [number, step] : found) steps.push_back(step);
  return steps;
}

StepOverlap mean_of(const std::vector<StepOverlap>& steps) {
  StepOverlap mean;
  for (const auto time :
       {&StepOverlap::duration, &StepOverlap::communication, &StepOverlap::computation, &StepOverlap::overlap}) {
    double sum = 0;
    for (const StepOverlap& step : steps) sum += static_cast<double>(step.*time);
    mean.*time = steps.empty() ? 0 : static_cast<Nanoseconds>(sum / static_cast<double>(steps.size()));
  }
  return mean;
}

std::optional<Straggler> find_straggler(const JobTimes& job) {
  std::vector<std::size_t> judged;
  for (std::size_t i = 0; i < job.ranks.size(); ++i)
    if (job.ranks[i].unjudged.empty()) judged.push_back(i);
  if (judged.size() < 2 || job.steps.empty()) return std::nullopt;
  std::ranges::stable_sort(judged, std::greater{}, [&](std::size_t i) { return own_time(job.ranks[i].mean); });

  std::vector<Nanoseconds> longest_of_others(job.steps.size());
  for (std::size_t place = 1; place < judged.size(); ++place) {
    const std::vector<StepOverlap> steps = steps_among(job.ranks[judged[place]], job.steps);
    for (std::size_t i = 0; i < steps.size(); ++i)
      longest_of_others[i] = std::max(longest_of_others[i], own_time(steps[i]));
  }
  Straggler straggler{.slowest = judged.front(), .typical = judged[judged.size() / 2]};
  const std::vector<StepOverlap> steps = steps_among(job.ranks[straggler.slowest], job.steps);
  for (std::size_t i = 0; i < steps.size(); ++i)
    straggler.steps_slowest += own_time(steps[i]) > longest_of_others[i] ? 1 : 0;
  return straggler;
}

}  // namespace

Nanoseconds own_time(const StepOverlap& step) {
  return std::max<Nanoseconds>(step.duration - (step.communication - step.overlap), 0);
}

JobTimes compare_ranks(const std::vector<const Recording*>& ranks) {
  JobTimes job;
  for (const Recording* recording : ranks)
    job.ranks.push_back({.table = overlap_table(*recording), .unjudged = first_loss(*recording)});
  const bool some_compute =
      std::ranges::any_of(job.ranks, [](const RankTimes& rank) { return rank.table.all.computation > 0; });
  for (RankTimes& rank : job.ranks)
    if (rank.unjudged.empty() && some_compute && rank.table.all.computation == 0)
      rank.unjudged = "it has no kernels, though others do";
  job.steps = usual_steps(job.ranks);
  for (RankTimes& rank : job.ranks) {
    const std::vector<StepOverlap> steps = steps_among(rank, job.steps);
    if (steps.size() == job.steps.size())
      rank.mean = mean_of(steps);
    else if (rank.unjudged.empty())
      rank.unjudged = str_cat("it has ", steps.size(), " of the ", job.steps.size(), " steps");
  }
  job.straggler = find_straggler(job);
  return job;
}

}  // namespace tilecheck::profile
