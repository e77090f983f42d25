#include <algorithm>
#include <filesystem>

#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "faults/finding/folder.h"
#include "faults/generator/generator.h"
#include "faults/reducer.h"
#include "faults/search.h"

namespace tilecheck {
namespace faults {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Seconds kDefaultHunt{60}, kTimeToFinishReducing{60}, kBetweenProgress{10};
constexpr std::int64_t kMostRefusalsAtStart = 200;

void check_request(const HuntRequest& request) {
  if (request.out.empty()) throw InputError({.what = "no folder is named for the findings", .fix = "give --out"});
  if (!(request.seconds.value_or(1) > 0) || request.count.value_or(1) < 1)
    throw InputError({.what = "a hunt needs some seconds, or at least one model"});
  if (request.shard < 1 || request.shard > request.shards)
    throw InputError(
        {.what = str_cat("there is no shard ", request.shard, " of ", request.shards), .fix = "count them from 1"});
}

// "wrong-Pad_Fusion-MaxPool-Pad"
std::string folder_name(const Finding& finding) {
  constexpr std::size_t kMostTypesInName = 4;
  Names parts = finding.op_types;
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  parts.resize(std::min(parts.size(), kMostTypesInName));
  if (!finding.pass.empty()) parts.insert(parts.begin(), finding.pass);
  return file_name_part(str_cat(finding.kind, "-", join(parts, "-")));
}

class Hunter {
 public:
  Hunter(const HuntRequest& request, const Suspect& suspect)
      : request_(request),
        suspect_(suspect),
        limit_(time_limit(suspect, kHuntLimit)),
        loader_(suspect.options),
        judge_(suspect, limit_, margin_for(suspect, kPlainToSee)) {
    for (const std::string& folder : request.known) std::ranges::move(records_in(folder), std::back_inserter(known_));
    make_folders(request.out);
    earlier_ = records_in(request.out);
  }

  FaultSearch run() {
    const DeviceInfo device = judge_.bench().info();
    Generator generator(loader_, device.has(kOwnPasses),
                        request_.like ? std::optional(loader_.read(*request_.like, {})) : std::nullopt);
    Seconds next_progress = kBetweenProgress;
    for (; tried_ < request_.count.value_or(INT64_MAX) && !is_past_time(); ++tried_) {
      number_ = tried_ * request_.shards + request_.shard - 1;
      try_case(generator.generate(request_.seed, number_));
      if (refused_ > tried_ && refused_ >= kMostRefusalsAtStart) break;
      if (elapsed() < next_progress) continue;
      next_progress = elapsed() + kBetweenProgress;
      say(suspect_, summary());
    }
    if (judged_ == 0)
      throw InputError({.what = str_cat("no model could be judged on ", suspect_.device, ": ", last_obstacle_),
                        .fix = "check the device and its options, or hunt for longer"});
    if (!device.has(kExecution))
      result_.warnings.push_back(suspect_.device + " only compiles, so no wrong result could be found");
    if (unrepeatable_ > 0)
      result_.warnings.push_back(
          str_cat(plural(unrepeatable_, "failure"), " did not come again; the last was: ", last_unrepeatable_));
    result_.summary = summary();
    return std::move(result_);
  }

 private:
  Seconds elapsed() const { return Clock::now() - start_; }
  bool is_past_time(Seconds grace = {}) const {
    if (request_.count && !request_.seconds) return false;
    return elapsed() > Seconds{request_.seconds.value_or(kDefaultHunt.count())} + grace;
  }

  std::string summary() const {
    return str_cat(plural(std::ssize(result_.findings), "fault"), request_.known.empty() ? "" : " that are not known",
                   " in ", plural(tried_, "model"), " of seed ", request_.seed, ", in ",
                   format_seconds(elapsed().count()), ". ", suspect_.device, " did not take ", format_count(refused_),
                   " of them, and ", format_count(unjudged_), " could not be judged.");
  }

  Ruling ruling_on(const Specimen& specimen) {
    try {
      return judge_.rule(specimen);
    } catch (const InputError& error) {
      return {.doubts = {error.what()}, .is_undecided = true};
    }
  }

  void try_case(Case source) {
    const Specimen specimen = loader_.load(std::move(source));
    const Ruling ruling = ruling_on(specimen);
    if (ruling.is_undecided) {
      ++unjudged_;
      last_obstacle_ = join(ruling.doubts, "; ");
    } else if (ruling.failure && is_refusal(specimen, *ruling.failure)) {
      ++refused_;
      last_obstacle_ = ruling.failure->detail;
    } else {
      ++judged_;
      if (ruling.failure) investigate(specimen, *ruling.failure);
    }
  }

  bool is_refusal(const Specimen& specimen, const Failure& failure) {
    if (!may_be_refusal(failure)) return false;
    if (judge_.bench().can_run_unoptimised() || refusals_.contains(failure.gist)) return true;
    if (errors_met_.contains(failure.gist) || judge_.takes_each_op(specimen.source, loader_)) return false;
    refusals_.insert(failure.gist);
    return true;
  }

  // Most failures repeat one that was met before, so that is asked after each step.
  void investigate(const Specimen& specimen, const Failure& failure) {
    if (failure.kind == FaultKind::kError && !errors_met_.insert(judge_.blame(specimen, failure) + failure.gist).second)
      return;
    Reducer reducer(judge_, loader_, specimen, failure,
                    {.should_stop = [&] { return is_past_time(kTimeToFinishReducing); }, .may_turn_to_a_pass = true});
    reducer.shrink_graph();
    if (!is_new(record_for(reducer))) return;
    if (const auto alone = op_that_is_wrong_alone(reducer)) return investigate(alone->first, alone->second);
    reducer.shrink_tensors();
    Record record = record_for(reducer);
    if (!is_new(record) || (may_be_refusal(reducer.failure()) && !judge_.takes_each_op(reducer.best().source, loader_)))
      return;
    judge_.bench().restart();
    if (!is_repeatable(judge_, reducer.best(), reducer.failure())) {
      ++unrepeatable_;
      last_unrepeatable_ = str_cat(join(record.finding.op_types, ", "), " in model ", number_, ": ", failure.detail);
      return;
    }
    record.is_finished = !is_past_time(kTimeToFinishReducing);
    record.is_cured_without_pass =
        !record.finding.pass.empty() && judge_.is_cured_without(record.finding.pass, reducer.best());
    record.finding.folder = unused_folder(folder_name(record.finding));
    write_finding(record, reducer.best(), reducer.failure(), runner_for(&judge_.bench()));
    say(suspect_, "Found " + record.finding.folder);
    forget_echoes_of(record);
    result_.findings.push_back(record.finding);
    met_.push_back(std::move(record));
  }

  // An op that reads memory which it never wrote can be right by luck until a pass moves that memory. The pass then
  // seems to be at fault, so the reducer kept what it needs.
  std::optional<std::pair<Specimen, Failure>> op_that_is_wrong_alone(const Reducer& reducer) {
    if (reducer.failure().kind != FaultKind::kWrong || reducer.best().source.ops.size() < 2) return std::nullopt;
    for (Case& alone : each_op_alone(reducer.best().source, loader_)) {
      Specimen specimen = loader_.load(std::move(alone));
      if (const auto failure = ruling_on(specimen).failure; failure && failure->kind == FaultKind::kWrong)
        return std::pair(std::move(specimen), *failure);
    }
    return std::nullopt;
  }

  Record record_for(const Reducer& reducer) {
    Record record = record_of(reducer.best(), reducer.failure(), limit_);
    describe_device(suspect_, judge_.bench(), reducer.best().source, record);
    record.finding.pass = judge_.blame(reducer.best(), reducer.failure());
    record.seed = request_.seed;
    record.model_number = number_;
    return record;
  }

  // One that an earlier hunt left in the folder needs no new files, but unless it is known it still fails this hunt.
  bool is_new(const Record& record) {
    const auto is_it = [&](const Record& other) { return is_same_fault(record, other); };
    if (std::ranges::any_of(met_, [&](const Record& other) { return is_it(other) || is_echo(record, other); }))
      return false;
    for (const auto& [records, findings] :
         {std::pair(&known_, &result_.known), std::pair(&earlier_, &result_.findings)})
      if (const auto same = std::ranges::find_if(*records, is_it); same != records->end()) {
        findings->push_back(same->finding);
        met_.push_back(*same);
        return false;
      }
    return true;
  }

  // With no pass at work, several ops are wrong only because one is. If that one reads memory which it never wrote, the
  // others seem to be needed too.
  bool is_echo(const Record& several, const Record& one) {
    const auto is_of_a_kernel = [](const Record& record) {
      return record.finding.kind == FaultKind::kWrong && !record.only_when_optimised && record.finding.pass.empty();
    };
    return judge_.bench().can_run_unoptimised() && is_of_a_kernel(several) && is_of_a_kernel(one) &&
           one.finding.op_types.size() == 1 && several.finding.op_types.size() > 1 &&
           std::ranges::count(several.finding.op_types, one.finding.op_types.front()) > 0;
  }

  void forget_echoes_of(const Record& one) {
    for (const Record& other : met_) {
      // Only this hunt's own records have a seed.
      if (!other.seed || !is_echo(other, one)) continue;
      std::filesystem::remove_all(other.finding.folder);
      std::erase_if(result_.findings, [&](const Finding& finding) { return finding.folder == other.finding.folder; });
    }
  }

  std::string unused_folder(const std::string& name) const {
    std::string folder = str_cat(request_.out, "/", name);
    for (int copy = 2; file_exists(folder); ++copy) folder = str_cat(request_.out, "/", name, "-", copy);
    return folder;
  }

  const HuntRequest& request_;
  const Suspect& suspect_;
  Seconds limit_;
  Loader loader_;
  DeviceJudge judge_;
  Clock::time_point start_ = Clock::now();
  std::vector<Record> known_, earlier_, met_;
  std::set<std::string> refusals_, errors_met_;  // By gist.
  std::int64_t number_ = 0, tried_ = 0, judged_ = 0, refused_ = 0, unjudged_ = 0, unrepeatable_ = 0;
  std::string last_obstacle_, last_unrepeatable_;
  FaultSearch result_;
};

}  // namespace
}  // namespace faults

FaultSearch hunt(const HuntRequest& request, const Suspect& suspect) {
  faults::check_request(request);
  return faults::Hunter(request, suspect).run();
}

}  // namespace tilecheck
