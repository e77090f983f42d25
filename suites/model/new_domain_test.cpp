// Ops of a new domain are added by a file of their own, such as this one.
#include <tilecheck/plugin.h>

#include "core/files.h"
#include "core/text.h"
#include "kernels/arithmetic.h"
#include "kernels/kernel.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Despite its name, this Relu multiplies: by 2 up to version 2 of its domain, and then by its attribute.
const OpFamily kExampleOps("example", {
                                          {.name = "Relu",
                                           .domain = "org.example",
                                           .traits = kElementwise,
                                           .infer = same_as_input,
                                           .cost = per_output_element(1)},
                                          {.name = "Relu",
                                           .domain = "org.example",
                                           .attributes = {"factor"},
                                           .since = 3,
                                           .traits = kElementwise,
                                           .infer = same_as_input,
                                           .cost = per_output_element(7)},
                                          {.name = "Swish",
                                           .domain = "org.example",
                                           .compose =
                                               [](const Node& node, Composer& emit) {
                                                 return std::vector{emit.op(
                                                     "Mul", {node.inputs[0], emit.op("Sigmoid", {node.inputs[0]})})};
                                               }},
                                      });

const KernelFamily kExampleKernels({{"org.example.Relu", giving([](Call& call) {
                                       return times(call.in(0), static_cast<double>(call.node.integer("factor", 2)));
                                     })}});

Model example_model(const std::string& nodes, int version = 1) {
  return onnx_text(declare("input", "x", {"2"}) + nodes + "output { name: 'y' }", 17,
                   str_cat("ir_version: 8 opset_import { domain: 'org.example' version: ", version, " }"));
}

const std::string kInExample = "domain: 'org.example' ";
const Tensors kMinusOneAndTwo{{"x", floats({2}, {-1, 2})}};

TEST(NewDomain, ItsOpLoadsCompilesAndRunsAndIsNotTheStandardOne) {
  // The standard Relu would be fused into the Add, and would give 0 for -2.
  Session session(example_model(node("Add", "x,x", "h") + node("Relu", "h", "y", kInExample)));
  session.prepare();
  EXPECT_THAT(op_types(session.report()), ElementsAre("Add", "Relu"));
  EXPECT_EQ(session.report().metric("ops.count[type=org.example.Relu]"), 1);
  EXPECT_THAT(session.run(kMinusOneAndTwo).at("y").values(), ElementsAre(-4, 8));
  EXPECT_THAT(run(session.optimised_model(), kMinusOneAndTwo).at("y").values(), ElementsAre(-4, 8));
  const TemporaryFolder folder;
  session.save_executable(folder / "m.exe");
  EXPECT_THAT(Session::load_executable(folder / "m.exe").run(kMinusOneAndTwo).at("y").values(), ElementsAre(-4, 8));
}

TEST(NewDomain, TheModelsVersionOfItChoosesTheDefinition) {
  const std::string scaled = node("Relu", "x", "y", kInExample + int_attribute("factor", 5));
  EXPECT_THAT(run(example_model(scaled, 4), kMinusOneAndTwo).at("y").values(), ElementsAre(-5, 10));
  EXPECT_EQ(compile(example_model(scaled, 4)).metric("flops.total"), 7 * 2);
  EXPECT_THAT([&] { compile(example_model(scaled, 2)); }, Refuses("org.example.Relu with the attribute 'factor'"));
}

TEST(NewDomain, ACompositeNeedsOnlyItsComposition) {
  const Model model = example_model(node("Swish", "x", "y", kInExample));
  EXPECT_THAT(op_types(compile(model)), ElementsAre("Swish", "Sigmoid", "Mul"));
  EXPECT_NEAR(run(model, kMinusOneAndTwo).at("y").values()[1], 1.761594, 1e-5);
}

TEST(NewDomain, APlugInMayUseAStandardNameToo) {
  Options options;
  options.extensions.emplace_back([](plugin::Registry& registry) {
    registry.add_op({.domain = "com.microsoft", .type = "Gelu", .infer = [](const plugin::OpHandle& op) {
                       return std::vector{op.input(0).type()};
                     }});
    registry.add_pattern({.name = "Negate",
                          .match = "com.microsoft.Gelu(x)",
                          .rewrite = [](plugin::Rewriter& found) { return found.add_op("Neg", {found["x"]}); },
                          .enabled_by_default = true});
  });
  const Model model = example_model(node("Gelu", "x", "h", "domain: 'com.microsoft'") + node("Gelu", "h", "y"));
  EXPECT_THAT(op_types(compile(model, options)), ElementsAre("Neg", "Gelu"));
}

TEST(NewDomain, WhatAPlugInThrowsIsItsOwnFault) {
  const auto with = [](const std::function<void(plugin::Registry&)>& extension, const std::string& nodes) {
    return [=] { compile(example_model(nodes), {.extensions = {extension}}); };
  };
  const auto faulty_op = [](plugin::Registry& registry) {
    registry.add_op({.domain = "acme", .type = "Warp", .infer = [](const plugin::OpHandle&) -> Types {
                       throw std::out_of_range("no axis");
                     }});
  };
  const auto faulty_pattern = [](plugin::Registry& registry) {
    registry.add_pattern(
        {.name = "Faulty",
         .match = "Exp",
         .rewrite = [](plugin::Rewriter&) -> plugin::TensorHandle { throw std::out_of_range("no axis"); },
         .enabled_by_default = true});
  };
  EXPECT_THAT(with(faulty_op, node("Warp", "x", "y", "domain: 'acme'")),
              Refuses("op 'y' (Warp): the plug-in threw an exception: no axis"));
  EXPECT_THAT(with(faulty_pattern, node("Exp", "x", "y")), Refuses("pattern 'Faulty': the plug-in threw an exception"));
}

TEST(Unsupported, OpsTypesAndAttributesAreListedAtOnceInAnErrorOfTheirOwn) {
  const Model model =
      example_model(declare("input", "text", {"1"}, 8) + node("Exp", "x", "a", "domain: 'org.other'") +
                    node("Neg", "a", "b", int_attribute("twice", 1)) + node("Cast", "x", "c", int_attribute("to", 14)) +
                    node("If", "b", "y",
                         subgraph("then_branch", "", node("StringSplit", "x,c,text", "t"), "t") +
                             subgraph("else_branch", "", "", "x")));
  EXPECT_THAT([&] { compile(model); },
              ::testing::ThrowsMessage<UnsupportedError>(
                  AllOf(HasSubstr("org.other.Exp ('a')"), HasSubstr("Neg with the attribute 'twice'"),
                        HasSubstr("COMPLEX64"), HasSubstr("STRING"), HasSubstr("StringSplit ('y/t')"))));
}

TEST(Unsupported, IsNotWhatAMistakeIsCalled) {
  try {
    compile(example_model(node("MatMul", "x", "y")));
    FAIL() << "a MatMul of one input was compiled";
  } catch (const CompileError& error) {
    EXPECT_EQ(dynamic_cast<const UnsupportedError*>(&error), nullptr);
  }
}

}  // namespace
}  // namespace tilecheck
