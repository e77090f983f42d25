#include <cstdlib>

#include "core/files.h"
#include "core/text.h"
#include "graph/op_def.h"
#include "graph/pattern.h"
#include "graph/verify_graph.h"
#include "kernels/kernel.h"
#include "model/onnx_import.h"
#include "report/ops.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::HasSubstr;
using ::testing::Optional;

// y = 2 * (sigmoid(x) * x)
Graph swish() {
  Builder b;
  const TensorRef x = b.input("x", f32({4}));
  b.output(b.mul(b.constant("two", scalar(2)), b.mul(b.op("Sigmoid", {x}), x, "inner"), "y"));
  return import_onnx(b.model(), {}).graph;
}

TEST(Pattern, BindsNamesAndTriesBothOrders) {
  Graph graph = swish();
  Node& root = graph.nodes().back();
  const auto found = match(Pattern("Mul(p:Mul(x, Sigmoid(x)), 2)"), root);
  ASSERT_TRUE(found);
  EXPECT_EQ((*found)["x"].name, "x");
  EXPECT_EQ(found->node("p").name, "inner");
  EXPECT_TRUE(match(Pattern("Add|Mul(_, ...)"), root));
  for (const char* other : {"Mul(Mul, 3)", "Mul(x, x)", "Mul(_)", "Mul(Mul(x, Tanh(x)), _)"})
    EXPECT_FALSE(match(Pattern(other), root)) << other;
}

TEST(Pattern, AnErrorGivesTheColumn) {
  EXPECT_THAT([] { Pattern("Relu(x"); }, Refuses("column 7: expected ',' or ')'"));
  EXPECT_THAT([] { Pattern("relu"); }, Refuses("must start with an op type"));
}

TEST(GraphVerifier, FindsEachKindOfFault) {
  const auto fault_after = [](const std::function<void(Graph&)>& damage) {
    Graph graph = swish();
    damage(graph);
    return graph_fault(graph);
  };
  EXPECT_EQ(fault_after([](Graph&) {}), std::nullopt);
  EXPECT_THAT(fault_after([](Graph& g) { g.nodes().reverse(); }), Optional(HasSubstr("before it is made")));
  EXPECT_THAT(fault_after([](Graph& g) { g.inputs()[0]->users.push_back({}); }), Optional(HasSubstr("out of date")));
  EXPECT_THAT(fault_after([](Graph& g) { g.nodes().back().outputs[0]->type.shape = {5}; }),
              Optional(HasSubstr("gives float32[4]")));
  EXPECT_THAT(fault_after([](Graph& g) { g.nodes().front().in_place = 0; }), Optional(HasSubstr("overwrites")));
  EXPECT_THAT(fault_after([](Graph& g) { g.inputs()[0]->users.pop_back(); }), Optional(HasSubstr("out of date")));
  EXPECT_THAT(fault_after([](Graph& g) { g.nodes().front().activation = {Activation::Kind::kRelu}; }),
              Optional(HasSubstr("cannot apply")));
}

TEST(OpRegistry, EveryOpHasACostAndAKernelOrElseIsAComposition) {
  for (const OpDef* def : all_op_defs())
    EXPECT_TRUE(def->is_composite() ? def->compose != nullptr
                                    : def->cost && def->space && find_kernel(def->kernel) != nullptr)
        << def->name;
}

// A rule such as ops.count[type=MatMulNBits] == 0 must know a type that the model does not have.
TEST(OpRegistry, RulesKnowEveryType) {
  const std::vector<std::string> known = known_op_types({});
  for (const OpDef* def : all_op_defs()) EXPECT_THAT(known, ::testing::Contains(def->name));
}

// Run with TILECHECK_UPDATE_DOCS=1 to rewrite the table.
TEST(OpRegistry, TheDocsListIt) {
  std::map<std::string, std::map<std::string, std::vector<std::string>>> families;  // And then by domain.
  for (const OpDef* def : all_op_defs())
    families[def->family][def->domain].push_back(def->is_composite() ? str_cat("*", def->name, "*") : def->name);
  std::string table = "| family | ops | ops of `com.microsoft` |\n|---|---|---|\n";
  for (auto& [family, ops] : families)
    table += str_cat("| ", family, " | ", join(ops[""], ", "), " | ", join(ops[kOnnxRuntimeDomain], ", "), " |\n");
  const std::string path = source_path("docs/ops.md"), page = read_file(path);
  const std::size_t begin = page.find("| family | ops |"), end = page.find("\n\n", begin) + 1;
  if (std::getenv("TILECHECK_UPDATE_DOCS") != nullptr)
    write_file(path, page.substr(0, begin) + table + page.substr(end));
  EXPECT_EQ(page.substr(begin, end - begin), table);
}

}  // namespace
}  // namespace tilecheck
