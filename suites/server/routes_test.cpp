#include "views/routes.h"

#include <filesystem>
#include <numeric>

#include "../profile/traces.h"
#include "core/tree.h"

namespace tilecheck::suite {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using views::Parameters;

Report load(const std::vector<std::string>& files) { return open(files); }

constexpr std::string_view kSimulated =
    R"({"format":"tilecheck-report","version":1,"device":{"name":"toy","figures":"simulated"},
  "compilation":{"target":{"architecture":"toy","clockHz":1e6},"cycles":30,"ops":[{"name":"c1","type":"Conv","cycles":30}],
  "steps":[{"kind":"exchange","op":"c1","cycles":10},{"kind":"compute","name":"c1/partials","op":"c1","cycles":20}]}})";

class RouteTest : public ::testing::Test {
 protected:
  RouteTest() {
    write_file(folder_ / "run/w0.1.pt.trace.json", training_trace(2));
    write_file(folder_ / "run/w1.2.pt.trace.json", training_trace(4, 30, 1));
    write_file(folder_ / "run/sim.json", kSimulated);
    catalog_.run_names();
  }

  // The envelope. Unless they are given, the parameters name the first worker and microseconds.
  Field ask(const std::string& route, Parameters parameters = {}) {
    parameters.insert({{"run", run_}, {"worker", "w0"}, {"span", "1"}, {"time_unit", "us"}});
    tree_ = Tree::from_json(views::answer(catalog_, route, parameters).json, route);
    return tree_->root();
  }
  Field data(const std::string& route, Parameters parameters = {}) {
    return ask("profiler/" + route, std::move(parameters)).members().back().second;
  }
  Field compare(const std::string& route, const std::string& stage = "") {
    return data("comparison/" + route, {{"base_run", run_},
                                        {"base_worker", "w0"},
                                        {"base_span", "1"},
                                        {"exp_run", run_},
                                        {"exp_worker", "w1"},
                                        {"exp_span", "2"},
                                        {"phase_name", stage}});
  }

  TemporaryFolder folder_;
  std::string run_ = folder_ / "run";
  views::Catalog catalog_{{folder_.path()}, load};
  std::optional<Tree> tree_;
};

TEST_F(RouteTest, TheEnvelopeSaysWhatWentWrong) {
  EXPECT_EQ(views::answer(catalog_, "profiler/nope", {}).json, R"({"status":1,"msg":"api not found","data":null})");
  EXPECT_THAT(data("views", {{"run", "nope"}}).items(), ::testing::IsEmpty());
  EXPECT_TRUE(data("operator/pie", {{"worker", "nope"}}).is_null());
  EXPECT_TRUE(data("memory/devices").is_null());
  EXPECT_EQ(ask("profiler/operator/pie")["status"].as_integer(), -1);
  EXPECT_THAT(std::string(ask("profiler/operator/pie")["msg"].as_string()), HasSubstr("topk"));
  EXPECT_EQ(ask("profiler/distributed/histogram", {{"step", "99"}})["status"].as_integer(), -1);
}

TEST_F(RouteTest, BadValuesGiveAnAnswerOrAMessage) {
  for (const char* route : {"profiler/operator/pie", "profiler/operator/pie_expand", "profiler/kernel/table",
                            "profiler/kernel/tensorcore_pie", "profiler/overview/event_type_perspective",
                            "profiler/distributed/histogram"}) {
    for (const char* value : {"", "undefined", "-1", "9223372036854775807", "1e999", "\xFF<"}) {
      Parameters parameters;
      for (const char* key :
           {"topk", "device_type", "time_unit", "step", "search_name", "group_by", "from", "to", "limit"})
        parameters[key] = value;
      const Field reply = ask(route, parameters);
      EXPECT_EQ(reply["status"].as_integer() == 0, reply["msg"].as_string().empty()) << route << value;
    }
  }
}

TEST_F(RouteTest, ASimulatedReportHasADerivedTimeline) {
  const Parameters simulated = {{"worker", "sim"}, {"span", "0"}, {"group_by", "op_name"}};
  const Field row = data("operator/table", simulated)["events"].items().at(0);
  EXPECT_EQ(row["name"].as_string(), "Conv");
  EXPECT_EQ(row["cpu_total_time"].as_number(), 30);
  EXPECT_EQ(data("kernel/table", simulated)["events"].items().at(0)["total_time"].as_number(), 20);
  EXPECT_EQ(data("overview/environment", simulated)["source"].as_string(), "toy, simulated");
}

TEST_F(RouteTest, KernelsByAttributesCountOnceAndCanBeSearched) {
  const auto rows =
      data("kernel/table", {{"group_by", "kernel_name_attributes"}, {"search_name", "gemm"}})["events"].items();
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0]["calls"].as_integer(), 2);
  EXPECT_EQ(rows[0]["operator"].as_string(), "aten::mm");
  EXPECT_EQ(rows[0]["ratio"].as_number(), 50);
}

TEST_F(RouteTest, RanksWithTheirOwnStampsShareAHistogram) {
  const Field histogram = data("distributed/histogram", {{"step", "All"}});
  EXPECT_THAT(histogram["worker_name"].as_strings(), ElementsAre("w0", "w1"));
  EXPECT_THAT(histogram["data"].items().at(3).as_numbers(), ElementsAre(2 * 5, 4 * 15));
}

TEST_F(RouteTest, TheStackTableHasFrames) {
  Parameters parameters = {
      {"op_name", "aten::matmul"}, {"group_by", "op_name_input_shape"}, {"input_shape", "[4, 8],[8, 16]"}};
  const Field row = data("operator/stack_table", parameters)["data"].items().at(0);
  EXPECT_THAT(row["stack"].as_strings(), ElementsAre("f.py(2)", "main.py(9)"));
  EXPECT_EQ(row["gpu_total_time"].as_number(), 40);
  parameters["input_shape"] = "[5, 8],[8, 16]";
  EXPECT_THAT(data("operator/stack_table", parameters)["data"].items(), ::testing::IsEmpty());
}

TEST_F(RouteTest, ComparisonsAreOfTheMeanStep) {
  EXPECT_THAT(compare("phase")["order"].as_strings(),
              ElementsAre("Dataloader", "Forward", "Backward", "Optimization", "Other"));
  EXPECT_THAT(compare("phase")["exp"]["gpu"].as_numbers(), ElementsAre(0, 30, 20, 0, 0));
  EXPECT_THAT(compare("phase_diff")["gpu"].as_numbers(), ElementsAre(0, 10, 0, 0, 0));
  EXPECT_EQ(compare("phase_table")["data"].items().at(1)["gpu_diff_ratio"].as_number(), 50);
  EXPECT_THAT(compare("phase_inner", "Forward")["base"]["cpu"].as_numbers(), ElementsAre(15, 5));
  EXPECT_THAT(compare("phase_diff_inner", "Backward")["gpu"].as_numbers(), ElementsAre(0));
  EXPECT_EQ(compare("phase_table_inner", "Forward")["data"].items().at(0)["name"].as_string(), "aten::mm");
  EXPECT_TRUE(compare("phase_inner", "Sideways").is_null());
}

TEST_F(RouteTest, TheTimelineSendsOnlyTheWindowOrASampleThatStandsForIt) {
  const std::string name = run_ + "/w0.1.pt.trace.json";
  EXPECT_THAT(
      ask("viewer/timeline", {{"report", name}, {"from", "181000"}, {"to", "182000"}})["data"]["duration"].as_numbers(),
      ElementsAre(100'000, 15'000));
  const auto summed = [&](const char* limit) {
    const Field data = ask("viewer/timeline", {{"report", name}, {"limit", limit}})["data"];
    const std::vector<double> sent = data["duration"].as_numbers(), hidden = data["hidden"].as_numbers();
    return std::pair(sent.size(), std::reduce(sent.begin(), sent.end()) + std::reduce(hidden.begin(), hidden.end()));
  };
  const auto [all, time] = summed("100");
  EXPECT_EQ(all, 24);
  EXPECT_THAT(summed("2"), ::testing::Pair(::testing::Lt(12), time));
}

TEST_F(RouteTest, ABadFileThatIsNamedStopsTheServerUnlessItIsOneRankAmongOthers) {
  const std::vector<std::string> ranks = {folder_ / "job/rank0.json", folder_ / "job/rank1.json"};
  write_file(ranks[0], training_trace(1));
  write_file(ranks[1], "");
  write_file(folder_ / "notes.json", "");
  EXPECT_EQ(views::Catalog(ranks, load).contents().unread.size(), 1);
  EXPECT_THAT([&] { const views::Catalog catalog({ranks[0], folder_ / "notes.json"}, load); }, Refuses("is empty"));
}

TEST_F(RouteTest, OnlyThePathsGivenAreServed) {
  const TemporaryFolder outside;
  write_file(outside / "private.json", training_trace(1));
  std::filesystem::create_symlink(outside / "private.json", folder_ / "link.json");
  std::filesystem::create_directory_symlink(outside.path(), folder_ / "linked");
  EXPECT_THAT(data("runs").as_strings(), ElementsAre(run_));
  EXPECT_THAT(data("views", {{"run", outside.path()}}).items(), ::testing::IsEmpty());
}

TEST_F(RouteTest, FilesThatChangeAreReadAgainAndBrokenOnesAreListed) {
  EXPECT_THAT(data("distributed/steps").items(), ::testing::SizeIs(3));
  write_file(folder_ / "run/w0.1.pt.trace.json", training_trace(3));
  write_file(folder_ / "run/broken.json", R"({"traceEvents": []})");
  EXPECT_THAT(ask("viewer/catalog")["data"]["errors"].as_strings(), ElementsAre(HasSubstr("broken.json")));
  EXPECT_THAT(data("distributed/steps").items(), ::testing::SizeIs(4));
}

}  // namespace
}  // namespace tilecheck::suite
