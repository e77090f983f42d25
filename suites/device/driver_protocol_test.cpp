#include <thread>

#include "core/base64.h"
#include "device/driver/settings.h"
#include "device/driver_support.h"

namespace tilecheck::suite {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Key;

Session mock(const std::string& fault, const Options& options = {}, const std::string& device = mock_device()) {
  return prepared(Model::from_bytes(fault), device, options);
}
std::string seen(const Session& session, const char* what) { return session.report().data().device.versions.at(what); }
Tensors run(Session& session) { return session.run(random_inputs(session)); }

bool is_running(std::string_view pid) {
  try {
    return read_file(str_cat("/proc/", pid, "/stat")).find(") Z ") == std::string::npos;
  } catch (const InputError&) {
    return false;
  }
}

void expect_all_to_end(const std::string& note) {
  const std::string pids = read_file(note);
  ASSERT_EQ(split(pids, ' ').size(), 3);
  for (const std::string_view pid : split(pids, ' ')) {
    for (int i = 0; i < 2000 && is_running(pid); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    EXPECT_FALSE(is_running(pid)) << pid;
  }
}

TEST(Driver, GetsOptionsDimsShapesAndAnchors) {
  const Options options{.dims = {{"n", 3}}, .shapes = {{"a/x", {3}}}, .anchors = {{"h"}}, .driver = {{"level", "2"}}};
  EXPECT_THAT(
      seen(mock("y", options), "request"),
      HasSubstr(R"("options": {"driver.level": "2"}, "dims": {"n": 3}, "shapes": {"a/x": [3]}, "anchors": ["h"])"));
}

TEST(Driver, AnOptionThatItCannotHonourIsAnError) {
  EXPECT_THAT([] { mock("y", {.tiles_per_ipu = 4}); }, Refuses("cannot honour the option 'tilesPerIPU'"));
  EXPECT_THAT([] { mock("y", {.threads = 1}); }, Refuses("cannot honour the option 'threads'"));
  EXPECT_THAT([] { mock("y", {.plugins = {"p.so"}}); }, Refuses("plug-ins"));
  EXPECT_THAT([] { mock("y", {.shapes = {{"a/x", {5}}}}); }, Refuses("cannot honour the shape 5"));
  EXPECT_THAT([] { mock("y", {.shapes = {{"z", {5}}}}); }, Refuses("no such input"));
  for (const Options& options : {Options{.dims = {{"n", 1}}}, {.anchors = {{"h"}}}, {.driver = {{"level", "2"}}}})
    EXPECT_THAT([&] { mock("y", options, mock_device(R"({"options": []})")); }, Refuses("takes no options"));
}

TEST(Driver, OneProcessServesSessionsThatTakeTurns) {
  Session first = mock("first"), second = mock("second");
  EXPECT_EQ(seen(first, "pid"), seen(second, "pid"));
  const Tensors inputs{{"a/x", Tensor({DataType::kFloat32, {2}}, {10, 11})}};
  EXPECT_THAT(first.run(inputs).at("first").values(), ElementsAre(10, 11));
  EXPECT_THAT(run(second), ElementsAre(Key("second")));
}

TEST(Driver, DiagnosticsAreACompileErrorAndLeaveItRunning) {
  const std::string pid = seen(mock("y"), "pid");
  const std::string refusal = R"({"error": "3:1: no such op", "kind": "compile", "fix": "use Relu"})";
  EXPECT_THAT([&] { mock(refusal); }, Fails<CompileError>("3:1: no such op\n  fix: use Relu"));
  EXPECT_THAT([&] { mock(refusal, {.compile_engine = false}); }, Fails<CompileError>("no such op"));
  EXPECT_EQ(seen(mock("y"), "pid"), pid);
}

TEST(Driver, EachFailureIsADeviceErrorAndThenItRestarts) {
  Session bystander = mock("bystander");
  for (const auto& entry : std::vector<std::pair<std::string, std::string>>{
           {"crash", "killed by signal 9.* during compile.*last words.*about to fall over"},
           {"exit", "exited with status 1.*no licence"},
           {"chatter", "wrote 'Compiling...'.*mock is starting.*standard error"},
           {"{oops", "the reply to compile: is not valid JSON"},
           {"{}", "has no 'inputs'"},
           {"{\"inputs\": []}\n{}", "wrote '\\{\\}' after its last reply"},
           {R"({"error": "the board is on fire"})", "failed during compile: the board is on fire"},
           {R"({"inputs": [{"name": "x", "dtype": "flaot32", "shape": []}]})", "/inputs/0/dtype.*'float32'"},
           {R"({"inputs": [{"name": "x", "dtype": "int8", "shape": [-1]}]})", "/inputs/0/shape"},
           {"bad report", "the reply to report: /report/compilation/ops/1/name: 'op' is used twice"},
           {"bad run", "the reply to run: /ops: 'other' is not defined"},
           {"one time", "/seconds: has 1 samples, but repeat was 2"},
           {"no output", "y.npy"},
           {"bad output", "y.npy"},
       }) {
    const std::string pid = seen(mock("y"), "pid");
    const auto use = [&] {
      Session session = mock(entry.first, {.repeat = 2});
      run(session);
    };
    EXPECT_THAT(use, Fails<DeviceError>(entry.second)) << entry.first;
    EXPECT_FALSE(is_running(pid)) << entry.first;
  }
  EXPECT_THAT(run(bystander), ElementsAre(Key("bystander")));
}

TEST(Driver, AFloodOnStandardErrorDoesNotBlockIt) { EXPECT_EQ(mock("noisy").report().metric("ops.count"), 1); }

TEST(Driver, AHangTimesOutAndLeavesNoProcess) {
  const TemporaryFolder folder;
  mock("y");
  const ScopedVariable limit("TILECHECK_DRIVER_TIMEOUT", "2");
  EXPECT_THAT([&] { mock("hang", {.driver = {{"note", folder / "pids"}}}); },
              Fails<DeviceError>("timed out after 2 s during compile.*waiting for the board"));
  expect_all_to_end(folder / "pids");
}

TEST(Driver, KillingTilecheckLeavesNoProcess) {
  const TemporaryFolder folder;
  write_file(folder / "model", "hang");
  const char* script = R"("$@" & for _ in $(seq 3000); do [ -e "$NOTE" ] || sleep 0.01; done; kill -9 $!)";
  run_program({"sh", "-c", script, "sh", build_path("tilecheck"), "compile", folder / "model", "--device",
               mock_device(), "--option", "driver.note=" + folder / "pids"},
              {"NOTE=" + folder / "pids"});
  expect_all_to_end(folder / "pids");
}

TEST(Driver, OnlyAnAbsentOneIsUnavailable) {
  EXPECT_THAT([] { open_device("driver:no-such-board -v"); },
              Fails<DeviceUnavailableError>("'no-such-board' cannot be"));
  EXPECT_THAT([] { open_device("driver:env no-such-board"); }, Fails<DeviceUnavailableError>("status 127"));
  EXPECT_THAT([] { open_device(mock_device(R"({"error": "no SDK", "kind": "unavailable"})")); },
              Fails<DeviceUnavailableError>("no SDK"));
  // A skip would hide a broken driver.
  for (const std::string& broken : {std::string("driver:false"), mock_device(R"({"protocol": 2})"),
                                    mock_device(R"({"capabilities": ["ownPasses"]})")}) {
    EXPECT_THAT([&] { open_device(broken); }, ::testing::Throws<DeviceError>());
    EXPECT_THAT([&] { open_device(broken); }, ::testing::Not(::testing::Throws<DeviceUnavailableError>()));
  }
}

TEST(Driver, OneThatOnlyCompilesDoesNotRun) {
  Session session = mock("{}", {}, mock_device(R"({"capabilities": []})"));
  EXPECT_EQ(session.report().metric("ops.count[type=Copy]"), 1);
  EXPECT_THAT([&] { session.run({}); }, Refuses("does not run them"));
}

TEST(Driver, AStartedOneIsItsCallersOwnAndEndsWithIt) {
  const TemporaryFolder folder;
  const ScopedVariable locks("TILECHECK_LOCK_DIR", folder.path());
  std::string pid;
  {
    Session first(Model::from_bytes("y"), start_device(mock_device(), "a"));
    Session second(Model::from_bytes("y"), start_device(mock_device(), "b"));
    first.prepare();
    second.prepare();
    EXPECT_EQ(seen(first, "board") + seen(second, "board"), "ab");
    pid = seen(first, "pid");
    EXPECT_NE(pid, seen(second, "pid"));
  }
  EXPECT_FALSE(is_running(pid));
  write_file(folder / "model", "y");
  const std::vector<std::string> job{"compile", folder / "model", "--device", mock_device()};
  EXPECT_EQ(run_tilecheck(job, {"TILECHECK_BOARD_WAIT=0.1", "TILECHECK_BOARD=a"}).status, 0);
}

TEST(Driver, ARuleOnTimeTakesTheEstimateOfOneThatOnlyCompiles) {
  const TemporaryFolder folder;
  write_file(folder / "model", R"({"inputs": []})");
  const auto check = [&](const char* rule) {
    const std::string device = mock_device(R"({"capabilities": ["cycles"]})");
    return run_tilecheck(
               {"check", folder / "model", "--device", device, "--option", "driver.cycles=2000", "--expect", rule})
        .status;
  };
  EXPECT_EQ(check("time.total == 2 ms"), 0);
  EXPECT_EQ(check("time.total < 1 ms"), 1);
}

TEST(DriverCommand, IsSplitAsAShellWould) {
  EXPECT_THAT(driver::command_words(R"( a  'b c' "d \"e\" \n" f\ g '' $h x{board} )", "1; rm"),
              ElementsAre("a", "b c", R"(d "e" \n)", "f g", "", "$h", "x1; rm"));
  EXPECT_THAT([] { driver::command_words("a 'b", ""); }, Refuses("never closed"));
  EXPECT_THAT([] { driver::command_words(" ", ""); }, Refuses("needs a command"));
  EXPECT_THAT([] { driver::command_words("a {board}", ""); }, Refuses("TILECHECK_BOARD"));
}

TEST(DriverBoard, IsNamedToTheDriverAndLockedAgainstOtherJobs) {
  const TemporaryFolder folder;
  write_file(folder / "model", "y");
  const ScopedVariable locks("TILECHECK_LOCK_DIR", folder.path()), board("TILECHECK_BOARD", "rack/1");
  const Session session = mock("y", {}, mock_device(R"({"name": "on {board}"})"));
  EXPECT_EQ(session.device().name, "on rack/1");
  EXPECT_EQ(seen(session, "board"), "rack/1");
  EXPECT_EQ(seen(mock("y"), "board"), "rack/1");  // A second driver of this process shares the lock.

  const std::vector<std::string> job{"compile", folder / "model", "--device", mock_device()};
  const CommandResult same = run_tilecheck(job, {"TILECHECK_BOARD_WAIT=0.1"});
  EXPECT_EQ(same.status, 3);
  EXPECT_THAT(same.err, HasSubstr("another job still holds the board 'rack/1'"));
  EXPECT_EQ(run_tilecheck(job, {"TILECHECK_BOARD_WAIT=0.1", "TILECHECK_BOARD=rack/2"}).status, 0);
}

TEST(DriverBoard, JobsTakeTurns) {
  const TemporaryFolder folder;
  write_file(folder / "model", "slow");  // It crashes if another is at work.
  std::vector<CommandResult> results(3);
  std::vector<std::thread> jobs;
  for (CommandResult& result : results)
    jobs.emplace_back([&] {
      result = run_tilecheck(
          {"compile", folder / "model", "--device", mock_device(), "--option", "driver.note=" + folder / "busy"},
          {"TILECHECK_BOARD=b", "TILECHECK_LOCK_DIR=" + folder.path()});
    });
  for (std::thread& job : jobs) job.join();
  for (const CommandResult& result : results) EXPECT_EQ(result.status, 0) << result.err;
}

TEST(DriverRemote, TheRelayCarriesFilesOfManyChunks) {
  const TemporaryFolder here, there;
  const ScopedVariable scratch("TMPDIR", here.path());
  write_file(here / "model", "y");
  const Model model = Model::load(here / "model");
  EXPECT_THAT([&] { prepared(model, remote_device(mock_command(), there.path(), here.path())); },
              Fails<DeviceError>("No such file"));
  const std::string device = remote_device(relayed(mock_command()), there.path(), here.path());
  Session session = prepared(model, device, {.dims = {{"n", 1'000'001}}});
  const Tensors inputs = random_inputs(session);
  EXPECT_TRUE(session.run(inputs).at("y").values() == inputs.at("a/x").values());
}

TEST(DriverRemote, Base64HasTheExamplesOfItsRfc) {
  for (const auto& [bytes, text] : std::map<std::string, std::string>{
           {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foo", "Zm9v"}, {"foobar", "Zm9vYmFy"}}) {
    EXPECT_EQ(to_base64(bytes), text);
    EXPECT_EQ(from_base64(text), bytes);
  }
  for (const char* wrong : {"Zg=", "Z===", "Zm9*"}) EXPECT_FALSE(from_base64(wrong)) << wrong;
}

}  // namespace
}  // namespace tilecheck::suite
