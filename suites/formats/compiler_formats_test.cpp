// The samples are of one model, y = transpose(relu(x * [[1, 2], [3, 4]] + [10, -100])), compiled for two tiles.
#include "core/files.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::ElementsAre;

TEST(StoredFormats, AnExecutableOfVersion1Runs) {
  Session session = Session::load_executable(source_path("suites/formats/executable-v1.bin"));
  EXPECT_THAT(session.run({{"x", floats({1, 2}, {1, 1})}}).at("y").values(), ElementsAre(14, 0));
  EXPECT_EQ(session.report().metric("model.macs"), 4);
}

TEST(StoredFormats, ASerializedGraphOfVersion1Opens) {
  const Report graph = decode_graph(read_file(source_path("suites/formats/graph-v1.bin")));
  EXPECT_THAT(op_types(graph), ElementsAre("MatMul", "Transpose"));
  EXPECT_THAT(graph.op("act").sources, ElementsAre("dense", "bias", "act"));
}

TEST(StoredFormats, ASimulatedReportOfVersion1OpensWhole) {
  const std::string bytes = read_file(source_path("suites/formats/report-v1.cbor"));
  const Report report = Report::decode(bytes);
  EXPECT_EQ(report.runs().at(0).name, "first");
  EXPECT_EQ(report.metric("memory.weights"), 24);
  EXPECT_EQ(report.to_cbor(), bytes);
}

}  // namespace
}  // namespace tilecheck
