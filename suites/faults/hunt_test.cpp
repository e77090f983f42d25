#include <tilecheck/plugin.h>

#include "cases.h"
#include "core/text.h"
#include "faults/generator/generator.h"

namespace tilecheck::suite {
namespace {

std::set<std::string> blamed_passes(const std::vector<Finding>& findings) {
  std::set<std::string> passes;
  for (const Finding& finding : findings) passes.insert(finding.pass);
  return passes;
}

std::string generated_bytes(faults::Generator& generator, std::int64_t seed, std::int64_t number) {
  const faults::Case made = generator.generate(seed, number);
  std::string bytes(model_of(made).bytes());
  for (const auto& entry : made.inputs) bytes += ::testing::PrintToString(entry.second.values());
  return bytes;
}

// Has a wrong rewrite for one op of its own.
void doubling_plugin(plugin::Registry& registry) {
  const auto doubled = [](const plugin::OpHandle& /*op*/, const std::vector<Tensor>& inputs) {
    std::vector<double> values = inputs[0].values();
    for (double& value : values) value *= 2;
    return std::vector{Tensor(inputs[0].type(), values)};
  };
  registry.add_op({.domain = "com.acme",
                   .type = "Twice",
                   .infer = [](const plugin::OpHandle& op) { return std::vector{op.input(0).type()}; },
                   .kernel = doubled});
  registry.add_pattern(
      {"DropTwice", "com.acme.Twice(x, ...)", [](plugin::Rewriter& found) { return found["x"]; }, true});
}

class Hunt : public ::testing::Test {
 protected:
  const TemporaryFolder folder;
  const Suspect wrong{.device = "cpu", .options = {.plugins = {wrong_rewrites()}}};
};

// Its Neg is wrong. Among other ops it is right by luck, unless the first pass has run.
struct UnluckyNeg : Device {
  DeviceInfo info() const override { return {"unlucky-neg", kOwnPasses | kExecution}; }
  std::unique_ptr<Executable> compile(const Model& model, const Options& options) override {
    auto right = open_device("cpu")->compile(model, options);
    const bool is_alone = right->report().data().model->op_types.size() == 1;
    if (!is_alone && options.passes.contains("deadCode")) return right;
    const std::string op_type_field = "\x22\x03";
    const std::string bytes = replace_all(model.bytes(), op_type_field + "Neg", op_type_field + "Abs");
    return open_device("cpu")->compile(Model::from_bytes(bytes), options);
  }
};

TEST_F(Hunt, BlamesNoPassForAnOpThatIsWrongAlone) {
  register_device("unlucky-neg", "", [](const std::string& /*argument*/) { return std::make_shared<UnluckyNeg>(); });
  const FaultSearch search = hunt({.out = folder.path(), .seed = 1, .count = 500}, {.device = "unlucky-neg"});
  ASSERT_FALSE(search.findings.empty());
  for (const Finding& finding : search.findings) {
    EXPECT_THAT(finding.op_types, ::testing::ElementsAre("Neg")) << finding.folder;
    EXPECT_EQ(finding.pass, "");
  }
}

TEST_F(Hunt, OurOwnDevicesAreClean) {
  std::int64_t seed = 0;
  for (const char* device : {"cpu", "ipu-model", "none"}) {
    const FaultSearch search = hunt({.out = folder.path(), .seed = ++seed, .count = 150}, {.device = device});
    EXPECT_TRUE(search.passed()) << search.message();
    EXPECT_THAT(search.summary, ::testing::HasSubstr("did not take 0 of them"));
  }
}

TEST_F(Hunt, BlamesWrongRewritesByNameAndKnownOnesDoNotFailIt) {
  const FaultSearch first = hunt({.out = folder / "first", .count = 200}, wrong);
  const std::set<std::string> passes = blamed_passes(first.findings);
  EXPECT_GE(passes.size(), 4) << first.message();
  EXPECT_EQ(passes.size(), first.findings.size()) << first.message();
  EXPECT_FALSE(passes.contains(""));

  ASSERT_FALSE(first.findings.empty());
  const FaultSearch again = hunt({.out = folder / "again", .count = 200, .known = {first.findings[0].folder}}, wrong);
  EXPECT_EQ(blamed_passes(again.known), std::set{first.findings[0].pass});
  EXPECT_EQ(again.findings.size(), first.findings.size() - 1);
}

TEST_F(Hunt, ANewOpIsHuntedWithNoMoreWork) {
  const Suspect suspect{.device = "cpu", .options = {.extensions = {doubling_plugin}}};
  const HuntRequest request{.out = folder.path(), .count = 30};
  EXPECT_EQ(blamed_passes(hunt(request, suspect).findings), std::set<std::string>{"DropTwice"});
  EXPECT_FALSE(hunt(request, suspect).passed()) << "a finding that is in the folder already still fails";
  EXPECT_TRUE(hunt({.out = folder / "new", .count = 30, .known = {folder.path()}}, suspect).passed());
}

TEST_F(Hunt, MutatesPiecesOfAModel) {
  const Model sound = model_of(case_of({op("Relu", {"x"}, "r"), op("Clip", {"r", "low", "high"}, "y")},
                                       {{"x", Tensor(f32({64, 100}))}}, {{"low", scalar(0)}, {"high", scalar(6)}}));
  EXPECT_TRUE(reduce(sound, {folder / "none"}, wrong).passed());
  EXPECT_TRUE(blamed_passes(hunt({.out = folder.path(), .count = 200, .like = sound}, wrong).findings)
                  .contains("ReluIntoClip"));
}

TEST_F(Hunt, DoesNotPassOnADeviceThatRunsNothing) {
  EXPECT_THAT([&] { hunt({.out = folder.path(), .count = 3}, {.device = "cpu", .options = {.driver = {{"a", "b"}}}}); },
              Refuses("no model could be judged"));
  EXPECT_THAT([&] { hunt({.out = folder.path(), .shard = 3, .shards = 2}); }, Refuses("no shard 3 of 2"));
}

TEST(Generator, AModelDependsOnlyOnItsSeedAndNumber) {
  faults::Generator forwards(plain_loader(), false), backwards(plain_loader(), false);
  std::vector<std::string> models;
  for (int number = 0; number < 30; ++number) models.push_back(generated_bytes(forwards, 5, number));
  for (int number = 29; number >= 0; --number)
    EXPECT_TRUE(generated_bytes(backwards, 5, number) == models[number]) << number;
  EXPECT_EQ(std::set(models.begin(), models.end()).size(), models.size());
  EXPECT_TRUE(generated_bytes(forwards, 6, 0) != models[0]);
}

}  // namespace
}  // namespace tilecheck::suite
