// A report as CBOR, as JSON, as a serialized graph, and in the files that a session writes by itself.
#include <tilecheck/testing.h>

#include <filesystem>

using namespace tilecheck;
using namespace tilecheck::testing;

namespace {

class Encodings : public SessionTest {
 protected:
  Report decoded_graph_of_two_matmuls() {
    Session session = make_session(matmul_model({.widths = {64, 128, 32}}));
    session.prepare();
    return decode_graph(session.serialized_graph());
  }

  std::vector<std::string> files() const {
    std::vector<std::string> names;
    for (const auto& file : std::filesystem::directory_iterator(report_folder()))
      names.push_back(file.path().filename());
    return names;
  }
};

TEST_F(Encodings, CborDecodesToTheSameReport) {
  const Report report = compile(matmul_model());
  const Report decoded = Report::decode(report.to_cbor());
  EXPECT_EQ(decoded.to_json(), report.to_json());
  EXPECT_THAT(decoded, OpCount("MatMul", 1));
}

TEST_F(Encodings, JsonDecodesToTheSameReportWithItsRuns) {
  TILECHECK_REQUIRE(kExecution);
  Session session = make_session(matmul_model());
  session.prepare();
  session.run(random_inputs(session), "Test message");
  const Report decoded = Report::decode(session.report().to_json());
  EXPECT_EQ(decoded.to_cbor(), session.report().to_cbor());
  EXPECT_THAT(decoded, RunNames(ElementsAre("Test message")));
}

TEST_F(Encodings, TheSerializedGraphHasItsOps) {
  EXPECT_THAT(decoded_graph_of_two_matmuls(),
              AllOf(OpCount("MatMul", 2), OpsInOrder({"ff1", "ff2"}), HasPattern("MatMul(MatMul(x, w1), w2)")));
}

TEST_F(Encodings, TheSerializedGraphHasTileMappings) {
  TILECHECK_REQUIRE(kTileModel);
  const Report graph = decoded_graph_of_two_matmuls(), report = compile(matmul_model({.widths = {64, 128, 32}}));
  for (const char* name : {"ff1", "ff2"}) {
    const std::optional<TileRange> tiles = graph.op(name).tiles;
    ASSERT_TRUE(tiles) << name;
    EXPECT_GT(tiles->count, 0);
    EXPECT_EQ(tiles->first, report.op(name).tiles->first);
    EXPECT_EQ(tiles->count, report.op(name).tiles->count);
  }
}

TEST_F(Encodings, AutomaticReportsAppear) {
  TILECHECK_REQUIRE(kExecution);
  Session session = make_session(add_model(), Options().set("autoReport.all", "true"));
  EXPECT_THAT(files(), IsEmpty());
  session.prepare();
  EXPECT_THAT(files(), UnorderedElementsAre("graph_profile.cbor", "serialized_graph.capnp"));
  session.run(random_inputs(session), "first");
  EXPECT_THAT(Report::load(report_folder() + "/execution_profile.cbor"), RunNames(ElementsAre("first")));
}

TEST_F(Encodings, EachAutomaticReportHasItsOwnSwitch) {
  compile(add_model(), Options().set("autoReport.outputSerializedGraph", "true"));
  EXPECT_THAT(files(), ElementsAre("serialized_graph.capnp"));
}

}  // namespace
