// Damages sound reports and traces. No rule that failed before may pass afterwards.
#include <tilecheck/gate.h>

#include "../profile/traces.h"
#include "core/format.h"
#include "core/random.h"
#include "support/models.h"

namespace tilecheck::suite {
namespace {

constexpr int kDamageSeeds = 12;

std::size_t below(std::size_t count, Random& random) { return random.next() % count; }

// For each query, a budget that the report misses by a tenth. None of them asks for absence.
std::vector<std::string> failing_rules(const Report& report, std::vector<std::string> queries) {
  for (const auto& entry : report.metrics()) queries.push_back(entry.first);
  std::vector<std::string> rules;
  for (const std::string& query : queries) {
    const Measurement found = report.measure(query);
    const bool is_floor = found.metric.better == Better::kHigher;
    if (found.value <= 0 || (found.metric.unit == Unit::kCount && found.value < 2)) continue;
    rules.push_back(str_cat(query, is_floor ? " >= " : " <= ", format_exact(found.value * (is_floor ? 1.1 : 0.9))));
  }
  return rules;
}

std::vector<std::string> rules_that_pass(const std::string& path, const std::vector<std::string>& rules) {
  const GateResult result = run_gate({.files = {path}, .rules = rules});
  std::vector<std::string> passed;
  for (const CaseResult& each : result.suites.at(0).cases) {
    EXPECT_NE(each.outcome, Outcome::kInternalError) << each.message;
    if (each.outcome == Outcome::kPassed) passed.push_back(each.name + ": " + each.message);
  }
  return passed;
}

void expect_all_to_fail(const std::string& path, const std::vector<std::string>& rules) {
  ASSERT_GE(rules.size(), 10);
  ASSERT_EQ(count_of(run_gate({.files = {path}, .rules = rules}).suites, Outcome::kFailed), std::ssize(rules));
}

// A timed run on the simulator, of ops that are all in one module. With no clock, only the run gives times.
Report sound_report(std::uint64_t seed) {
  Session session(random_model(seed), "ipu-model", {.tiles_per_ipu = 16});
  session.prepare();
  ReportData data = session.report().data();
  data.compilation->target->clock_hz = 0;
  RunRecord run{.name = "run", .inferences = 3, .seconds = {0.010, 0.011, 0.012}};
  for (OpRecord& op : data.compilation->ops) {
    op.module = "encoder.block";
    run.ops.push_back({op.name, 0.001});
  }
  data.execution = Execution{{run}};
  return Report(std::move(data));
}

using Damage = std::function<void(ReportData&, Random&)>;

OpRecord& any_op(ReportData& data, Random& random) {
  return data.compilation->ops[below(data.compilation->ops.size(), random)];
}

const std::map<std::string, Damage> kReportDamages{
    {"no compilation", [](ReportData& data, Random&) { data.compilation.reset(); }},
    {"no model", [](ReportData& data, Random&) { data.model.reset(); }},
    {"no runs", [](ReportData& data, Random&) { data.execution->runs.clear(); }},
    {"no samples", [](ReportData& data, Random&) { data.execution->runs[0].seconds.clear(); }},
    {"no op times", [](ReportData& data, Random&) { data.execution->runs[0].ops.clear(); }},
    {"no target", [](ReportData& data, Random&) { data.compilation->target.reset(); }},
    {"no tiles", [](ReportData& data, Random&) { data.compilation->tiles.reset(); }},
    {"no steps", [](ReportData& data, Random&) { data.compilation->steps.clear(); }},
    {"no buffers", [](ReportData& data, Random&) { data.compilation->buffers.clear(); }},
    {"no tensors", [](ReportData& data, Random&) { data.compilation->tensors.clear(); }},
    {"no ops",
     [](ReportData& data, Random&) {
       data.execution.reset();
       data.compilation = Compilation{.target = data.compilation->target};
     }},
    {"an op without FLOPs", [](ReportData& data, Random& random) { any_op(data, random).flops.reset(); }},
    {"an op without cycles",
     [](ReportData& data, Random& random) {
       OpRecord& op = any_op(data, random);
       op.cycles.reset();
       op.phases.reset();
       data.compilation->cycles.reset();
       data.compilation->phases.reset();
     }},
    {"no modules",
     [](ReportData& data, Random&) {
       for (OpRecord& op : data.compilation->ops) op.module.clear();
     }},
    {"a renamed module",
     [](ReportData& data, Random&) {
       for (OpRecord& op : data.compilation->ops) op.module = "decoder.block";
     }},
};

TEST(Damage, NoRuleThatFailedOnAReportPassesOnceItIsDamaged) {
  const TemporaryFolder folder;
  const std::string path = folder / "r";
  for (int seed = 0; seed < kDamageSeeds; ++seed) {
    Random random(seed);
    const Report sound = sound_report(seed);
    const std::vector<std::string> rules =
        failing_rules(sound, {"ops.count[module=encoder]", "cycles.total[module=encoder]", "time.total[module=encoder]",
                              "operators.count[module=encoder]", "memory.total[category=weights]"});
    const std::string bytes = seed % 2 == 0 ? sound.to_json() : sound.to_cbor();
    write_file(path, bytes);
    expect_all_to_fail(path, rules);

    write_file(path, bytes.substr(0, below(bytes.size() - 1, random)));
    EXPECT_THAT(rules_that_pass(path, rules), ::testing::IsEmpty()) << "cut, seed " << seed;
    for (const auto& [name, damage] : kReportDamages) {
      ReportData data = sound.data();
      damage(data, random);
      try {
        Report(std::move(data)).save(path);
      } catch (const InputError&) {
        continue;  // It is no longer a valid report, so no rule can be put to it.
      }
      EXPECT_THAT(rules_that_pass(path, rules), ::testing::IsEmpty()) << name << ", seed " << seed;
    }
  }
}

std::string without_events(const std::string& trace, std::string_view category) {
  return replace_all(trace, str_cat(R"("ph":"X","cat":")", category), R"("ph":"i","cat":"gone)");
}

using TraceDamage = std::function<std::string(const std::string&, Random&)>;

// To one rank of two.
const std::map<std::string, TraceDamage> kRankDamages{
    {"cut", [](const std::string& text, Random& random) { return text.substr(0, below(text.size() - 2, random)); }},
    {"cut between events",
     [](const std::string& text, Random& random) {
       return text.substr(0, text.find(",\n", below(text.size() / 2, random)));
     }},
    {"emptied", [](const std::string&, Random&) { return ""; }},
    {"no events", [](const std::string&, Random&) { return kineto({}, 1); }},
    {"zeroed", [](const std::string& text, Random&) { return std::string(text.size(), '\0'); }},
    {"no kernels", [](const std::string& text, Random&) { return without_events(text, "kernel"); }},
    {"kernels without times",
     [](const std::string& text, Random&) {
       return replace_all(text, R"(,"dur":20,"args":{"cor)", R"(,"args":{"cor)");
     }},
};

// To every rank.
const std::map<std::string, TraceDamage> kJobDamages{
    {"no kernels", [](const std::string& text, Random&) { return without_events(text, "kernel"); }},
    {"no operators", [](const std::string& text, Random&) { return without_events(text, "cpu_op"); }},
    {"a renamed kernel", [](const std::string& text, Random&) { return replace_all(text, "volta_", "ampere_"); }},
    {"a renamed range", [](const std::string& text, Random&) { return replace_all(text, "encoder", "decoder"); }},
};

TEST(Damage, NoRuleThatFailedOnTracesPassesOnceTheyAreDamaged) {
  const TemporaryFolder folder;
  const auto write_ranks = [&](const std::string& first, const std::string& second) {
    write_file(folder / "rank0.json", first);
    write_file(folder / "rank1.json", second);
  };
  for (int seed = 0; seed < kDamageSeeds; ++seed) {
    Random random(seed);
    const int steps = 2 + static_cast<int>(below(5, random));
    const std::string first = training_trace(steps, 20, 0), second = training_trace(steps, 20, 1);
    write_ranks(first, second);
    const std::vector<std::string> rules =
        failing_rules(open(folder.path()), {"kernels.count[name=*volta_*]", "kernels.time[name=*volta_*]",
                                            "kernels.count[range=encoder]", "operators.count[name=aten::mm]"});
    expect_all_to_fail(folder.path(), rules);

    for (const auto& [name, damage] : kRankDamages) {
      write_ranks(first, damage(second, random));
      EXPECT_THAT(rules_that_pass(folder.path(), rules), ::testing::IsEmpty())
          << "a rank " << name << ", seed " << seed;
    }
    for (const auto& [name, damage] : kJobDamages) {
      write_ranks(damage(first, random), damage(second, random));
      EXPECT_THAT(rules_that_pass(folder.path(), rules), ::testing::IsEmpty()) << name << ", seed " << seed;
    }
  }
}

}  // namespace
}  // namespace tilecheck::suite
