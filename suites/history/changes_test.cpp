#include <cmath>
#include <numbers>
#include <random>

#include "history/assess.h"
#include "history_fixture.h"

namespace tilecheck::history {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// 1% noise round 100, the same with every standard library.
std::vector<double> noisy(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  const auto uniform = [&] { return (static_cast<double>(random()) + 0.5) / 4294967296.0; };
  std::vector<double> values;
  for (std::size_t i = 0; i < count; ++i) {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    values.push_back(100 + (radius * std::cos(2 * std::numbers::pi * uniform())));
  }
  return values;
}

void shift(std::vector<double>& values, std::size_t from, double by) {
  for (std::size_t i = from; i < values.size(); ++i) values[i] += by;
}

std::vector<std::size_t> steps_in(const std::vector<double>& values, bool exact = false) {
  std::vector<std::size_t> steps;
  for (const Change& change : find_changes(values, exact)) steps.push_back(change.begin);
  return steps;
}

TEST(Changes, AConstantStretchDoesNotBreakDetection) {
  std::vector<double> cycles(15, 120000);
  for (const bool exact : {false, true}) EXPECT_THAT(steps_in(cycles, exact), IsEmpty());
  shift(cycles, 10, 600);
  for (const bool exact : {false, true}) EXPECT_THAT(steps_in(cycles, exact), ElementsAre(10));
}

TEST(Changes, FindsAStepAndItsRevertAmongSpikes) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::vector<double> values = noisy(120, seed);
    shift(values, 50, 10);
    shift(values, 58, -10);
    for (const std::size_t spike : {7, 30, 31, 90}) values[spike] += 25;
    EXPECT_THAT(steps_in(values), ElementsAre(50, 58)) << "seed " << seed;
  }
}

TEST(Changes, PlainNoiseRaisesUnderOneAlarmInAThousandNights) {
  std::size_t alarms = 0;
  for (unsigned seed = 0; seed < 50; ++seed) alarms += replay(noisy(200, seed), Better::kLower, false).size();
  EXPECT_LT(alarms, 10);
}

TEST(Changes, TheLastPrintedDigitIsNoChange) {
  std::vector<double> values(20, 0.00075);
  shift(values, 17, 0.00001);
  EXPECT_FALSE(assess(values, {}).regression);
  shift(values, 17, 0.00004);
  EXPECT_TRUE(assess(values, {}).regression);
}

TEST(Changes, AStepIsRaisedOnceOnItsThirdNightAndAHugeOneOnItsFirst) {
  for (const auto& [size, night] : {std::pair(8.0, 42U), std::pair(100.0, 40U)}) {
    std::vector<double> values = noisy(70, 1);
    shift(values, 40, size);
    EXPECT_THAT(replay(values, Better::kLower, std::nullopt), ElementsAre(::testing::Field(&Alarm::night, night)));
  }
}

TEST(Changes, ASeriesThatHasSpikedBeforeIsNotFailedByAnotherSpike) {
  std::vector<double> values = noisy(40, 2);
  values[20] = values[39] = 200;
  EXPECT_FALSE(assess(values, {}).regression);
}

TEST(Changes, ALargeStepFailsOnEveryNightHoweverFewRunsCameBefore) {
  for (std::size_t before = 1; before <= 8; ++before) {
    for (const double factor : {2.0, 10.0}) {
      std::vector<double> values = noisy(before + 25, static_cast<unsigned>(before));
      for (std::size_t i = before; i < values.size(); ++i) values[i] *= factor;
      std::vector<double> rates;
      for (const double value : values) rates.push_back(1 / value);
      for (std::size_t nights = before + 1; nights <= values.size(); ++nights) {
        SCOPED_TRACE(str_cat(before, " runs, then ", factor, " times, on night ", nights));
        EXPECT_TRUE(assess(std::span(values).first(nights), {}).regression);
        EXPECT_TRUE(assess(std::span(rates).first(nights), {.better = Better::kHigher}).regression);
      }
      EXPECT_FALSE(assess(rates, {}).regression);
    }
  }
}

TEST(Changes, ARegressionThatSettlesOnNoLevelFails) {
  std::vector<double> values = noisy(100, 5);
  for (const double value : {140.0, 115.0, 190.0, 128.0, 165.0}) values.push_back(value);
  const auto regression = assess(values, {}).regression;
  ASSERT_TRUE(regression);
  EXPECT_EQ(regression->begin, 100);
  values.push_back(100);
  EXPECT_FALSE(assess(values, {}).regression);
}

TEST(Changes, ANoisyPastDoesNotHideAStepInAQuietPresent) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::vector<double> values = noisy(200, seed);  // 10% noise round 200, then 0.4% round 160.
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = i < 160 ? 200 + (20 * (values[i] - 100)) : 160 + (0.6 * (values[i] - 100));
    EXPECT_FALSE(assess(values, {}).regression) << "seed " << seed;
    shift(values, 190, 10);
    EXPECT_TRUE(assess(values, {}).regression) << "seed " << seed;
    EXPECT_THAT(steps_in(values), ::testing::Contains(190)) << "seed " << seed;
  }
}

TEST(Changes, ARegressionDoesNotExpire) {
  for (const std::size_t good : {1, 8, 500, 1000}) {
    for (const std::size_t bad : {1000, 1100, 2600}) {
      SCOPED_TRACE(str_cat(good, " good runs and ", bad, " bad ones"));
      std::vector<double> values = noisy(good + bad, 6);
      for (std::size_t i = good; i < values.size(); ++i) values[i] *= 10;
      EXPECT_TRUE(assess(values, {}).regression);
      EXPECT_FALSE(assess(values, {.better = Better::kHigher}).regression);
      EXPECT_FALSE(assess(values, {.tolerance = [](double base) { return 20 * base; }}).regression);
      values.insert(values.end(), 3, values.front());
      EXPECT_FALSE(assess(values, {}).regression);
    }
  }
  for (unsigned seed = 0; seed < 10; ++seed) EXPECT_FALSE(assess(noisy(4000, seed), {}).regression) << seed;
}

TEST(Changes, ARegressionThatComesAndGoesIsNotNoise) {
  for (const std::vector<double>& factors : {std::vector<double>{1, 10, 10}, {1, 10}, {2, 1}, {1, 1, 10}}) {
    for (const std::size_t rounds : {6, 600}) {
      std::vector<double> values = noisy(10 + (rounds * factors.size()), 7);
      for (std::size_t i = 10; i < values.size(); ++i) values[i] *= factors[(i - 10) % factors.size()];
      SCOPED_TRACE(str_cat(rounds, " rounds of ", join(factors, " ")));
      EXPECT_TRUE(assess(values, {}).regression);
      EXPECT_FALSE(assess(values, {.tolerance = [](double base) { return 20 * base; }}).regression);
      values.insert(values.end(), 20, 100);
      EXPECT_FALSE(assess(values, {}).regression);
    }
  }
}

TEST(Changes, ABriefSpellInALongHistoryIsNoChangeOnceItIsOver) {
  for (const double spell : {-6.0, 6.0}) {
    std::vector<double> values = noisy(600, 8);
    shift(values, 300, spell);
    shift(values, 310, -spell);
    EXPECT_THAT(steps_in(values), IsEmpty());
    EXPECT_FALSE(assess(values, {}).regression) << "a lucky spell must not become the level to beat";
    EXPECT_EQ(assess(std::span(values).first(305), {}).regression.has_value(), spell > 0);
  }
}

TEST(Changes, AGainThatLastedOrWasLargeIsMissedWhenItIsLost) {
  for (const auto& [gain, nights] : {std::pair(6.0, 20U), std::pair(20.0, 5U)}) {
    std::vector<double> values = noisy(600, 8);
    shift(values, 300, -gain);
    shift(values, 300 + nights, gain);
    EXPECT_THAT(steps_in(values), ElementsAre(300, 300 + nights));
    EXPECT_TRUE(assess(values, {}).regression);
  }
}

TEST(Changes, FlappingBetweenTwoLevelsDoesNotHideAStep) {
  std::vector<double> values = noisy(800, 9);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += i % 70 >= 62 ? 7 : 0;
  EXPECT_THAT(steps_in(values), IsEmpty());
  shift(values, 730, 7);
  EXPECT_THAT(steps_in(values), ElementsAre(730));
}

TEST(Changes, SmallStepsInALongHistoryFailOnceTheyHaveLasted) {
  // Three times the noise; and 0.8% where the noise is 0.1%.
  for (const auto& [noise, step, nights] : {std::tuple(1.0, 3.0, 45U), std::tuple(0.1, 0.8, 16U)}) {
    std::vector<double> values = noisy(900 + nights, 10);
    for (double& value : values) value = 100 + (noise * (value - 100));
    EXPECT_FALSE(assess(values, {}).regression);
    shift(values, 900, step);
    EXPECT_TRUE(assess(values, {}).regression) << step;
  }
}

TEST(Changes, CreepWithNoStepInItIsBounded) {
  std::vector<double> values = noisy(8000, 4);  // 1% in the thousand runs that are searched for steps.
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += static_cast<double>(i) / 1000;
  const auto creep = assess(values, {}).regression;
  ASSERT_TRUE(creep);
  EXPECT_EQ(creep->kind, Change::Kind::kCreep);
  EXPECT_FALSE(assess(values, {.creep = 0.1}).regression);
  EXPECT_FALSE(assess(values, {.better = Better::kHigher}).regression);
}

TEST(Changes, ZeroNegativeAndExtremeValuesAreHandled) {
  std::vector<double> values = noisy(60, 3);
  shift(values, 0, -100);
  shift(values, 30, 12);
  EXPECT_THAT(steps_in(values), ElementsAre(30));
  EXPECT_THAT(steps_in({1e-300, 1e300, 0, -1e300, 1e-300}), IsEmpty());
  EXPECT_THAT(steps_in({5}), IsEmpty());
}

using ChangesCommand = suite::HistoryTest;

TEST_F(ChangesCommand, ReportsTheIndexesOfTheFileInAnyOrder) {
  std::string table = "Value;Series;Index\r\n";
  for (int day = 19; day >= 0; --day) table += str_cat(day < 12 ? "10," : "12,", day % 2, ";a,b;", 2 * day, "\r\n");
  EXPECT_THAT(suite::run_tilecheck({"history", "changes", "--csv", file("s.csv", table), "--format", "csv"}).out,
              HasSubstr("percent\n\"a,b\",24,10.05,12.05,"));
}

}  // namespace
}  // namespace tilecheck::history
