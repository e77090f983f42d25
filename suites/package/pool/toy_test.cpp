// Six tests of the example driver's toy compiler, which has an op type and a metric of its own.
#include <tilecheck/testing.h>
#include <unistd.h>

using namespace tilecheck;
using namespace tilecheck::testing;

namespace {

class Toy : public SessionTest {};

Model program() { return Model::from_bytes("twice Scale 2\nthrice Scale 3\nclamp Relu\n"); }

TEST_F(Toy, HasItsOwnOpType) {
  const Report report = compile(program());
  EXPECT_THAT(report, AllOf(OpCount("Scale", 1), AfterPass("parse", OpCount("Scale", 2))));
}

TEST_F(Toy, HasItsOwnMetric) {
  EXPECT_THAT(compile(program()), AllOf(Meets("energy <= 4 nJ"), Metric("energy[type=Scale]", 3)));
}

TEST_F(Toy, SavesEnergyByMerging) {
  EXPECT_THAT(compare(program(), "driver.merge", "false", "true"), AllOf(Improves("energy"), OutputsAgree()));
}

TEST_F(Toy, RefusesBadPrograms) {
  EXPECT_THAT([&] { compile(Model::from_bytes("a Twist\n")); }, ThrowsCompileError("line 1"));
}

TEST_F(Toy, HasNoTiles) { TILECHECK_REQUIRE(kTileModel); }

TEST_F(Toy, MatchesItsSnapshot) {
  const char* merge = std::getenv("MERGE");
  EXPECT_THAT(compile(program(), {.driver = {{"merge", merge != nullptr ? merge : "true"}}}), MatchesSnapshot());
}

}  // namespace

int main(int argc, char** argv) {
  // With lock files of its own, nothing but ctest's allocation keeps this process off another's board.
  ::setenv("TILECHECK_LOCK_DIR", ("locks/" + std::to_string(::getpid())).c_str(), 1);
  return run_suite(argc, argv);
}
