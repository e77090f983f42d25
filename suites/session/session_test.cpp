#include "core/files.h"
#include "core/text.h"
#include "core/tree.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

// y = -(x + x)
Model doubling() {
  Builder b("tiny");
  const TensorRef x = b.input("x", f32({}));
  b.output(b.op("Neg", {b.add(x, x, "sum")}, {}, "y"));
  return b.model();
}

Session prepared(const Model& model, const Options& options = {}, const std::string& device = "ipu-model") {
  Session session(model, device, options);
  session.prepare();
  return session;
}

TEST(Anchors, CombineTheBatchesOfAStep) {
  const auto anchored = [](AnchorKind kind, int period = 0) {
    Session session = prepared(doubling(), {.anchors = {{"sum", kind, period}}, .batches_per_step = 8});
    const Tensor result = session.run({{"x", floats({8}, {1, 2, 3, 4, 5, 6, 7, 8})}}).at("sum");
    EXPECT_EQ(session.report().runs()[0].cycles, *session.report().compilation().cycles * 8);
    return result.values();
  };
  EXPECT_THAT(anchored(AnchorKind::kAll), ElementsAre(2, 4, 6, 8, 10, 12, 14, 16));
  EXPECT_THAT(anchored(AnchorKind::kEveryN, 4), ElementsAre(8, 16));
  EXPECT_THAT(anchored(AnchorKind::kFinal), ElementsAre(16));
  EXPECT_THAT(anchored(AnchorKind::kSum), ElementsAre(72));
  EXPECT_THAT([&] { anchored(AnchorKind::kEveryN, 3); }, Refuses("must be a factor of the 8 batches"));
  EXPECT_THAT([&] { anchored(AnchorKind::kSum, 2); }, Refuses("only EveryN"));
  EXPECT_THAT([] { prepared(doubling(), {.anchors = {{"sun"}}}); }, Refuses("did you mean 'sum'?"));
}

TEST(Session, ChecksInputsOnEveryRun) {
  Session session = prepared(doubling());
  session.run({{"x", scalar(1)}});
  EXPECT_THAT([&] { session.run({}); }, Refuses("'x' is missing"));
  EXPECT_THAT([&] { session.run({{"x", scalar(1)}, {"z", scalar(1)}}); }, Refuses("'z' is not an input"));
  EXPECT_THAT([&] { session.run({{"x", floats({1}, {1})}}); }, Refuses("must be float32[], but is float32[1]"));
  EXPECT_THAT([&] { session.run({{"x", scalar(1, DataType::kFloat64)}}); }, Refuses("convert it to float32"));
  EXPECT_EQ(session.report().runs().size(), 1);
}

TEST(Session, WithoutTheEngineStillChecksTheGraph) {
  Session session = prepared(doubling(), {.compile_engine = false});
  EXPECT_THROW(session.run({}), NotPreparedError);
  EXPECT_THAT([] { prepared(onnx_text(node("Relu", "x", "y") + "output { name: 'y' }"), {.compile_engine = false}); },
              Refuses("nothing defines"));
}

TEST(Options, EachKeyReadsBackAndAWrongOneIsNamed) {
  const std::map<std::string, std::string> texts{{"tilesPerIPU", "16"},
                                                 {"precision", "fp16"},
                                                 {"availableMemoryProportion", "0.25"},
                                                 {"autoReport.all", "true"},
                                                 {"passes.inPlace", "false"},
                                                 {"shape.a.b", "1x3"},
                                                 {"driver.opt", "-O2"},
                                                 {"autoReport.outputGraphProfile", "false"}};
  Options options;
  for (const auto& [key, value] : texts) options.set(key, value);
  EXPECT_EQ(options.changed(), texts);
  EXPECT_THAT([&] { options.set("tilesPerIpus", "1"); }, Refuses("did you mean 'tilesPerIPU'?"));
  EXPECT_THAT([&] { options.set("pass.inPlace", "1"); }, Refuses("did you mean 'passes.inPlace'?"));
  EXPECT_THAT([&] { options.set("numIPUs", "0"); },
              Refuses("option numIPUs: expected a whole number from 1 to 64, found '0'"));
  EXPECT_THAT([] { Session(doubling(), "cpu", {.available_memory_proportion = 2}); }, Refuses("at most 1"));
}

TEST(Options, DebugAndCodeSwitchesHaveTheirEffects) {
  Session plain = prepared(doubling()),
          debug = prepared(doubling(), {.compile_ipu_code = false, .debug = {true, true}});
  for (Session* session : {&plain, &debug}) session->run(random_inputs(*session));
  EXPECT_THAT(plain.report().runs()[0].steps, IsEmpty());
  EXPECT_EQ(debug.report().runs()[0].steps.size(), debug.report().compilation().steps.size());
  EXPECT_THAT(plain.report().op("sum").location, IsEmpty());
  EXPECT_THAT(debug.report().op("sum").location, HasSubstr("session_test.cpp:"));
  EXPECT_GT(plain.report().metric("memory.total[category=code]"), 0);
  EXPECT_EQ(debug.report().metric("memory.total[category=code]"), 0);
}

TEST(Options, OneAutomaticReportOverridesAll) {
  const TemporaryFolder folder;
  Session session = prepared(
      doubling(), {.auto_report = {.directory = folder.path(), .all = true, .output_serialized_graph = false}});
  EXPECT_FALSE(file_exists(folder / "execution_profile.cbor"));
  session.run(random_inputs(session), "first");
  EXPECT_THAT(Report::load(folder / "graph_profile.cbor").runs(), IsEmpty());
  EXPECT_EQ(Report::load(folder / "execution_profile.cbor").runs()[0].name, "first");
  EXPECT_FALSE(file_exists(folder / "serialized_graph.capnp"));
}

TEST(Devices, CpuTimesEachOpAndNoneOnlyCounts) {
  Session cpu = prepared(doubling(), {.repeat = 5}, "cpu"), none = prepared(doubling(), {}, "none");
  cpu.run(random_inputs(cpu));
  EXPECT_EQ(cpu.report().measure("time.total").samples.size(), 5);
  EXPECT_GT(cpu.report().metric("time.total[op=sum]"), 0);
  EXPECT_EQ(none.report().metric("memory.transient"), 4);  // Both ops work in place.
  EXPECT_THAT([&] { none.run({}); }, Refuses("does not run them"));
  EXPECT_THAT([&] { none.report().metric("cycles.total"); }, Refuses("(none, counted) does not have this metric"));
}

TEST(Session, GivesTheIrInPopartsShape) {
  const Tree tree = Tree::from_json(prepared(doubling()).ir_json(), "ir");
  const Field add = tree.root()["tiny"].items().at(0), input = add["inputs"].items().at(1);
  EXPECT_EQ(str_cat(add["type"].as_string(), " ", input["name"].as_string(), " ", input["type"].as_string(), " ",
                    input["shape"].as_string(), " ", input["index"].as_string()),
            "Add x FLOAT [] 1");
}

TEST(OutOfMemory, NamesAHugeTensorItsShapeAndItsProducer) {
  Builder b;
  const TensorRef huge = b.op("Expand", {b.input("x", f32({1})), b.constant("to", ints({4096, 1024}))}, {}, "grow");
  b.output(b.op("ReduceSum", {huge}));
  EXPECT_THAT([&] { prepared(b.model(), {.anchors = {{"grow"}}, .tiles_per_ipu = 4}); },
              ThrowsMessage<OutOfMemoryError>(
                  AllOf(HasSubstr("on tile 0 (ipu-model, simulated): it needs 4 MiB and has 624 KiB"),
                        HasSubstr("4 MiB  grow"), HasSubstr("float32[4096,1024]"))));
}

TEST(OutOfMemory, ShowsASkipConnectionThatIsLiveAcrossALargeTemporary) {
  const auto build = [](bool with_skip) {
    Builder b;
    const TensorRef skip = b.op("Exp", {b.input("x", f32({300, 1024}))}, {}, "skip"), small = b.op("ReduceMax", {skip});
    const TensorRef middle =
        b.op("ReduceMax", {b.op("Expand", {small, b.constant("to", ints({400, 1024}))}, {}, "large")});
    b.output(with_skip ? b.add(skip, middle) : middle);
    return Session(b.model(), "ipu-model", {.tiles_per_ipu = 4});
  };
  build(false).prepare();
  Session session = build(true);
  EXPECT_THAT([&] { session.prepare(); },
              ThrowsMessage<OutOfMemoryError>(
                  AllOf(HasSubstr("The peak is at step"), HasSubstr("400 KiB  large"), HasSubstr("300 KiB  skip"))));
  EXPECT_FALSE(session.report().fits());
  EXPECT_THROW(session.run(random_inputs(session)), OutOfMemoryError);
}

TEST(OutOfMemory, ProposesOnlyWhatFits) {
  const Model model =
      onnx_text(declare("input", "x", {"batch", "65536"}) + node("Exp", "x", "y") + "output { name: 'y' }");
  try {
    prepared(model, {.dims = {{"batch", 32}}, .tiles_per_ipu = 4, .suggest_fixes = true});
    FAIL() << "8 MiB fitted on four tiles";
  } catch (const OutOfMemoryError& error) {
    EXPECT_THAT(error.proposals(), ElementsAre(AllOf(StartsWith("--dim batch=8 "), HasSubstr("simulated"))));
    const Report stored = Report::decode(error.report().to_cbor());
    const std::vector<Remedy>& tried = stored.compilation().remedies;
    ASSERT_GE(tried.size(), 2);
    EXPECT_THAT(tried[0], ::testing::FieldsAre("--dim batch=16", false, HasSubstr("fullest tile")));
    EXPECT_THAT(tried[1], ::testing::FieldsAre("--dim batch=8", true, HasSubstr("fullest tile")));
  }
  Builder b;
  TensorRef x = b.input("x", f32({1, 400}));
  for (const char* name : {"a", "b", "c", "d"}) x = b.matmul(x, b.weight(name, f32({400, 400})));
  b.output(x);
  EXPECT_THAT([&] { prepared(b.model(), {.tiles_per_ipu = 4, .suggest_fixes = true}); },
              ThrowsMessage<OutOfMemoryError>(AllOf(HasSubstr("--precision fp16 "), HasSubstr("--ipus 2 "))));
}

TEST(Executable, RunsAloneAndRefusesDamage) {
  const TemporaryFolder folder;
  Session session = prepared(random_model(3));
  session.save_executable(folder / "m.exe");
  Session loaded = Session::load_executable(folder / "m.exe");
  EXPECT_EQ(loaded.report().to_cbor(), session.report().to_cbor());
  EXPECT_EQ(loaded.run(random_inputs(loaded)).at("last").values(),
            session.run(random_inputs(session)).at("last").values());

  const std::string whole = read_file(folder / "m.exe");
  const auto loading = [&](std::size_t at, std::size_t size) {
    std::string bytes = whole.substr(0, size);
    if (at < size) bytes[at] ^= 2;
    write_file(folder / "bad.exe", bytes);
    return [&] { Session::load_executable(folder / "bad.exe"); };
  };
  EXPECT_THAT(loading(0, whole.size()), Refuses("is not a tilecheck executable"));
  EXPECT_THAT(loading(8, whole.size()), Refuses("has format version 3"));
  EXPECT_THAT(loading(whole.size() - 70, whole.size()), Refuses("checksum"));
  EXPECT_THAT(loading(whole.size(), whole.size() / 2), Refuses("truncated"));
}

TEST(SerializedGraph, RefusesEveryTruncation) {
  const std::string whole = prepared(doubling()).serialized_graph();
  EXPECT_THAT(op_types(decode_graph(whole)), ElementsAre("Add", "Neg"));
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_THROW(decode_graph(whole.substr(0, size)), InputError) << size;
}

}  // namespace
}  // namespace tilecheck
