#include <numeric>

#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;

double mean_of(const Tensor& tensor) {
  const std::vector<double> values = tensor.values();
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

TEST(RandomOps, AreNeitherFoldedNorMergedAndRepeatInANewSession) {
  Builder b;
  for (const char* name : {"first", "second"}) b.output(b.op("RandomUniform", {}, {{"shape", Shape{8}}}, name));
  Session session(b.model(), "cpu");
  session.prepare();
  const Tensors once = session.run({}), again = session.run({});
  EXPECT_NE(once.at("first").values(), once.at("second").values());
  EXPECT_NE(once.at("first").values(), again.at("first").values());
  EXPECT_EQ(once.at("first").values(), run(b.model()).at("first").values());
}

// Five standard deviations of a mean of 10,000 draws are under 0.025.
TEST(RandomOps, BernoulliGivesOneWithTheChanceGiven) {
  Builder b;
  b.output(b.op("Bernoulli", {b.constant("p", floats({10000}, std::vector(10000, 0.2)))}), "y");
  EXPECT_NEAR(mean_of(run(b.model()).at("y")), 0.2, 0.025);
}

TEST(RandomOps, DropoutInTrainingModeWarnsAndKeepsTheMean) {
  Builder b;
  const auto results = b.op_with_outputs(
      2, "Dropout",
      {b.input("x", f32({10000})), b.constant("ratio", scalar(0.2)), b.constant("on", scalar(1, DataType::kBool))});
  b.output(results[0], "y");
  b.output(results[1], "kept");
  const Tensors outputs = run(b.model(), {{"x", floats({10000}, std::vector(10000, 1.0))}});
  EXPECT_NEAR(mean_of(outputs.at("kept")), 0.8, 0.025);
  EXPECT_NEAR(mean_of(outputs.at("y")), 1, 0.025);
  EXPECT_THAT(compile(b.model()).data().warnings, ::testing::ElementsAre(::testing::HasSubstr("training mode")));
}

}  // namespace
}  // namespace tilecheck
