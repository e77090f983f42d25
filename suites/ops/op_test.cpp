// One test for each op that is defined. It fails if the op has no case.
#include <onnx/onnx_pb.h>

#include "core/closeness.h"
#include "core/files.h"
#include "core/random.h"
#include "core/text.h"
#include "device_sim/verify_plan.h"
#include "graph/op_def.h"
#include "model/onnx_import.h"
#include "ops/case.h"

namespace tilecheck::suite {

Tensor codes(Shape shape, DataType dtype) {
  const Tensor bytes({DataType::kUInt8, std::move(shape)});
  Random random(11);
  for (std::uint8_t& byte : bytes.data<std::uint8_t>()) byte = static_cast<std::uint8_t>(random.next());
  return bytes.cast(dtype);
}

Cases joined(const std::vector<Cases>& lists) {
  Cases all;
  for (const Cases& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

namespace {

enum class Layout : std::uint8_t { kPlain, kChannelsLast };

Model with_sum_output(const Model& model) {
  onnx::ModelProto proto;
  proto.ParseFromString(std::string(model.bytes()));
  onnx::GraphProto& graph = *proto.mutable_graph();
  for (const char* name : {"", "", "sum"}) graph.mutable_node()->rbegin()->add_output(name);
  onnx::ValueInfoProto sum = graph.output(0);
  sum.set_name("sum");
  *graph.add_output() = std::move(sum);
  return Model::from_bytes(proto.SerializeAsString());
}

// For channels-last, a float image passes through a pool that changes nothing else.
Model model_of(const Case& c, Layout layout = Layout::kPlain) {
  Builder b("case", c.opset);
  std::vector<TensorRef> inputs;
  for (const Operand& operand : c.operands) {
    const std::string name = str_cat("in", inputs.size());
    TensorRef& input = inputs.emplace_back();
    if (const auto* shape = std::get_if<Shape>(&operand)) input = b.input(name, f32(*shape));
    if (const auto* type = std::get_if<TensorType>(&operand)) input = b.input(name, *type);
    if (const auto* value = std::get_if<Tensor>(&operand)) input = b.constant(name, *value);
    if (layout == Layout::kChannelsLast && std::holds_alternative<Shape>(operand) && input.type.rank() == 4 &&
        input.type.elements() > 0)
      input = b.op("MaxPool", {input}, {{"kernel_shape", Shape{1, 1}}});
  }
  const std::vector<TensorRef> results = b.op_with_outputs(c.outputs, c.type, inputs, c.attributes, "op");
  for (int i = 0; i < c.outputs; ++i)
    b.output(c.tolerance ? b.op("Cast", {results[i]}, {{"to", 1}}) : results[i], str_cat("out", i));
  return c.gives_sum ? with_sum_output(b.model()) : b.model();
}

void expect_right_values(const Case& c) {
  if (!c.worked_out.empty()) {
    const Tensors outputs = run(model_of(c));
    for (std::size_t i = 0; i < c.worked_out.size(); ++i)
      EXPECT_EQ(difference(outputs.at(str_cat("out", i)), c.worked_out[i], {1e-5, 1e-6}), std::nullopt);
    return;
  }
  for (const Layout layout : {Layout::kPlain, Layout::kChannelsLast}) {
    const Verification result =
        verify(model_of(c, layout), "cpu", {}, {.against = "onnxruntime", .tolerance = c.tolerance});
    EXPECT_TRUE(result.passed()) << result.message();
  }
}

void expect_sound_plan(const Model& model) {
  const Graph graph = import_onnx(model, {}).graph;
  EXPECT_EQ(sim::plan_fault(graph, sim::make_plan(graph, sim::machine_for({.tiles_per_ipu = 24}))), std::nullopt);
  EXPECT_NO_THROW(compile(model, {.precision = Precision::kFloat16}));
}

void expect_saved_forms_to_agree(const Model& model) {
  const TemporaryFolder folder;
  Session compiled(model, "cpu");
  compiled.prepare();
  compiled.save_executable(folder / "saved");
  const Tensors inputs = random_inputs(compiled), expected = compiled.run(inputs);
  for (const Tensors& outputs :
       {Session::load_executable(folder / "saved").run(inputs), run(compiled.optimised_model(), inputs)})
    for (const auto& [name, tensor] : expected)
      EXPECT_EQ(difference(outputs.at(name), tensor, {1e-4, 1e-5}), std::nullopt) << name;
}

// If and Loop have bodies, and their tests are in suites/model.
std::vector<std::string> op_names() {
  std::vector<std::string> names;
  for (const OpDef* def : all_op_defs())
    if (!def->control) names.push_back(def->qualified_name());
  return names;
}

using Op = ::testing::TestWithParam<std::string>;

TEST_P(Op, GivesTheRightValuesAndIsPlannedAndSaved) {
  static const Cases kAll = joined({standard_cases(), onnxruntime_cases()});
  Cases cases = kAll;
  std::erase_if(cases, [](const Case& c) { return c.type != GetParam(); });
  ASSERT_FALSE(cases.empty()) << "Add a case of " << GetParam() << " to suites/ops.";
  try {
    open_device("onnxruntime");
  } catch (const DeviceUnavailableError& error) {
    SUITE_NEEDS(false, error.what());
  }
  for (const Case& c : cases) {
    SCOPED_TRACE(str_cat("case ", &c - cases.data()));
    try {
      expect_right_values(c);
      expect_sound_plan(model_of(c));
      expect_saved_forms_to_agree(model_of(c));
    } catch (const Error& error) {
      ADD_FAILURE() << error.what();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Op, ::testing::ValuesIn(op_names()),
                         [](const auto& each) { return replace_all(each.param, ".", "_"); });

}  // namespace
}  // namespace tilecheck::suite
