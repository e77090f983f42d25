// A command loses no file, and does not let a file's text steer the terminal.
#include <tilecheck/report_builder.h>

#include <filesystem>

#include "core/files.h"
#include "core/text.h"
#include "support/models.h"

namespace tilecheck::suite {
namespace {

class Safety : public ::testing::Test {
 protected:
  Safety() {
    random_model(1).save(model);
    compile(random_model(1)).save(report);
    write_file(gate, "[net]\nmodel = r.json\n");
  }

  const TemporaryFolder folder;
  const std::string model = folder / "m.onnx", report = folder / "r.json", gate = folder / "gate.rules";
};

TEST_F(Safety, NoCommandWritesOverAFileThatItReads) {
  const std::string link = folder / "link", history = folder / "h.db";
  std::filesystem::create_symlink(report, link);
  ASSERT_EQ(run_tilecheck({"history", "add", "--db", history, report}).status, 0);
  const auto contents = [&] { return read_file(model) + read_file(report) + read_file(gate) + read_file(history); };
  const std::string before = contents();
  for (const std::vector<std::string>& command :
       std::vector<std::vector<std::string>>{{"show", report, "-o", folder / "./r.json"},
                                             {"show", report, "-o", link},
                                             {"diff", model, report, "-o", report},
                                             {"compile", model, "--ir", model},
                                             {"run", model, "--report", model},
                                             {"check", report, "--junit", report},
                                             {"check", gate, "--markdown", report},
                                             {"check", "--rules", gate, "--junit", gate},
                                             {"poprt", "--input_model", model, "--output_model", model},
                                             {"history", "export", "--db", history, "-o", history},
                                             {"history", "gate", "--db", history, "--junit", history}}) {
    const CommandResult result = run_tilecheck(command);
    EXPECT_EQ(result.status, 2) << join(command, " ");
    EXPECT_THAT(result.err, ::testing::HasSubstr("will not be written over")) << join(command, " ");
    ASSERT_EQ(contents(), before) << join(command, " ");
  }
  EXPECT_EQ(run_tilecheck({"check", report, "--junit", folder / "x", "--markdown", folder / "./x"}).status, 2);
  EXPECT_EQ(run_tilecheck({"check", report, "--junit", "/dev/stdout", "--markdown", "/dev/stdout"}).status, 0);
}

TEST_F(Safety, NorOverAModelsInputsOrWeights) {
  const std::string weights = folder / "w.data", input = folder / "in/y.npy";
  write_file(weights, std::string(4, '\0'));
  onnx_text(declare("input", "x", {"1"}) + node("Add", "x,w", "y") + declare("output", "y", {"1"}) +
            "initializer { name: 'w' data_type: 1 dims: 1 data_location: EXTERNAL "
            "external_data { key: 'location' value: 'w.data' } }")
      .save(model);
  save_npy(input, floats({1}, {7}));
  save_npy(folder / "in/x.npy", floats({1}, {7}));
  for (const std::vector<std::string>& command : std::vector<std::vector<std::string>>{
           {"compile", model, "--report", weights},
           {"run", model, "--input", "x=" + input, "--outputs", folder / "in"},
           {"run", model, "--inputs", folder / "in", "--report", folder / "in/x.npy"},
           {"check", report, "--baseline", folder / "s.json", "--accept", "--junit", folder / "s.json"}})
    EXPECT_THAT(run_tilecheck(command).err, ::testing::HasSubstr("will not be written over")) << join(command, " ");
  EXPECT_EQ(run_tilecheck({"run", model, "--inputs", folder / "in", "--outputs", folder / "in"}).status, 0);
}

TEST_F(Safety, FilesAreWrittenEvenIfStandardOutputIsGone) {
  const CommandResult result = run_program(
      {"sh", "-c", R"("$0" check "$1" --junit "$2" >/dev/full)", build_path("tilecheck"), report, folder / "j.xml"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, ::testing::HasSubstr("standard output: cannot write"));
  EXPECT_THAT(read_file(folder / "j.xml"), ::testing::HasSubstr("</testsuites>"));
}

TEST_F(Safety, ControlCharactersInNamesDoNotReachTheTerminal) {
  ReportBuilder("\x1B[2Jnpu", Figures::kCounted)
      .add_op({.name = "a\x1B]0;title\a\u009B\r", .type = "Conv", .cycles = Cycles{9}})
      .build()
      .save(folder / "odd.json");
  const std::string odd = folder / "odd.json";
  for (const std::vector<std::string>& command :
       std::vector<std::vector<std::string>>{{"show", odd},
                                             {"metrics", odd},
                                             {"diff", odd, report},
                                             {"check", odd, "--expect", "cycles.total < 1"},
                                             {"check", odd, "--expect", "memory.peak < 1"}}) {
    const CommandResult result = run_tilecheck(command);
    EXPECT_THAT(result.out + result.err, ::testing::HasSubstr("\\x1B[2Jnpu")) << join(command, " ");
    EXPECT_EQ((result.out + result.err).find_first_of("\x1B\a\r\x9B"), std::string::npos) << join(command, " ");
  }
}

}  // namespace
}  // namespace tilecheck::suite
