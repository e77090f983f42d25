// Who waits for whom: the host for a device, a device for the host, and ranks for the slowest.
#include "profile/analysis/idle.h"
#include "profile/analysis/straggler.h"
#include "traces.h"

namespace tilecheck::suite {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;

std::map<std::string, double> host_microseconds(const Report& report) {
  std::map<std::string, double> times;
  for (const Contribution& part : report.measure("operators.time").parts) times[part.name] = 1e6 * part.value;
  return times;
}

TEST(Waiting, ACopyWaitsOnlyUntilItBegins) {
  const std::string link = R"("correlation":7)";
  const Report report = import_text(kineto({kernel("gemm", 1, 5, 95), slice("cpu_op", "aten::copy_", 10, 130),
                                            slice("cuda_runtime", "cudaMemcpyAsync", 20, 115, link),
                                            slice("gpu_memcpy", "Memcpy DtoH", 100, 30, link, 7)}));
  EXPECT_THAT(host_microseconds(report), UnorderedElementsAre(Pair("aten::copy_ (waiting)", DoubleNear(80, 1e-6)),
                                                              Pair("aten::copy_", DoubleNear(50, 1e-6))));
  EXPECT_DOUBLE_EQ(report.metric("operators.time"), 130e-6);
}

TEST(Waiting, WithoutADeviceNothingWaits) {
  EXPECT_THAT(host_microseconds(import_text(kineto({slice("cpu_op", "aten::item", 0, 10)}))),
              ElementsAre(Pair("aten::item", DoubleNear(10, 1e-6))));
}

TEST(IdleGaps, AreOfAllStreamsTogetherAndKnowWhetherTheHostHeldThemUp) {
  const Report report =
      import_text(kineto({kernel("a", 0, 10, 30), kernel("b", 2, 20, 40, 9), kernel("queued", 4, 70, 10),
                          slice("cpu_op", "aten::cat", 90, 50), kernel("late", 150, 180, 10)}));
  const std::vector<profile::DeviceUse> devices = profile::device_use(recording_of(report), 10);
  ASSERT_EQ(devices.size(), 1);
  const std::vector<profile::IdleGap>& gaps = devices.front().longest_gaps;
  ASSERT_EQ(gaps.size(), 2);
  EXPECT_THAT(gaps[0].span, FieldsAre(80'000, 180'000));
  EXPECT_FALSE(gaps[0].was_queued);
  EXPECT_THAT(gaps[0].host, ElementsAre(FieldsAre("aten::cat", 50'000), FieldsAre("cudaLaunchKernel", 1'000)));
  EXPECT_THAT(gaps[1].span, FieldsAre(60'000, 70'000));
  EXPECT_TRUE(gaps[1].was_queued);
}

TEST(Straggler, IsTheRankThatWaitsLeastAndNeverOneWithStepsMissing) {
  // The collective runs from 45 to 65 us, so a product that ends at 50 leaves 15 us of it bare, and one at 60 leaves 5.
  const std::vector<Report> reports = {import_text(training_trace(4, 20)), import_text(training_trace(4, 30)),
                                       import_text(training_trace(4, 20)), import_text(training_trace(2, 40))};
  std::vector<const Recording*> ranks(reports.size());
  std::ranges::transform(reports, ranks.begin(), [](const Report& report) { return &recording_of(report); });
  const profile::JobTimes job = profile::compare_ranks(ranks);
  ASSERT_TRUE(job.straggler);
  EXPECT_EQ(job.straggler->slowest, 1);
  EXPECT_EQ(job.straggler->steps_slowest, 4);
  EXPECT_EQ(profile::own_time(job.ranks[0].mean), 85'000);
  EXPECT_EQ(profile::own_time(job.ranks[1].mean), 95'000);
  EXPECT_THAT(job.ranks[3].unjudged, HasSubstr("2 of the 4 steps"));
}

}  // namespace
}  // namespace tilecheck::suite
