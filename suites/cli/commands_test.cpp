// The commands that compile and run, as a user types them.
#include "core/files.h"
#include "core/text.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Commands : public ::testing::Test {
 protected:
  Commands() {
    onnx_text(declare("input", "a/x", {"n"}) + "initializer { name: 'w' data_type: 1 float_data: 10 } " +
              node("Add", "a/x,w", "s") + node("Relu", "s", "y") + declare("output", "y", {"n"}))
        .save(model);
    save_npy(folder / "in/a%2Fx.npy", floats({3}, {1, 2, -30}));
  }

  static std::string expect(int status, const std::vector<std::string>& arguments) {
    const CommandResult result = run_tilecheck(arguments);
    EXPECT_EQ(result.status, status) << join(arguments, " ") << "\n" << result.err;
    return result.out + result.err;
  }

  const TemporaryFolder folder;
  const std::string model = folder / "m.onnx";
};

TEST_F(Commands, RunBindsDimensionsFromItsInputsAndSaysWhenTheyAreRandom) {
  expect(0, {"run", model, "--inputs", folder / "in", "--outputs", folder / "out", "--anchor", "s"});
  EXPECT_THAT(load_npy(folder / "out/y.npy").values(), ElementsAre(11, 12, 0));
  EXPECT_THAT(load_npy(folder / "out/s.npy").values(), ElementsAre(11, 12, -20));
  EXPECT_THAT(expect(0, {"run", model, "--dim", "n=2"}),
              AllOf(HasSubstr("seeded random values for 'a/x'"), HasSubstr("(ipu-model, simulated)")));
  EXPECT_THAT(expect(2, {"run", model}), HasSubstr("--dim n=N"));
  EXPECT_THAT(expect(2, {"run", model, "--dim", "n=2", "--inputs", folder / "in"}), HasSubstr("[3] was given"));
}

TEST_F(Commands, EveryFileIsToldApartByContent) {
  expect(0, {"compile", model, "--dim", "n=3", "--executable", folder / "a.json", "--report", folder / "b.onnx", "--ir",
             folder / "ir.json", "--ir-after", "deadCode"});
  const std::string metrics = expect(0, {"metrics", model, "--dim", "n=3", "--json"});
  EXPECT_EQ(expect(0, {"metrics", folder / "a.json", "--json"}), metrics);
  EXPECT_EQ(expect(0, {"metrics", folder / "b.onnx", "--json"}), metrics);
  EXPECT_THAT(read_file(folder / "ir.json"), HasSubstr("\"Relu\""));
  write_file(folder / "other.popef",
             "\x7F"
             "ELF and so on");
  EXPECT_THAT(expect(2, {"run", folder / "other.popef"}), HasSubstr("is not a tilecheck executable"));
}

TEST_F(Commands, AnExecutableRefusesFlagsThatWouldNeedACompile) {
  expect(0, {"compile", model, "--dim", "n=3", "--executable", folder / "m.exe"});
  expect(0, {"run", folder / "m.exe", "--dim", "n=3", "--inputs", folder / "in"});
  EXPECT_THAT(expect(2, {"run", folder / "m.exe", "--tiles", "4"}), HasSubstr("tilesPerIPU"));
  EXPECT_THAT(expect(2, {"metrics", folder / "m.exe", "--device", "cpu"}), HasSubstr("was compiled for ipu-model"));
}

TEST_F(Commands, AModelThatDoesNotFitGetsItsReportAndAdvice) {
  EXPECT_THAT(expect(1, {"compile", model, "--dim", "n=1000000", "--tiles", "4", "--report", folder / "r.cbor"}),
              AllOf(HasSubstr("Out of memory on tile"), HasSubstr("--dim n=500000")));
  EXPECT_FALSE(Report::load(folder / "r.cbor").fits());
}

TEST_F(Commands, MisspellingsNameTheNearest) {
  EXPECT_THAT(expect(2, {"complie", model}), HasSubstr("did you mean 'compile'?"));
  EXPECT_THAT(expect(2, {"compile", model, "--tile", "4"}), HasSubstr("did you mean '--tiles'?"));
  EXPECT_THAT(expect(2, {"compile", model, "--device", "ipu-modle"}), HasSubstr("did you mean 'ipu-model'?"));
}

TEST_F(Commands, VerifyFindsAWrongPattern) {
  const std::vector<std::string> common{"verify",      model,      "--inputs",
                                        folder / "in", "--plugin", build_path("plugins/replace_relu_with_neg.so")};
  expect(0, common);
  std::vector<std::string> wrong = common;
  wrong.insert(wrong.end(), {"--option", "passes.ReplaceReluWithNeg=true"});
  EXPECT_THAT(expect(1, wrong), HasSubstr("first after pass 'ReplaceReluWithNeg'"));
}

TEST_F(Commands, PoprtTakesItsFlagsAndNamesThoseThatAreNotModelled) {
  expect(0, {"poprt",
             "-i",
             model,
             "--input_shape",
             "a/x=3",
             "--output_dir",
             folder / "out",
             "--output_model=o.onnx",
             "--export_popef",
             "--run",
             "--precision",
             "fp16",
             "--fp16_skip_op_types",
             "Relu",
             "--skip_passes",
             "inPlace,deadCode",
             "--ipu_version",
             "ipu21",
             "--compiler_options",
             "num_ipus=2",
             "partials_type=float",
             "available_memory_proportion=0.3",
             "batches_per_step=2"});
  const Report report = Session::load_executable(folder / "out/executable.popef").report();
  EXPECT_EQ(report.compilation().target->architecture, "ipu21");
  EXPECT_EQ(report.compilation().target->ipus, 2);
  EXPECT_THAT(op_types(compile(Model::load(folder / "out/o.onnx"), {.passes = {{"fuseActivation", false}}})),
              ElementsAre("Cast", "Add", "Cast", "Relu"));
  EXPECT_THAT(expect(0, {"poprt", "--list_all_passes"}), HasSubstr("foldBatchNorm"));
  EXPECT_THAT(expect(2, {"poprt", "-i", model, "--convert_version", "11"}),
              HasSubstr("PopRT's flag --convert_version is not modelled"));
  EXPECT_THAT(expect(2, {"poprt", "-i", model, "--compiler_options", "stream_buffering_depth=32"}),
              HasSubstr("stream_buffering_depth is not modelled"));
}

TEST_F(Commands, TheOptimisedModelsOfRandomGraphsPassOnnxsChecker) {
  SUITE_NEEDS(run_program({"/usr/bin/python3", "-c", "import onnx"}).status == 0, "python3-onnx is not installed");
  std::vector<std::string> command{
      "/usr/bin/python3", "-c",
      "import onnx, sys\nfor path in sys.argv[1:]: onnx.checker.check_model(onnx.load(path), full_check=True)"};
  for (int seed = 0; seed < 20; ++seed) {
    Session session(random_model(seed), "none",
                    {.precision = seed % 2 == 0 ? Precision::kFloat16 : Precision::kAsStored});
    session.prepare();
    session.optimised_model().save(command.emplace_back(folder / str_cat(seed, ".onnx")));
  }
  const CommandResult result = run_program(command);
  EXPECT_EQ(result.status, 0) << result.err;
}

}  // namespace
}  // namespace tilecheck
