// The files of CUDA's tools give the figures that are worked out here from the samples.
#include <filesystem>

#include "core/sqlite.h"
#include "foreign_files.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using Ptxas = ForeignFiles;
using NsightCompute = ForeignFiles;

TEST_F(Ptxas, TakesTheLargestOfSizesAndTheSumOfSpills) {
  const Report report = open(sample_path("ptxas/build.log"));
  EXPECT_EQ(report.metric("kernels.count"), 2);
  EXPECT_EQ(report.metric("registers.max"), 128);
  EXPECT_EQ(report.metric("registers.max[op=relu]"), 12);
  EXPECT_EQ(report.metric("shared.max"), 16384);
  EXPECT_EQ(report.metric("stack.max"), 64);
  EXPECT_EQ(report.metric("spill.stores"), 40 + 8);
  EXPECT_EQ(report.metric("spill.loads[op=gemm]"), 56);
}

TEST_F(Ptxas, AFailedRuleNamesTheKernel) {
  const std::string path = sample_path("ptxas/build.log");
  const CommandResult result = run_tilecheck({"check", path, "--expect", "registers.max <= 64"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, HasSubstr("gemm(float*) on sm_80"));
  EXPECT_EQ(check_status(path, "spill.stores[op=relu] == 0"), 0);
  EXPECT_EQ(check_status(path, "spill.stores[op=rleu] == 0"), 2);
}

// The largest figure of all stays as it was.
TEST_F(Ptxas, ADiffShowsOneKernelsGrowth) {
  const std::string after = saved(sample_with("ptxas/build.log", "Used 12 registers", "Used 40 registers"));
  EXPECT_THAT(run_tilecheck({"diff", sample_path("ptxas/build.log"), after}).out,
              AllOf(HasSubstr("relu on sm_80"), HasSubstr("registers.max"), HasSubstr("+28")));
}

TEST_F(Ptxas, RefusesAFailedBuildAndTwoThatAreMixed) {
  const std::string log = sample("ptxas/build.log");
  EXPECT_THAT([&] { opened(log + "ptxas error   : Entry function uses too much shared data\n"); }, Refuses("failed"));
  EXPECT_THAT([&] { opened("ptxas info    : Compiling entry function 'other' for 'sm_90'\n" + log); },
              Refuses("--output-sync"));
}

TEST_F(NsightCompute, EveryLayoutGivesTheSameFigures) {
  const std::string transposed =
      "ID,0,1\nFunction Name,gemm,relu\ngpu__time_duration.sum [us],1250.5,0.5\n"
      "launch__registers_per_thread [register/thread],96,16\n"
      "sm__warps_active.avg.pct_of_peak_sustained_active [%],40.5,90\n";
  for (const std::string& text : {sample("ncu/details.csv"), sample("ncu/raw.csv"), transposed}) {
    const Report report = opened(text);
    EXPECT_EQ(report.metric("kernels.count"), 2);
    EXPECT_DOUBLE_EQ(report.metric("kernels.time"), 1251e-6);
    EXPECT_EQ(report.metric("registers.max"), 96);
    EXPECT_DOUBLE_EQ(report.metric("occupancy.min"), 0.405);
    EXPECT_DOUBLE_EQ(report.metric("occupancy.min[op=relu]"), 0.9);
  }
  EXPECT_EQ(check_status(sample_path("ncu/raw.csv"), "occupancy.min >= 0.5"), 1);
}

TEST_F(NsightCompute, RefusesAnUnknownUnitAndAFailedProfile) {
  EXPECT_THAT([&] { opened(sample_with("ncu/details.csv", "nsecond", "cycle")); }, Refuses("unknown unit 'cycle'"));
  EXPECT_THAT([&] { opened(sample("ncu/raw.csv") + "==ERROR== LaunchFailed\n"); }, Refuses("the profiler failed"));
}

class CudaDatabase : public ForeignFiles {
 protected:
  std::string database(const std::string& script) {
    const std::string path = new_path();
    Database(path, Access::kCreate).execute(script.c_str());
    return path;
  }
  std::string systems(const std::string& edit = "") { return database(sample("nsight/systems.sql") + edit); }
};

TEST_F(CudaDatabase, NsightSystemsGivesKernelsCopiesAndTheirOperators) {
  const Report report = open(systems());
  EXPECT_EQ(report.metric("kernels.count"), 2);
  EXPECT_DOUBLE_EQ(report.metric("kernels.time"), 5000e-9);
  EXPECT_DOUBLE_EQ(report.metric("kernels.busy"), 4000e-9);
  EXPECT_DOUBLE_EQ(report.metric("copies.time"), 500e-9);
  EXPECT_DOUBLE_EQ(report.metric("kernels.time[op=aten::mm]"), 3000e-9);
}

TEST_F(CudaDatabase, PyProfsMarkersGiveAKernelItsWork) {
  const std::string path = database(sample("nsight/nvprof.sql"));
  // An 8 by 16 matrix times a 16 by 32 one, in two-byte numbers.
  const std::string flops = str_cat(2 * 8 * 16 * 32), bytes = str_cat(2 * (8 * 16 + 32 * 16 + 8 * 32));
  EXPECT_THAT(run_tilecheck({"kernels", path, "--csv", "-c", "op,tc,flops,bytes"}).out,
              HasSubstr(str_cat("\nlinear,1,", flops, ",", bytes, "\n")));
}

TEST_F(CudaDatabase, ALossCannotHelpARuleToPass) {
  EXPECT_EQ(check_status(systems(), "kernels.time < 1ms"), 0);
  for (const char* loss : {"UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = 0 WHERE streamId = 7",
                           "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = 'x' WHERE streamId = 7",
                           "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (260, 280, 3, 16777217, 9, 0)",
                           "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT 1 AS start"})
    EXPECT_EQ(check_status(systems(loss), "kernels.time < 1ms"), 2) << loss;
}

TEST_F(CudaDatabase, RefusesAnEmptyACutAndAWrongFile) {
  const std::string whole = read_file(systems());
  for (std::size_t size = 0; size < whole.size(); size += 128)
    EXPECT_THROW(open(saved(whole.substr(0, size)), {.format = "nsight"}), InputError) << size;
  EXPECT_THAT([&] { open(database("CREATE TABLE people (name)")); }, Refuses("not one of Nsight Systems or nvprof"));
  EXPECT_THAT([&] { open(systems("ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN deviceId")); },
              Refuses("has no column 'deviceId'"));
}

TEST_F(CudaDatabase, RunsNothingThatTheFileDefinesAndWritesNothing) {
  const std::string endless = systems(
      "DROP TABLE NVTX_EVENTS; CREATE VIEW NVTX_EVENTS AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) "
      "SELECT i AS start, i AS end, i AS eventType, i AS globalTid, i AS text FROM n WHERE i < 0");
  EXPECT_THROW(open(endless), InputError);

  const std::string path = systems("PRAGMA journal_mode = WAL"), before = read_file(path);
  EXPECT_EQ(open(path).metric("kernels.count"), 2);
  EXPECT_EQ(read_file(path), before);
  EXPECT_FALSE(exists(path + "-wal") || exists(path + "-shm"));
}

TEST_F(CudaDatabase, CopiesNoStringThatNoEventUses) {
  const std::string path = systems("INSERT INTO StringIds VALUES (9, 'API_TOKEN=secret')");
  EXPECT_THAT(open(path).to_json(), Not(HasSubstr("secret")));
}

}  // namespace
}  // namespace tilecheck::suite
