#include <tilecheck/report.h>

#include "report/ops.h"
#include "support/support.h"

namespace tilecheck {
namespace {

using suite::Refuses;
using ::testing::HasSubstr;

// A loop of 100 cycles, 10 of them its own. It holds a product and a choice between two branches.
ReportData nested_report() {
  return {.device = {.name = "npu"},
          .compilation = Compilation{
              .ops = {{.name = "first", .type = "Relu", .cycles = Cycles{5}},
                      {.name = "loop", .type = "Loop", .cycles = Cycles{100}},
                      {.name = "product", .type = "MatMul", .cycles = Cycles{60}, .parent = "loop"},
                      {.name = "choice", .type = "If", .parent = "loop"},
                      {.name = "cheap", .type = "Relu", .cycles = Cycles{20}, .parent = "choice", .branch = "then"},
                      {.name = "dear", .type = "Relu", .cycles = Cycles{30}, .parent = "choice", .branch = "else"}}}};
}

TEST(NestedOps, CountsSeeParentsAndChildren) {
  const Report report = Report::decode(Report(nested_report()).to_json());
  EXPECT_EQ(report.metric("ops.count"), 6);
  EXPECT_EQ(report.metric("ops.count[type=Relu]"), 3);
  EXPECT_EQ(report.metric("ops.count[op=loop]"), 1);
}

TEST(NestedOps, ATotalCountsEachPieceOfWorkOnce) {
  const Report report(nested_report());
  EXPECT_EQ(report.metric("cycles.total"), 105);
  EXPECT_EQ(report.metric("cycles.total[op=*o*]"), 100);
  EXPECT_EQ(report.metric("cycles.total[type=Relu]"), 5 + 30);
  EXPECT_EQ(report.metric("cycles.total[op=choice]"), 30);
  EXPECT_EQ(report.metric("cycles.total[op=cheap]"), 20);
  MetricValues parts;
  for (const Contribution& part : report.measure("cycles.total").parts) parts[part.name] = part.value;
  EXPECT_EQ(parts, (MetricValues{{"first", 5}, {"loop", 10}, {"product", 60}, {"dear", 30}}));
}

TEST(NestedOps, AMissingFigureMattersUnlessAParentCoversIt) {
  ReportData data = nested_report();
  data.compilation->ops[4].cycles.reset();
  const Report report(data);
  EXPECT_EQ(report.metric("cycles.total"), 105);
  EXPECT_THAT([&] { report.metric("cycles.total[op=choice]"); }, Refuses("incomplete: op 'cheap'"));
}

TEST(NestedOps, TimesAndStepsOfAWholeSayNothingOfItsParts) {
  ReportData data = nested_report();
  data.compilation->steps = {{.op = "first"}, {.op = "loop"}};
  data.execution = Execution{{{.seconds = {4}, .ops = {{"first", 1}, {"loop", 3}}}}};
  const Report report(data);
  EXPECT_EQ(report.metric("time.total[op=loop]"), 3);
  EXPECT_EQ(report.metric("compute_sets.count"), 2);
  for (const char* query : {"time.total[type=Relu]", "compute_sets.count[type=MatMul]"})
    EXPECT_THAT([&] { report.metric(query); }, Refuses("is nested in 'loop' (Loop)"));
}

TEST(NestedOps, ARowOfTheCsvLeavesOutItsChildren) {
  const std::string csv = ops_as_csv(Report(nested_report()));
  EXPECT_THAT(csv, HasSubstr(",figures,parent,branch"));
  EXPECT_THAT(csv, HasSubstr(",10,,,,measured,,"));
  EXPECT_THAT(csv, HasSubstr(",30,,,,measured,choice,else"));
}

TEST(NestedOps, AParentMustBeAnEarlierOp) {
  for (const char* parent : {"nowhere", "loop", "dear"}) {
    ReportData data = nested_report();
    data.compilation->ops[1].parent = parent;
    EXPECT_THAT([&] { Report{data}; }, Refuses("/compilation/ops/1/parent"));
  }
  ReportData deep{.device = {.name = "npu"}, .compilation = Compilation{}};
  for (int i = 0; i <= kMaxOpNesting; ++i)
    deep.compilation->ops.push_back(
        {.name = std::to_string(i), .type = "If", .parent = i == 0 ? "" : std::to_string(i - 1)});
  EXPECT_THAT([&] { Report{deep}; }, Refuses("nested more than 256 deep"));
}

}  // namespace
}  // namespace tilecheck
