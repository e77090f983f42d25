// One rules file for several sizes, devices and references.
#include "core/files.h"
#include "core/text.h"
#include "support/quantised_models.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class GateFile : public ::testing::Test {
 protected:
  void SetUp() override {
    layer_stack().save(folder / "float.onnx");
    layer_stack({.is_quantised = true, .wrong_weight_scale = 1}).save(folder / "spoilt.onnx");
    onnx_text(declare("input", "x", {"2"}) + node("Relu", "x", "y") + "output { name: 'y' }")
        .save(folder / "static.onnx");
  }

  CommandResult tilecheck(std::vector<std::string> words) const {
    words.insert(words.begin(), {"env", "-C", folder.path(), build_path("tilecheck")});
    return run_program(words);
  }

  CommandResult gate(const std::string& rules, std::vector<std::string> flags = {}) const {
    write_file(folder / "tilecheck.rules", rules);
    flags.insert(flags.begin(), "check");
    return tilecheck(flags);
  }

  TemporaryFolder folder;
};

// A row of the stack takes 4 * 32 * 32 MACs.
TEST_F(GateFile, AListGivesAVerdictAndABaselineForEachSize) {
  const std::string rules = "[net]\nmodel = float.onnx\ndim = batch=1, 2,4\nmodel.macs <= 8192\n";
  EXPECT_THAT(gate(rules).out, AllOf(HasSubstr("net at batch=4\n  FAIL"), HasSubstr("2 passed, 1 failed")));
  gate(rules, {"--accept"});
  for (const char* size : {"1", "2", "4"})
    EXPECT_TRUE(file_exists(folder / str_cat("baselines/net.batch-", size, ".ipu-model.json"))) << size;
  EXPECT_THAT(gate("[net]\nmodel = float.onnx\nshape = x=1x32,4x32\nmodel.macs <= 8192\n").out,
              AllOf(HasSubstr("net at x=4x32\n"), HasSubstr("model.macs is 16,384"), HasSubstr(" 1 failed")));
  EXPECT_EQ(gate("[net]\nmodel = float.onnx\nshape = x=2,32\nmodel.macs == 8192\n").status, 0) << "this is one shape";
}

TEST_F(GateFile, ADimensionIsWorkedOutFromOthers) {
  EXPECT_THAT(gate("dim = batch=users*beams+1\n[net]\nmodel = float.onnx\ndim = users=1,2\ndim = beams=3\n"
                   "on users=1: model.macs == 16384\non users=2: model.macs == 28672\n")
                  .out,
              HasSubstr("2 passed\n"));
  for (const auto& [dims, error] : {std::pair{"batch=a+1", "no dimension 'a'"},
                                    {"batch=3/2", "which is 1.5"},
                                    {"batch=batch+1", "no dimension 'batch'"},
                                    {"batch=1-2", "which is -1"},
                                    {"batch=1,024", "may be one number or a list"},
                                    {"batch=1,,2", "whole number"}})
    EXPECT_THAT(tilecheck({"check", "float.onnx", "--dim", dims}).err, HasSubstr(error)) << dims;
  EXPECT_THAT(tilecheck({"compile", "float.onnx", "--dim", "batch=1,2"}).err, HasSubstr("only `check` takes a list"));
}

TEST_F(GateFile, AStaticModelIgnoresACommonDimensionButNotAMistake) {
  const std::string models = "ops.count >= 1\n[net]\nmodel = float.onnx\n[fixed]\nmodel = static.onnx\n";
  EXPECT_THAT(gate("dim = batch=1,2\n" + models).out, HasSubstr("3 passed\n"));
  EXPECT_EQ(gate("dim = batch=1\n" + models, {"--only", "fixed"}).status, 0);
  EXPECT_EQ(gate("dim = batch=1\n" + models + "dim = batch=2\n").status, 2) << "its own section asks for it";
  EXPECT_EQ(gate("dim = batch=1\ndim = bacth=1,2\n" + models).status, 2);
}

TEST_F(GateFile, EachSizeThatARuleListsMustBeChecked) {
  const std::string net = "[net]\nmodel = float.onnx\ndim = batch=1,16\n";
  EXPECT_EQ(gate(net + "on batch=1, batch=16: model.macs <= 8192\n").status, 1);
  const CommandResult slip = gate(net + "on batch=1, batch=61: model.macs <= 8192\n");
  EXPECT_EQ(slip.status, 2);
  EXPECT_THAT(slip.err, HasSubstr("at batch=61"));
}

TEST_F(GateFile, ARuleMayBeForOneDeviceButNotForNone) {
  const std::string net = "[net]\nmodel = static.onnx\ndevice = ipu-model\ndevice = none\nops.count == 1\n";
  EXPECT_THAT(gate(net + "on ipu-model: cycles.total < 1\n").out,
              AllOf(HasSubstr("2 passed, 1 failed"), Not(HasSubstr("could not"))));
  EXPECT_THAT(gate(net + "on cpu: ops.count == 0\n").err,
              AllOf(HasSubstr("tilecheck.rules:6"), HasSubstr("never be judged")));
  EXPECT_THAT(gate(net + "on batch=3: ops.count == 0\n").err, HasSubstr("never be judged"));
  EXPECT_THAT(gate(net + "on ipu-modle: ops.count == 0\n").err, HasSubstr("ipu-model"));
  const CommandResult narrowed = gate(net + "on ipu-model: cycles.total < 1\n", {"--device", "none"});
  EXPECT_EQ(narrowed.status, 0);
  EXPECT_THAT(narrowed.err, HasSubstr("was not judged"));
  EXPECT_EQ(
      tilecheck({"check", "static.onnx", "--expect", "on cpu: ops.count == 0", "--expect", "ops.count == 1"}).status,
      2);
}

TEST_F(GateFile, ComparesWithAReferenceOrWithStoredOutputsAtEachSize) {
  EXPECT_THAT(gate("reference = float.onnx\n[net]\nmodel = spoilt.onnx\ndim = batch=4\naccuracy.max_error < 0.1\n").out,
              HasSubstr("first part in layers.1.dense"));
  for (const std::int64_t batch : {1, 3}) {
    save_npy(folder / str_cat(batch, "/in/x.npy"), Tensor::random(f32({batch, 32}), 1));
    ASSERT_EQ(
        tilecheck({"run", "float.onnx", "--inputs", str_cat(batch, "/in"), "--outputs", str_cat(batch, "/out")}).status,
        0);
  }
  EXPECT_THAT(
      gate("dim = batch=1,3\ninputs = {batch}/in\nexpected = {batch}/out\naccuracy.max_error < 0.001\n"
           "[good]\nmodel = float.onnx\n[bad]\nmodel = spoilt.onnx\n")
          .out,
      AllOf(HasSubstr("good at batch=3\n  ok"), HasSubstr("bad at batch=1\n  FAIL"), HasSubstr("2 passed, 2 failed")));
  EXPECT_THAT(tilecheck({"run", "spoilt.onnx", "--inputs", "3/in", "--reference", "float.onnx"}).out,
              HasSubstr("parts in layers.1.dense"));
}

TEST_F(GateFile, AComparisonThatWouldNotHappenIsAnError) {
  const auto error_of = [&](std::vector<std::string> words) {
    words.insert(words.begin(), "check");
    const CommandResult result = tilecheck(words);
    EXPECT_EQ(result.status, 2) << join(words, " ");
    return result.err;
  };
  const std::string rule = "--expect=accuracy.cosine > 0.9";
  make_folders(folder / "empty");
  EXPECT_THAT(error_of({"static.onnx", "--reference", "static.onnx"}), HasSubstr("no rule compares"));
  EXPECT_THAT(error_of({"static.onnx", rule}), HasSubstr("--reference MODEL"));
  EXPECT_THAT(error_of({"static.onnx", "--expected", "empty", rule}), HasSubstr("not a folder of .npy"));
  EXPECT_THAT(error_of({"static.onnx", "--inputs", "empty", "--reference", "static.onnx", rule}),
              HasSubstr("none of the model's"));
  EXPECT_THAT(error_of({"static.onnx", "--reference", "float.onnx", rule}), HasSubstr("the reference"));
  tilecheck({"run", "static.onnx", "--reference", "static.onnx", "--report", "r.json"});
  EXPECT_EQ(tilecheck({"check", "r.json", rule}).status, 0);
  EXPECT_THAT(error_of({"r.json", "--reference", "float.onnx", rule}), HasSubstr("is not a model"));
}

TEST_F(GateFile, EachReferenceNeedsARule) {
  const std::string judged = "dim = batch=1\nreference = float.onnx\n[a]\nmodel = float.onnx\naccuracy.cosine > 0.9\n";
  EXPECT_EQ(gate(judged + "[b]\nmodel = static.onnx\nreference = static.onnx\nops.count >= 1\n").status, 2);
  EXPECT_THAT(gate(judged + "[b]\nmodel = spoilt.onnx\nops.count >= 1\n").err, HasSubstr("b: no rule compares"));
  EXPECT_THAT(tilecheck({"check", "static.onnx", "--reference", "static.onnx", "--expect=outputs.nonfinite == 0"}).err,
              HasSubstr("warning: static.onnx: no rule compares"));
}

TEST_F(GateFile, AnExecutableIsComparedWithAReference) {
  ASSERT_EQ(tilecheck({"compile", "spoilt.onnx", "--dim", "batch=2", "--executable", "net.exe"}).status, 0);
  EXPECT_EQ(tilecheck({"check", "net.exe", "--reference", "float.onnx", "--expect=accuracy.max_error < 0.01"}).status,
            1);
}

TEST_F(GateFile, AFolderOfInputsMustHoldOne) {
  save_npy(folder / "in/X.npy", floats({2}, {1, 2}));
  for (const char* command : {"verify", "run"})
    EXPECT_THAT(tilecheck({command, "static.onnx", "--inputs", "in"}).err, HasSubstr("as in x.npy")) << command;
}

TEST_F(GateFile, ASavedReportIsOfItsOwnDeviceAndSizes) {
  ASSERT_EQ(tilecheck({"compile", "static.onnx", "--device", "cpu", "--report", "cpu.json"}).status, 0);
  write_file(folder / "shared.rules", "on cpu: ops.count == 0\non ipu-model: cycles.total < 1\n");
  EXPECT_THAT(tilecheck({"check", "cpu.json", "--rules", "shared.rules"}).out, HasSubstr("0 passed, 1 failed\n"));
  EXPECT_EQ(tilecheck({"check", "cpu.json", "--device", "cpu"}).status, 0);
  EXPECT_THAT(tilecheck({"check", "cpu.json", "--device", "none"}).err, HasSubstr("of cpu, not of none"));
  EXPECT_THAT(tilecheck({"check", "cpu.json", "--precision", "fp16"}).err, HasSubstr("change no figure"));
  write_file(folder / "net.pt2", std::string("PK\3\4", 4) + "for a driver");
  EXPECT_THAT(tilecheck({"check", "net.pt2", "--precision", "fp16"}).err, Not(HasSubstr("change no figure")));

  const std::string both = "device = none\ndim = batch=1,2\n[net]\nmodel = float.onnx\n[saved]\nmodel = cpu.json\n";
  EXPECT_EQ(gate(both).status, 0) << "the common settings are for the model";
  EXPECT_EQ(gate(both + "device = ipu-model\n").status, 2);
  EXPECT_EQ(gate(both + "dim = batch=1,9\n").status, 2);
}

TEST_F(GateFile, ASizeThatIsGivenTwiceGetsAWarning) {
  EXPECT_THAT(tilecheck({"check", "float.onnx", "--dim", "batch=9", "--dim", "batch=1"}).err,
              HasSubstr("batch=FIRST,SECOND"));
  const std::string net = "dim = batch=1\n[net]\nmodel = float.onnx\ndim = batch=2\n";
  EXPECT_THAT(gate(net).err, Not(HasSubstr("twice")));
  EXPECT_THAT(gate(net + "dim = batch=3\n").err, HasSubstr("tilecheck.rules:5: the dim 'batch' is given twice"));
}

TEST_F(GateFile, BaselinesAreNotLostUnseen) {
  ASSERT_EQ(gate("[old]\nmodel = static.onnx\n", {"--accept"}).status, 0);
  EXPECT_EQ(gate("baselines = basleines\n[old]\nmodel = static.onnx\n").status, 1);
  EXPECT_THAT(gate("[new]\nmodel = static.onnx\nops.count == 1\n").err, HasSubstr("of no section, such as old."));
}

TEST_F(GateFile, FitAnswersForPeopleAndForPrograms) {
  EXPECT_THAT(tilecheck({"fit", "float.onnx", "--grow", "batch", "--tiles", "1"}).out,
              AllOf(HasSubstr("It fits on 1 IPU up to batch="), HasSubstr("simulated"), HasSubstr("too little")));
  EXPECT_THAT(tilecheck({"fit", "static.onnx", "--json"}).out, HasSubstr("\"ipus\": 1"));
  const CommandResult never = tilecheck({"fit", "float.onnx", "--dim", "batch=100000", "--tiles", "1", "--json"});
  EXPECT_EQ(never.status, 1);
  EXPECT_THAT(never.out, Not(HasSubstr("\"ipus\"")));
}

}  // namespace
}  // namespace tilecheck::suite
