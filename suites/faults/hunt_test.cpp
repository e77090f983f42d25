#include <tilecheck/plugin.h>

#include "cases.h"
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
