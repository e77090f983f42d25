#include <algorithm>

#include "device/driver_support.h"

namespace tilecheck::suite {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* kToy = "tools/drivers/examples/toy_driver.py";

class ToyDriver : public ::testing::Test {
 protected:
  void SetUp() override {
    SUITE_NEEDS(run_program({kSystemPython, "-c", "import numpy"}).status == 0, "python3-numpy is not installed");
  }
  const std::string device = "driver:" + python_command(kToy);
  const TemporaryFolder folder;
};

TEST_F(ToyDriver, IsShortAndPassesTheProtocolTest) {
  EXPECT_LT(std::ranges::count(read_file(source_path(kToy)), '\n'), 100);
  const CommandResult result = run_tilecheck({"devices", "--test", device});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_THAT(result.out, HasSubstr("10 passed, 0 failed, 1 skipped"));
}

TEST_F(ToyDriver, HasItsOwnOpTypeMetricAndPasses) {
  Session session = prepared(Model::from_bytes("a Scale 2\nb Scale 3\nc Relu\n"), device);
  EXPECT_EQ(session.report().metric("ops.count[type=Scale, after=parse]"), 2);
  EXPECT_EQ(session.report().metric("ops.count[type=Scale]"), 1);
  EXPECT_EQ(session.report().metric("energy[op=b]"), 3);
  EXPECT_THAT(session.run({{"x", Tensor({DataType::kFloat32, {4}}, {1, -1, 2, 0})}}).at("y").values(),
              ElementsAre(6, 0, 12, 0));
}

TEST_F(ToyDriver, ASnapshotCatchesAChangeAndNamesTheOp) {
  write_file(folder / "m.toy", "first Scale 2\nsecond Scale 3\n");
  const auto check = [&](const std::string& flag) {
    return run_tilecheck({"check", folder / "m.toy", "--device", device, "--baseline", folder / "m.json", flag});
  };
  ASSERT_EQ(check("--accept").status, 0);
  EXPECT_EQ(check("--option=driver.merge=true").status, 0);
  const CommandResult worse = check("--option=driver.merge=false");
  EXPECT_EQ(worse.status, 1);
  EXPECT_THAT(worse.out, ContainsRegex("energy.*second"));
}

TEST_F(ToyDriver, TheProtocolTestFindsEachPlantedFault) {
  struct Fault {
    const char *from, *to, *finding;
  };
  for (const auto& [from, to, finding] : std::vector<Fault>{
           {R"("protocol": 1, )", "", "FAIL  starts.*\"protocol\" is missing"},
           {R"("perOp": True)", R"("perOp": False)", "FAIL  compiles.*/ops/0/metrics/energy.*perOp"},
           {R"("cycles": CYCLES)", R"("cykles": CYCLES)", "FAIL  reports.*give every op its cycles"},
           {R"(CYCLES[op["type"]])", "numpy.random.randint(10**9)", "FAIL  gives the same.*cycles.total was"},
           {R"({"y": "y.npy"})", "{}", "FAIL  runs.*no outputs"},
           {R"("execution"])", R"("execution", "measuredTime"])", "FAIL  warms up.*\"seconds\" is missing"},
           {R"(, "ops": after)", "", "FAIL  keeps the graph"},
           {"except SyntaxError", "except KeyError", "FAIL  refuses a broken model.*SyntaxError.*fix: reply"},
           {R"({"error": "unknown request", "kind": "input"})", "{}", "FAIL  refuses an unknown request"},
           {"flush=True)\n", "flush=True)\n__import__('time').sleep(600)\n", "FAIL  exits.*had to be killed"},
       }) {
    write_file(folder / "faulty.py", replace_all(read_file(source_path(kToy)), from, to));
    const CommandResult result =
        run_tilecheck({"devices", "--test", str_cat("driver:", kSystemPython, " ", folder / "faulty.py")});
    EXPECT_EQ(result.status, 1) << from;
    EXPECT_THAT(result.out, ContainsRegex(finding));
  }
}

TEST(CppDriver, PassesTheProtocolTestAndRunsOutOfMemory) {
  const std::string device = "driver:'" + build_path("drivers/counting_driver") + "'";
  EXPECT_EQ(run_tilecheck({"devices", "--test", device}).status, 0);
  EXPECT_EQ(prepared(Model::from_bytes("a Blit 65\nb Blit 64\n"), device).report().metric("dma.bursts"), 3);
  EXPECT_THAT([&] { prepared(Model::from_bytes("big Blit 1025\n"), device); },
              Fails<OutOfMemoryError>("sram.*big/data"));
}

TEST(InProcessDevice, Runs) {
  EXPECT_EQ(run_program({build_path("drivers/in_process_device")}).out, "y = 21 in 40 simulated cycles\n");
}

TEST(DevicesCommand, ListsDevicesTargetsAndWhyOneIsUnavailable) {
  const CommandResult result = run_tilecheck({"devices"}, {"TILECHECK_PYTHON=no-such-python"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, ContainsRegex("ipu-model.*onnxruntime.*unavailable: 'no-such-python'.*ipu21 +1,472 tiles"));
}

TEST(DevicesCommand, OurOwnDevicesPassItsTest) {
  for (const char* device : {"ipu-model", "cpu", "none"})
    EXPECT_EQ(run_tilecheck({"devices", "--test", device}).status, 0) << device;
  EXPECT_EQ(run_tilecheck({"devices", "--test", "driver:no-such-board"}).status, 3);
  EXPECT_EQ(run_tilecheck({"devices", "--test", "ipu-modle"}).status, 2);
}

}  // namespace
}  // namespace tilecheck::suite
