#include <tilecheck/builder.h>

#include "core/closeness.h"
#include "device/driver_support.h"
#include "model/external_files.h"
#include "support/models.h"

namespace tilecheck::suite {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class OnnxRuntime : public ::testing::Test {
 protected:
  void SetUp() override {
    try {
      open_device("onnxruntime");
    } catch (const DeviceUnavailableError& error) {
      SUITE_NEEDS(false, error.what());
    }
  }

  // y = x * w, for x of n by 2, with w = [2, 3] in weights/w.bin.
  bool write_external_model(const std::string& location = "weights/w.bin") const {
    const char* code = R"(
import numpy, onnx.parser, os, sys
model = onnx.parser.parse_model('<ir_version: 7, opset_import: ["" : 13]> g (float[n,2] x) => (float[n,2] y) { y = Mul(x, w) }')
w = model.graph.initializer.add(name="w", data_type=1, dims=[2], data_location=1)
w.external_data.add(key="location", value=sys.argv[2])
os.chdir(sys.argv[1])
os.makedirs("weights", exist_ok=True)
numpy.float32([2, 3]).tofile("weights/w.bin")
open("m.onnx", "wb").write(model.SerializeToString())
)";
    return run_program({kSystemPython, "-c", code, folder.path(), location}).status == 0;
  }

  const TemporaryFolder folder;
};

// Two convolutions with a residual sum, which ONNX Runtime fuses and may give another layout.
Model residual_block() {
  Builder b;
  const auto conv = [&](const TensorRef& x, const std::string& name) {
    return b.conv(x, b.weight(name + ".w", {DataType::kFloat32, {16, 16, 1, 1}}), {}, name);
  };
  const TensorRef h = b.relu(conv(b.input("x", {DataType::kFloat32, {1, 16, 8, 8}}), "conv1"), "relu1");
  b.output(b.relu(b.add(conv(h, "conv2"), h, "sum"), "relu2"));
  return b.model();
}

TEST_F(OnnxRuntime, PassesTheProtocolTestAndIsNotHardware) {
  EXPECT_THAT(run_tilecheck({"devices", "--test", "onnxruntime:cpu"}).out, HasSubstr("11 passed, 0 failed"));
  EXPECT_EQ(open_device("onnxruntime")->info().capabilities, kExecution | kMeasuredTime);
}

TEST_F(OnnxRuntime, AgreesWithTheSimulatorOnOutputsAndAnchors) {
  const Options options{.anchors = {{"conv2"}}};
  Session theirs = prepared(residual_block(), "onnxruntime", options);
  Session ours = prepared(residual_block(), "ipu-model", options);
  const Tensors actual = theirs.run(random_inputs(ours)), expected = ours.run(random_inputs(ours));
  for (const char* name : {"relu2", "conv2"})
    EXPECT_EQ(difference(actual.at(name), expected.at(name), {.absolute = 1e-5}), std::nullopt);
}

TEST_F(OnnxRuntime, FusedOpsKeepTheirSources) {
  const Report report = prepared(residual_block(), "onnxruntime", {.debug = {.retain_pass_ir = true}}).report();
  EXPECT_EQ(report.metric("ops.count[type=Relu, after=none]"), 2);
  EXPECT_THAT(report.op("relu1").sources, ElementsAre("conv1", "relu1"));
  for (const char* name : {"conv2", "sum", "relu2"}) EXPECT_EQ(report.metric(str_cat("ops.count[op=", name, "]")), 1);
  EXPECT_EQ(
      prepared(residual_block(), "onnxruntime", {.driver = {{"optimization", "none"}}}).report().metric("ops.count"),
      5);
}

TEST_F(OnnxRuntime, ARunHasTimesAndPeakMemory) {
  Builder b;
  const TensorRef x = b.input("x", {DataType::kFloat32, {4, 8}});
  const TensorRef h = b.matmul(x, b.weight("w", {DataType::kFloat32, {8, 16}}), "say \"hi\"\\\n");
  b.output(b.op("Softmax", {h}, {}, "soft"));
  Session session = prepared(b.model(), "onnxruntime", {.repeat = 3});
  session.run(random_inputs(session));
  const Report report = session.report();
  EXPECT_EQ(report.runs()[0].seconds.size(), 3);
  EXPECT_EQ(report.metric("operators.count"), 2);
  EXPECT_EQ(report.metric("memory.weights"), 8 * 16 * 4);
  EXPECT_EQ(report.metric("memory.peak"), 8 * 16 * 4 + 2 * (4 * 16 * 4));  // Softmax holds its input and its output.
}

TEST_F(OnnxRuntime, OpsHaveTheirModules) {
  Builder b;
  const TensorRef h = b.matmul(b.input("x", f32({4, 8})), b.weight("w", f32({8, 8})), "/layers.0/mlp/MatMul");
  b.output(b.op("Softmax", {h}, {}, "/layers.0/attn/Softmax"));
  const Report report = prepared(b.model(), "onnxruntime").report();
  EXPECT_EQ(report.op("/layers.0/attn/Softmax").module, "layers.0.attn");
  EXPECT_EQ(report.metric("ops.count[module=*mlp]"), 1);
}

// It has no float16 Softmax, so it puts in nameless ops whose outputs are named as its casts are.
TEST_F(OnnxRuntime, RunsAndProfilesAFloat16Decoder) {
  const std::string decoder = "data/modern/llama_prefill_fp16";
  SUITE_NEEDS_SHARED(decoder);
  const CommandResult result =
      run_tilecheck({"run", shared_path(decoder + "/model.onnx"), "--inputs", shared_path(decoder + "/inputs"),
                     "--device", "onnxruntime", "--report", folder / "r.json"});
  ASSERT_EQ(result.status, 0) << result.err;
  const Report report = Report::load(folder / "r.json");
  EXPECT_EQ(report.metric("operators.count"), report.metric("ops.count"));
  EXPECT_GE(report.metric("ops.count[type=Exp, module=*self_attn]"), 2);
}

TEST_F(OnnxRuntime, ListsTheOpsOfBranchesAndRunsOneThatDoesNotSuitTheOthersShape) {
  const auto branch = [](const std::string& name, const std::string& weight) {
    return str_cat("attribute { name: '", name, "' type: GRAPH g { name: 'g' ", node("MatMul", "x," + weight, name),
                   "output { name: '", name, "' type { tensor_type { elem_type: 1 } } } } } ");
  };
  const Model model = onnx_text(declare("input", "x", {"1", "n"}) + declare("input", "c", {"1"}, 9) +
                                "initializer { name: 'a' data_type: 1 dims: [2, 1] float_data: [1, 10] } "
                                "initializer { name: 'b' data_type: 1 dims: [3, 1] float_data: [1, 1, 1] } " +
                                node("If", "c", "y", branch("then_branch", "a") + branch("else_branch", "b")) +
                                declare("output", "y", {"1", "1"}));
  Session session = prepared(model, "onnxruntime", {.dims = {{"n", 2}}});
  const Tensors outputs = session.run({{"x", floats({1, 2}, {3, 4})}, {"c", scalar(1, DataType::kBool).reshaped({1})}});
  EXPECT_THAT(outputs.at("y").values(), ElementsAre(43));
  EXPECT_EQ(session.report().metric("ops.count[type=MatMul]"), 2);
}

TEST_F(OnnxRuntime, RefusesWhatItCannotDo) {
  const auto with = [](const Options& options) { return [=] { prepared(residual_block(), "onnxruntime", options); }; };
  EXPECT_THAT(with({.precision = Precision::kFloat16}), Refuses("cannot honour the option 'precision'"));
  EXPECT_THAT(with({.driver = {{"optimization", "most"}}}), Refuses("unknown choice 'most'"));
  EXPECT_THAT(with({.dims = {{"batch", 1}}}), Refuses("no open dimension 'batch'"));
  EXPECT_THAT(with({.shapes = {{"x", {1, 2}}}}), Refuses("cannot be [1, 2]"));
  EXPECT_THAT(with({.anchors = {{"conv3"}}}), Refuses("no tensor 'conv3'"));
  EXPECT_THAT([] { open_device("onnxruntime:Abacus"); }, Fails<DeviceUnavailableError>("no provider 'Abacus'"));
  EXPECT_THAT([] { open_device("onnxruntime:cuda"); }, Fails<DeviceUnavailableError>("no provider 'cuda' here"));
  EXPECT_THAT([] { open_device("onnxruntime:cudda"); }, Fails<InputError>("did you mean 'cuda'"));
}

TEST_F(OnnxRuntime, AProviderThatDoesNotLoadIsUnavailable) {
  // The real package lists a provider, finds its libraries missing, and quietly takes the CPU.
  write_file(folder / "onnxruntime.py", R"(
from unittest.mock import MagicMock
__version__ = "0"
SessionOptions = InferenceSession = GraphOptimizationLevel = MagicMock()
InferenceSession().get_providers.return_value = [__import__("os").environ["LOADED"] + "ExecutionProvider"]
get_available_providers = lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"]
)");
  const auto test = [&](const std::string& loaded) {
    return run_tilecheck({"devices", "--test", "onnxruntime:cuda"},
                         {"PYTHONPATH=" + folder.path(), "LOADED=" + loaded});
  };
  EXPECT_THAT(test("CPU").err, HasSubstr("CUDAExecutionProvider is installed, but"));
  EXPECT_THAT(test("CUDA").out, HasSubstr("ok    starts"));
}

TEST_F(OnnxRuntime, ExternalWeightsTravelWithTheModel) {
  SUITE_NEEDS(write_external_model(), "python3-onnx is not installed");
  const Model model = Model::load(folder / "m.onnx");
  EXPECT_THAT([&] { prepared(model, "onnxruntime"); }, Refuses("--dim n=N"));
  for (const Model& each : {model, Model::from_bytes(std::string(model.bytes()), folder.path())}) {
    Session session = prepared(each, "onnxruntime", {.dims = {{"n", 1}}});
    EXPECT_THAT(session.run({{"x", Tensor({DataType::kFloat32, {1, 2}}, {5, 7})}}).at("y").values(),
                ElementsAre(10, 21));
  }

  // The mock fails unless it can read the model, and says where that lies.
  const TemporaryFolder there;
  const Session remote = prepared(model, remote_device(relayed(mock_command()), there.path(), folder.path()));
  EXPECT_THAT(run_program({"find", there.path(), "-path", "*/model/weights/w.bin", "-size", "8c"}).out,
              HasSubstr("w.bin"));

  ASSERT_TRUE(write_external_model("../w.bin"));
  EXPECT_THAT([&] { external_files(Model::load(folder / "m.onnx")); }, Refuses("outside the model's folder"));
}

}  // namespace
}  // namespace tilecheck::suite
