// What only a server can do or suffer. Each test has a server of its own.
#include <tilecheck/history.h>
#include <tilecheck/routes.h>

#include <future>

#include "history_fixture.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Team : public HistoryTest {
 protected:
  void SetUp() override {
    SUITE_NEEDS(PostgresServer::is_installed(), PostgresServer::kAbsent);
    own = std::make_unique<PostgresServer>();
    database = own->new_database();
  }

  std::string as(const std::string& user_and_password) const {
    return replace_all(database, str_cat("owner:", PostgresServer::kPassword), user_and_password);
  }

  // Starts to add a run of many results, and returns when its first points are written but not yet committed.
  std::future<CommandResult> add_and_stall() {
    PostgresServer::sql(database,
                        "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS "
                        "'BEGIN PERFORM pg_sleep(100); RETURN NULL; END';"
                        "CREATE TRIGGER stall AFTER INSERT ON points EXECUTE FUNCTION stall()");
    std::string table = "model,cycles,commit\n";
    for (int model = 0; model < kManyResults; ++model) table += str_cat("other", model, ",7,late\n");
    const std::string path = file("late.csv", table);
    auto job = std::async(std::launch::async, [this, path] { return history("add", {path}); });
    while (PostgresServer::sql(database, kStalled).empty() &&
           job.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    }
    return job;
  }

  void expect_that_it_failed_whole_and_can_be_repeated(const CommandResult& stalled, int values_before) {
    EXPECT_EQ(stalled.status, 3);
    EXPECT_THAT(stalled.err, AllOf(HasSubstr("run the command again"), Not(HasSubstr(PostgresServer::kPassword))));
    EXPECT_EQ(stored_values(), values_before);
    EXPECT_EQ(PostgresServer::sql(database, "SELECT count(*) FROM runs WHERE commit_id = 'late'"), "0");
    PostgresServer::sql(database, "DROP TRIGGER IF EXISTS stall ON points");
    EXPECT_THAT(history("add", {folder / "late.csv"}).out, HasSubstr("Stored 1 run "));
    EXPECT_EQ(stored_values(), values_before + kManyResults);
  }

  static constexpr int kManyResults = 5000;
  static constexpr const char* kStalled = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
  std::unique_ptr<PostgresServer> own;
};

TEST_F(Team, AServerThatIsKilledInMidWriteLosesNoAcknowledgedRun) {
  // Not even where the administrator has traded safety for speed.
  PostgresServer::sql(database, "ALTER ROLE owner SET synchronous_commit = off");
  nights("cycles", {"1000", "1000", "1000"});
  auto job = add_and_stall();
  own->kill();
  const CommandResult stalled = job.get();
  EXPECT_EQ(history("gate").status, 3) << "a server that is down is no pass";
  own->start();
  expect_that_it_failed_whole_and_can_be_repeated(stalled, 3);

  nights("cycles", {"1000"});
  own->kill();
  own->start();
  EXPECT_EQ(stored_values(), 4 + kManyResults);
}

TEST_F(Team, ADroppedConnectionLeavesNoHalfRunAndReadersDoNotWaitForIt) {
  nights("cycles", {"1000", "1000"});
  auto job = add_and_stall();
  EXPECT_EQ(history("gate").status, 0);
  PostgresServer::sql(database, str_cat("SELECT pg_terminate_backend((", kStalled, "))"));
  expect_that_it_failed_whole_and_can_be_repeated(job.get(), 2);
}

TEST_F(Team, ARoleThatMayOnlyReadCanGateButNotWrite) {
  nights("cycles", {"1000", "1000", "2000"});
  PostgresServer::sql(database,
                      "CREATE ROLE reader LOGIN PASSWORD 'readers-word';"
                      "GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader");
  const std::string verdict = history("gate").out;
  database = as("reader:readers-word");
  EXPECT_EQ(history("gate").out, verdict);
  EXPECT_THAT(history("changes").out, HasSubstr("c1..c2"));
  EXPECT_THAT(Routes(Words{database}, {}).answer("viewer/history", {{"history", without_password(database)}}).json,
              HasSubstr("regressed"));
  for (const CommandResult& refused : {history("accept"), history("add", {file("t.csv", "model,cycles\nnet,1\n")})}) {
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("a role that may write"));
  }
  EXPECT_EQ(history("gate").status, 1);
}

TEST_F(Team, NoPasswordIsEverPrinted) {
  const std::string table = file("t.csv", "model,cycles,commit\nnet,1,a\nnet,1,b\nnet,2,c\n");
  const std::string word = PostgresServer::kPassword;
  for (const std::string& address :
       {database, as("nobody:" + word), as("owner") + "&password=" + word, as("owner:" + word + "%zz"),
        as("owner:x@" + word), database + "&nonsense=1", replace_all(database, "postgresql", "postgress"),
        "host=" + folder.path() + " password=" + word}) {
    for (Words words : {Words{"add", table, "--db"}, Words{"gate", "--db"}, Words{"add", "--dry-run"},
                        Words{"add", "--db", folder / "copy.db"}, Words{"export"}, Words{"gate", "--nonsense"}}) {
      words.insert(words.begin(), "history");
      words.push_back(address);
      const CommandResult result = run_tilecheck(words);
      EXPECT_THAT(result.out + result.err, Not(HasSubstr(word))) << join(words, " ");
    }
  }
  EXPECT_THAT(read_file(folder / "copy.db"), Not(HasSubstr(word)));
  EXPECT_THAT(Routes(Words{database}, {}).answer("viewer/catalog", {}).json,
              AllOf(HasSubstr("owner"), Not(HasSubstr(word))));
}

TEST_F(Team, AFileOfTheFirstReleaseMovesToTheServerWhole) {
  const std::string old = file("old.db", read_file(source_path("suites/formats/history-v1.db")));
  ASSERT_EQ(history("add", {old}).status, 0);
  for (const char* command : {"export", "gate", "changes"})
    EXPECT_EQ(history(command).out, run_tilecheck({"history", command, "--db", old}).out) << command;
  EXPECT_THAT(history("gate").out, HasSubstr("+100 cycles  conv2"));
  EXPECT_THAT(history("add", {old}).out, HasSubstr("Stored 0 runs"));
}

TEST_F(Team, RefusesTablesThatAreNewerOrNotOurs) {
  nights("cycles", {"1"});
  PostgresServer::sql(database, "UPDATE tilecheck_history SET version = 99");
  EXPECT_THAT(history("gate").err, HasSubstr("upgrade tilecheck"));
  database = own->new_database();
  PostgresServer::sql(database, "CREATE TABLE runs (note TEXT)");
  EXPECT_THAT(history("add", {folder / "nights.csv"}).err, HasSubstr("a database or a schema of its own"));
}

}  // namespace
}  // namespace tilecheck::suite
