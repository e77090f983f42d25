#include <filesystem>

#include "core/files.h"
#include "core/text.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string kX = declare("input", "x", {"2"}), kY = "output { name: 'y' } ";
const std::string kWeight = "initializer { name: 'w' data_type: 1 dims: 2 float_data: [10, 20] } ";
const Tensors kInput{{"x", floats({2}, {-1, 2})}};

auto compiling(const Model& model, const Options& options = {}) {
  return [=] { compile(model, options); };
}

TEST(Import, ListsEveryOpenDimensionAndFoldsTheShapeChainOnceTheyAreBound) {
  const Model model = onnx_text(declare("input", "x", {"N", "3", "8", "8"}) + declare("input", "a", {"-1", "2"}) +
                                "input { name: 'b' type { tensor_type { elem_type: 1 shape { dim {} } } } } "
                                "initializer { name: 'first' data_type: 7 dims: 1 int64_data: 0 } initializer { name: "
                                "'rest' data_type: 7 dims: 1 int64_data: -1 } " +
                                node("Shape", "x", "s") + node("Gather", "s,first", "n") +
                                node("Concat", "n,rest", "t", "attribute { name: 'axis' type: INT i: 0 }") +
                                node("Reshape", "x,t", "y") + kY);
  EXPECT_THAT(compiling(model), Refuses("bind them with --dim N=N --shape a=?x2 --shape b=?"));
  Options options{.dims = {{"N", 5}}, .shapes = {{"a", {1, 2}}, {"b", {4}}}};
  EXPECT_THAT(op_types(compile(model, options)), ElementsAre("Reshape"));
  EXPECT_EQ(run(model, {}, options).at("y").shape(), (Shape{5, 192}));
  EXPECT_THAT(compiling(model, Options(options).set("dim.M", "1")), Refuses("no open dimension 'M'"));
  EXPECT_THAT(compiling(model, Options(options).set("shape.a", "1x3")), Refuses("[1,3] was given, but it is [?,2]"));
}

TEST(Import, RefusesAShapeThatDependsOnData) {
  EXPECT_THAT(compiling(onnx_text(kX + declare("input", "s", {"1"}, 7) + node("Reshape", "x,s", "y") + kY)),
              Refuses("depends on the data in 's'"));
}

TEST(Import, ListsAllProblemsOnce) {
  const Model model = onnx_text(kX + declare("input", "z", {"3"}) + node("StringSplit", "x", "a") +
                                node("StringSplit", "x", "b") + node("Warp", "a,b", "c", "domain: 'acme'") +
                                node("Add", "x,z", "d", "name: 'bad'") + node("Add", "d,c", "y") + kY);
  EXPECT_THAT(compiling(model),
              ::testing::ThrowsMessage<CompileError>(
                  AllOf(HasSubstr("has 2 problems"), HasSubstr("StringSplit ('a' and 1 more), acme.Warp ('c')"),
                        HasSubstr("op 'bad' (Add): the shapes do not broadcast; x is float32[2], z is float32[3]"))));
}

TEST(Import, AnUnknownOpSpoilsOnlyWhatDependsOnIt) {
  const Model model =
      onnx_text(kX + kWeight + node("MatMul", "x,w", "p") + node("Warp", "p", "y", "domain: 'acme'") + kY);
  const Report report = compile(model, {}, "none");
  EXPECT_EQ(report.metric("model.parameters"), 2);
  EXPECT_EQ(report.metric("flops.total[type=MatMul]"), 4);
  for (const char* metric : {"flops.total", "model.macs"})
    EXPECT_THAT([&] { report.metric(metric); }, Refuses("incomplete: op 'y' (Warp) is not supported"));
  EXPECT_THAT([&] { report.metric("memory.peak"); }, Refuses("incomplete"));
}

TEST(Import, ANewerIrVersionOrOpsetLoadsWithAWarning) {
  const std::string graph = kX + node("Add", "x,x", "y") + kY;
  EXPECT_THAT(compile(onnx_text(graph, 17, "ir_version: 99")).data().warnings, ElementsAre(HasSubstr("IR version 99")));
  EXPECT_THAT(compile(onnx_text(graph, 27)).data().warnings, ElementsAre());
  EXPECT_THAT(compile(onnx_text(graph, 28)).data().warnings, ElementsAre(HasSubstr("has opset 28")));
  EXPECT_THAT(compiling(onnx_text(kX + node("Add", "x,x", "y", int_attribute("saturate", 1)) + kY, 28)),
              Refuses("Add with the attribute 'saturate'"));
  EXPECT_THAT(compiling(onnx_text(graph, 999)), Refuses("opset 999 is not supported"));
}

TEST(Import, DeadCodeNeedNotBeSupported) {
  const std::string dead = "initializer { name: 'words' data_type: 8 dims: 1 string_data: 'a' }" +
                           node("StringSplit", "words", "a") + node("Warp", "a,x", "b", "domain: 'acme'");
  const std::string branches = subgraph("then_branch", "", node("Neg", "b", "unread") + node("Exp", "x", "t"), "t") +
                               subgraph("else_branch", "", node("Abs", "x", "e"), "e");
  const Model model = onnx_text(kX + declare("input", "flag", {}, 9) + dead + node("If", "flag", "y", branches) + kY);
  for (const char* device : {"ipu-model", "none"}) {
    const Report report = compile(model, {}, device);
    EXPECT_THAT(op_types(report), ElementsAre("If", "Exp", "Abs"));
    EXPECT_THAT(report.data().warnings, ElementsAre(HasSubstr("no output needs")));
    EXPECT_EQ(report.metric("model.macs"), 0);
  }
  EXPECT_THAT(compiling(model, {.anchors = {{"b"}}}), Refuses("acme.Warp"));
}

TEST(Import, WorksOutOptionalsAndMapsOverSequences) {
  const std::string graph =
      kX + node("Optional", "", "none") + node("OptionalHasElement", "none", "has") + node("Optional", "x", "some") +
      node("OptionalGetElement", "some", "got") + node("SequenceConstruct", "got,x", "pair") +
      node("SequenceMap", "pair,x", "squares", subgraph("body", "a,b", node("Mul", "a,b", "c"), "c")) +
      node("ConcatFromSequence", "squares", "y", int_attribute("axis", 0)) + kY + "output { name: 'has' }";
  const Tensors outputs = run(onnx_text(graph), {{"x", floats({2}, {2, 3})}});
  EXPECT_THAT(outputs.at("y").values(), ElementsAre(4, 9, 4, 9));
  EXPECT_THAT(outputs.at("has").values(), ElementsAre(0));
  EXPECT_THAT(compiling(onnx_text(kX + node("Optional", "", "none") + node("Neg", "none", "y") + kY)),
              Refuses("an empty optional"));
}

TEST(Import, SortsNodesAndNamesACycle) {
  const Model reversed = onnx_text(kX + node("Add", "r,x", "y") + node("Relu", "x", "r") + kY);
  EXPECT_THAT(run(reversed, kInput).at("y").values(), ElementsAre(-1, 4));
  EXPECT_THAT(compile(reversed).data().warnings, ElementsAre(HasSubstr("out of order")));
  EXPECT_THAT(
      compiling(onnx_text(kX + node("Add", "r,x", "y", "name: 'a'") + node("Relu", "y", "r", "name: 'b'") + kY)),
      Refuses("cycle: 'a' reads 'b' reads 'a'"));
}

TEST(Import, AWeightThatIsAlsoAnInputCountsOnceAndCannotBeOverridden) {
  for (const char* version : {"ir_version: 3", "ir_version: 7"}) {
    const Model model = onnx_text(declare("input", "x", {"1", "1", "2"}) + declare("input", "w", {"1", "1", "2"}) +
                                      "initializer { name: 'w' data_type: 1 dims: [1, 1, 2] float_data: [10, 20] } " +
                                      node("Conv", "x,w", "y") + kY,
                                  9, version);
    EXPECT_THAT(run(model, {{"x", floats({1, 1, 2}, {1, 2})}}).at("y").values(), ElementsAre(50));
    EXPECT_EQ(compile(model).metric("memory.weights"), 8);
    EXPECT_THAT([&] { run(model, {{"w", floats({1, 1, 2}, {0, 0})}}); }, Refuses("weights cannot be overridden"));
  }
}

TEST(Import, GivesEveryNodeAStableUniqueName) {
  const Report report = compile(onnx_text(kX + node("Exp", "x", "p") + node("Exp", "p", "q") + node("Exp", "q", "r") +
                                          node("Exp", "r", "s", "name: 'a'") + node("Exp", "s", "t", "name: 'a'") +
                                          node("Exp", "t", "y", "name: '\"é\\xFF'") + kY));
  std::vector<std::string> names;
  const Report again = Report::decode(report.to_json());
  for (const OpRecord& op : again.compilation().ops) names.push_back(op.name);
  EXPECT_THAT(names, ElementsAre("p", "q", "r", "a", "a#2", "\"é\\xFF"));
  EXPECT_THAT([&] { report.op("a"); }, Refuses("'a' is ambiguous"));
}

TEST(Import, ReadsModulePathsFromTorchScriptNames) {
  EXPECT_EQ(compile(onnx_text(kX + node("Exp", "x", "y", "name: '/layer1/layer1.0/act/Exp'") + kY))
                .compilation()
                .ops[0]
                .module,
            "layer1.0.act");
}

TEST(Import, FallsBackOnTheWeightForAModuleAndOnTheFileForAName) {
  Builder b("main_graph");
  b.output(b.matmul(b.input("x", f32({2, 2})), b.weight("layer4.0.fc.weight", f32({2, 2}))));
  const TemporaryFolder folder;
  b.model().save(folder / "tiny.onnx");
  const Report report = compile(Model::load(folder / "tiny.onnx"));
  EXPECT_EQ(report.metric("ops.count[module=layer4]"), 1);
  EXPECT_EQ(report.data().model->name, "tiny");
}

TEST(Import, AQuantisedWeightStaysOneByteAnElement) {
  Builder b;
  const TensorRef weights =
      b.op("DequantizeLinear", {b.weight("w", {DataType::kInt8, {64, 32}}), b.constant("scale", scalar(0.5))});
  b.output(b.matmul(b.input("x", f32({4, 64})), weights));
  const Report report = compile(b.model());
  EXPECT_EQ(report.metric("model.macs"), 4 * 64 * 32);
  EXPECT_EQ(report.metric("memory.weights"), 64 * 32 + 4);
}

TEST(Import, CountsAQuantisedEmbeddingButNotItsScales) {
  Builder b;
  const TensorRef rows =
      b.op("Gather", {b.weight("table", {DataType::kUInt8, {100, 8}}), b.input("ids", {DataType::kInt64, {3}})});
  b.output(b.op("DequantizeLinear", {rows, b.weight("scales", f32({8}))}));
  EXPECT_EQ(compile(b.model()).metric("model.parameters"), 800);
}

TEST(Import, WorksOutSequencesAndNonZeroWhereTheyAreStatic) {
  const std::string last = "initializer { name: 'last' data_type: 7 int64_data: -1 } ",
                    axis = "attribute { name: 'axis' type: INT i: 0 }";
  const std::string parts = kX + last + node("SplitToSequence", "x", "s") + node("SequenceAt", "s,last", "b") +
                            node("SequenceInsert", "s,b,last", "t");
  EXPECT_THAT(run(onnx_text(parts + node("ConcatFromSequence", "t", "y", axis) + kY), kInput).at("y").values(),
              ElementsAre(-1, 2, 2));
  EXPECT_THAT(compiling(onnx_text(parts + node("Relu", "t", "y") + kY)),
              Refuses("a sequence can only be taken apart or joined"));
  EXPECT_THAT(run(onnx_text("initializer { name: 'c' data_type: 1 dims: [2, 2] float_data: [0, 5, 7, 0] } " +
                            node("NonZero", "c", "y") + kY))
                  .at("y")
                  .values(),
              ElementsAre(0, 1, 1, 0));
}

class ExternalData : public ::testing::Test {
 protected:
  static Model model_with(const std::string& location) {
    return onnx_text(kX +
                     str_cat("initializer { name: 'w' data_type: 1 dims: 2 data_location: EXTERNAL external_data { "
                             "key: 'location' value: '",
                             location, "' } } ") +
                     node("Add", "x,w", "y") + kY);
  }
  Model saved(const std::string& location) const {
    return model_with(location).save(folder / "sub/m.onnx"), Model::load(folder / "sub/m.onnx");
  }

  const TemporaryFolder folder;
  const std::string ones{"\0\0\x80\x3F\0\0\x80\x3F", 8};
};

TEST_F(ExternalData, IsFoundBesideTheModelAndNeededOnlyToRun) {
  const Model model = saved("m.data");
  const std::string without = compile(model).to_cbor();
  EXPECT_THAT([&] { run(model); }, Refuses("sub/m.data' cannot be read"));
  write_file(folder / "sub/m.data", ones);
  EXPECT_EQ(compile(model).to_cbor(), without);
  EXPECT_THAT(run(model, kInput).at("y").values(), ElementsAre(0, 3));
  EXPECT_THAT(run(Model::from_bytes(std::string(model.bytes()), folder / "sub"), kInput).at("y").values(),
              ElementsAre(0, 3));
  EXPECT_THAT([&] { run(model_with("m.data")); }, Refuses("has no folder"));
  write_file(folder / "sub/m.data", ones.substr(0, 5));
  EXPECT_THAT([&] { run(model); }, Refuses("tensor 'w': its external data 'm.data' is truncated"));
}

TEST_F(ExternalData, NeverLeavesTheModelsFolder) {
  write_file(folder / "outside.data", ones);
  for (const std::string& location : {std::string("../outside.data"), folder / "outside.data"})
    EXPECT_THAT(compiling(saved(location)), Refuses("outside the model's folder"));
  std::filesystem::create_symlink(folder / "outside.data", folder / "sub/link.data");
  EXPECT_THAT([&] { run(saved("link.data")); }, Refuses("outside the model's folder"));
}

TEST_F(ExternalData, MayBeLinkedIntoTheSameStoreAsTheModel) {
  model_with("m.data").save(folder / "blobs/1");
  write_file(folder / "blobs/2", ones);
  make_folders(folder / "snapshot");
  std::filesystem::create_symlink("../blobs/1", folder / "snapshot/m.onnx");
  std::filesystem::create_symlink("../blobs/2", folder / "snapshot/m.data");
  EXPECT_THAT(run(Model::load(folder / "snapshot/m.onnx"), kInput).at("y").values(), ElementsAre(0, 3));
}

TEST(Import, RefusesFilesThatAreNoWholeModel) {
  const std::string whole(onnx_text(kX + node("Exp", "x", "y") + kY).bytes());
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_THROW(compile(Model::from_bytes(whole.substr(0, size))), InputError) << size;
  EXPECT_THAT(compiling(Model::from_bytes("version https://git-lfs.github.com/spec/v1\n")), Refuses("git lfs pull"));
}

TEST(Import, RefusesTooManyMessagesBeforeParsingThem) {
  std::string bytes = "\x08\x08\x3A\x80\x80\x80\x04";  // A graph of 2^23 bytes, all of them empty nodes.
  for (int i = 0; i < 1 << 22; ++i) bytes += {'\x0A', '\0'};
  EXPECT_THAT(compiling(Model::from_bytes(bytes)), Refuses("is too large"));
}

TEST(Import, TenThousandNodesAreOrdinary) {
  Builder b;
  TensorRef x = b.input("x", f32({4})), chain = b.constant("start", scalar(0));
  const TensorRef one = b.constant("one", scalar(1));
  for (int i = 0; i < 5000; ++i) {
    x = b.add(x, one);
    chain = b.add(chain, one);
  }
  b.output(b.add(x, chain, "y"));
  EXPECT_TRUE(compile(b.model()).fits());
  EXPECT_THAT(run(b.model(), {{"x", Tensor(f32({4}))}}).at("y").values(), ElementsAre(10000, 10000, 10000, 10000));
}

TEST(Builder, ChecksEachOpAsItIsAdded) {
  Builder b;
  const TensorRef x = b.input("x", f32({2, 3}));
  EXPECT_THAT([&] { b.matmul(x, x, "fc"); },
              Refuses("op 'fc' (MatMul): the inner dimensions differ; x is float32[2,3], x is float32[2,3]"));
  EXPECT_THAT([&] { b.op("Rleu", {x}); }, Refuses("did you mean 'Relu'?"));
  EXPECT_THAT([&] { b.op("Gelu", {x}); }, Refuses("needs opset 20"));
  EXPECT_THAT([&] { b.input("x", f32({1})); }, Refuses("already a tensor called 'x'"));
  EXPECT_THAT([&] { b.model(); }, Refuses("no output"));
}

TEST(Builder, WritesTheLowestIrVersionThatSuitsTheOpset) {
  for (const auto& [opset, ir_version] : {std::pair{11, 6}, {13, 7}, {17, 8}, {21, 10}}) {
    Builder b("m", opset);
    b.output(b.relu(b.input("x", f32({1}))));
    EXPECT_EQ(b.model().bytes()[1], ir_version);
  }
}

TEST(Import, CausalAttentionOverMoreNewKeysThanQueriesIsRefused) {
  Builder b("attention", 17);
  const TensorRef queries = b.input("queries", f32({1, 4, 8})), keys = b.input("keys", f32({1, 6, 8}));
  EXPECT_THAT(
      [&] {
        b.op("com.microsoft.MultiHeadAttention", {queries, keys, keys}, {{"num_heads", 1}, {"unidirectional", 1}});
      },
      Refuses("as many new keys as queries"));
}

}  // namespace
}  // namespace tilecheck
