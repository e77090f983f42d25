#include <random>

#include "history/bisect/evidence.h"
#include "history_fixture.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// Measurements of a level with 2% of noise, of which one in twenty is half as high again.
history::Sampler noisy_level(double level, std::mt19937& random, std::size_t* taken = nullptr) {
  return [level, &random, taken](std::size_t count) {
    std::vector<double> values(count);
    for (double& value : values)
      value = level * std::normal_distribution<double>(1, 0.02)(random) * (random() % 20 == 0 ? 1.5 : 1);
    if (taken != nullptr) *taken += count;
    return values;
  };
}

TEST(Evidence, ACommitIsPlacedRightlyThoughTheStepIsNoLargerThanTwiceTheNoise) {
  std::mt19937 random(1);
  int wrong = 0, unclear = 0;
  for (int trial = 0; trial < 500; ++trial) {
    const auto levels = history::measure_levels(noisy_level(100, random), noisy_level(104, random), {});
    if (!levels || !levels->are_apart) {
      ++unclear;
      continue;
    }
    for (const bool is_bad : {false, true})
      if (history::place_between(noisy_level(is_bad ? 104 : 100, random), *levels)
              .value_or(history::Placing{})
              .is_bad != is_bad)
        ++wrong;
  }
  EXPECT_EQ(unclear, 0);
  EXPECT_LE(wrong, 10);
}

TEST(Evidence, NoiseAloneIsHardlyEverTakenForAStep) {
  std::mt19937 random(2);
  int steps = 0;
  for (int trial = 0; trial < 1000; ++trial)
    if (history::measure_levels(noisy_level(100, random), noisy_level(100, random), {})
            .value_or(history::TwoLevels{})
            .are_apart)
      ++steps;
  EXPECT_LE(steps, 5);
}

TEST(Evidence, ALargeStepTakesFewerMeasurementsThanASmallOne) {
  std::mt19937 random(3);
  std::size_t large = 0, small = 0;
  history::measure_levels(noisy_level(100, random), noisy_level(150, random, &large), {});
  history::measure_levels(noisy_level(100, random), noisy_level(102, random, &small), {});
  EXPECT_EQ(large, 5);
  EXPECT_GE(small, 40);
}

// A repository whose commit number N has the subject "change N", and its figure in the file "figure".
class Bisect : public HistoryTest {
 protected:
  CommandResult in_repository(Words words) const {
    words.insert(words.begin(), {"env", "-C", repository});
    return run_program(words, {"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"});
  }

  std::string git(Words words) const {
    words.insert(words.begin(), {"git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"});
    const CommandResult result = in_repository(words);
    EXPECT_EQ(result.status, 0) << result.err;
    return std::string(trim(result.out));
  }

  void commit_figures(const Words& figures) {
    make_folders(repository);
    git({"init", "--quiet", "--initial-branch=main"});
    for (const std::string& figure : figures) {
      write_file(repository + "/figure", figure + "\n");
      git({"add", "figure"});
      git({"commit", "--quiet", "--allow-empty", "-m", str_cat("change ", hashes.size())});
      hashes.push_back(git({"rev-parse", "HEAD"}));
    }
  }

  // `script` is for the shell.
  CommandResult bisect(Words flags, const std::string& script = "cat figure") {
    flags.insert(flags.begin(), {build_path("tilecheck"), "history", "bisect"});
    flags.insert(flags.end(), {"--", "sh", "-c", script});
    CommandResult result = in_repository(flags);
    EXPECT_EQ(git({"symbolic-ref", "HEAD"}), "refs/heads/main") << "it must go back to where it began";
    return result;
  }

  Words ends() const { return {"--good", hashes.front(), "--bad", "HEAD"}; }

  static Words stepping_at(int commit, int count) {
    Words figures(count, "1100");
    std::fill_n(figures.begin(), commit, "1000");
    return figures;
  }

  std::string repository = folder / "repository";
  Words hashes;
};

TEST_F(Bisect, FindsTheCommitBehindAnExactStepInTheHistoryWithOneRunForEach) {
  commit_figures(stepping_at(11, 17));
  history("add", {file("n.csv", str_cat("model,cycles,commit\nnet,1000,", hashes[0], "\nnet,1000,", hashes[8],
                                        "\nnet,1100,", hashes[16], "\n"))});
  const CommandResult result = bisect({"--db", database}, "echo >> ../runs; echo building; cat figure");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, AllOf(HasSubstr(" change 11\n"), HasSubstr("1,000 -> 1,100")));
  // Two ends, three halvings of eight commits, and two to confirm.
  EXPECT_EQ(read_file(folder / "runs").size(), 7);
}

TEST_F(Bisect, RepeatsANoisyCommandAndLooksPastTheNightsOfTheStep) {
  commit_figures(stepping_at(9, 20));
  // The history shows the step a night late.
  std::string table = "model,latency_ms,commit\n";
  for (int night = 0; night < 20; ++night)
    table += str_cat("net,", (night < 10 ? 1000.5 : 1100.5) + (night * 7 % 5), ",", hashes[night], "\n");
  history("add", {file("n.csv", table)});
  const CommandResult result =
      bisect({"--db", database}, "echo >> ../runs; echo $(( $(cat figure) + $(wc -l < ../runs) * 37 % 121 ))");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, HasSubstr(" change 9\n"));
  EXPECT_GT(read_file(folder / "runs").size(), 40);
}

TEST_F(Bisect, ReadsAFileThatTheCommandWritesAndNeverAStaleOne) {
  commit_figures(stepping_at(2, 6));
  Words flags = ends();
  flags.insert(flags.end(), {"--result", "r.csv", "--metric", "cycles"});
  const std::string write = R"(printf 'model,cycles,size\nnet,%s,5\n' $(cat figure) > r.csv)";
  EXPECT_THAT(bisect(flags, write).out, AllOf(HasSubstr(" change 2\n"), HasSubstr("+100")));
  EXPECT_EQ(bisect(flags, "[ -e ../once ] || { touch ../once; " + write + "; }").status, 2);
  write_file(repository + "/r.csv", "mine");
  EXPECT_THAT(bisect(flags, write).err, HasSubstr("would be removed"));
  EXPECT_EQ(read_file(repository + "/r.csv"), "mine");
}

TEST_F(Bisect, ListsTheSuspectsWhenTheirCommitsCannotBeMeasured) {
  commit_figures({"1000", "1000", "broken", "broken", "1100", "1100"});
  const CommandResult result = bisect(ends(), "grep -v broken figure || exit 125");
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_THAT(result.out, AllOf(HasSubstr("change 4"), HasSubstr("change 3"), HasSubstr("change 2"),
                                ::testing::Not(HasSubstr("change 5"))));
}

TEST_F(Bisect, BlamesNoCommitForAStepThatDoesNotShow) {
  commit_figures({"1000", "1000", "1000"});
  const CommandResult result = bisect(ends());
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, HasSubstr("does not show"));
}

TEST_F(Bisect, SaysWhenTheCommitMadeOnlyAPartOfTheStep) {
  commit_figures({"1000", "1030", "1070", "1100"});
  EXPECT_THAT(bisect(ends()).out, AllOf(HasSubstr(" change 2\n"), HasSubstr("40% of it")));
}

TEST_F(Bisect, RefusesWhatItCannotTrust) {
  commit_figures(stepping_at(2, 4));
  EXPECT_THAT(bisect(ends(), "exit 7").err, HasSubstr("status 7"));
  EXPECT_THAT(bisect(ends(), "echo fast").err, HasSubstr("not a number: 'fast'"));
  EXPECT_THAT(bisect({"--good", "HEAD", "--bad", hashes[0]}).err, HasSubstr("does not come before"));
  EXPECT_THAT(bisect({"--good", "v9", "--bad", "HEAD"}).err, HasSubstr("no commit 'v9'"));
  nights("cycles", {"5", "5", "4"});
  EXPECT_THAT(bisect({"--db", database}).err, HasSubstr("no selected series has a step for the worse"));
  write_file(repository + "/figure", "my work");
  EXPECT_THAT(bisect(ends()).err, HasSubstr("uncommitted changes"));
  EXPECT_EQ(read_file(repository + "/figure"), "my work");
}

}  // namespace
}  // namespace tilecheck::suite
