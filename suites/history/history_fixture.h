// A history that is driven through the command line. It is a file or, where TILECHECK_TEST_STORE is "postgresql", a
// database on a server that the tests start.
#pragma once

#include "core/environment.h"
#include "core/files.h"
#include "core/text.h"
#include "support/postgres.h"

namespace tilecheck::suite {

class HistoryTest : public ::testing::Test {
 protected:
  using Words = std::vector<std::string>;

  void SetUp() override {
    SUITE_NEEDS(!is_on_server() || PostgresServer::is_installed(), PostgresServer::kAbsent);
    database = new_history();
  }

  static bool is_on_server() { return environment("TILECHECK_TEST_STORE") == "postgresql"; }

  static PostgresServer& server() {
    static PostgresServer shared;
    return shared;
  }

  // The address of one to which nothing was added yet.
  std::string new_history() { return is_on_server() ? server().new_database() : folder / str_cat(++files_, ".db"); }

  bool history_was_made() const {
    return is_on_server() ? PostgresServer::sql(database, "SELECT to_regclass('runs')") == "runs"
                          : file_exists(database);
  }

  std::string file(const std::string& name, const std::string& content) {
    write_file(folder / name, content);
    return folder / name;
  }

  CommandResult history(const std::string& command, Words words = {}) {
    words.insert(words.begin(), {"history", command, "--db", database});
    return run_tilecheck(words);
  }

  // Stores one night for each cell, at the commits c0, c1 and so on.
  void nights(const std::string& metric, const Words& cells, Words flags = {}) {
    std::string table = "model,metric,value,commit\n";
    for (const std::string& cell : cells) table += str_cat("net,", metric, ",", cell, ",c", commits++, "\n");
    flags.push_back(file("nights.csv", table));
    const CommandResult result = history("add", flags);
    ASSERT_EQ(result.status, 0) << result.err;
  }

  static Words repeated(int times, const Words& cells) {
    Words all;
    for (int i = 0; i < times; ++i) all.insert(all.end(), cells.begin(), cells.end());
    return all;
  }

  int stored_values() { return static_cast<int>(split(history("export").out, '\n').size()) - 2; }

  TemporaryFolder folder;
  std::string database;
  int commits = 0;

 private:
  int files_ = 0;
};

inline std::string board_test(const std::string& name, const std::string& milliseconds) {
  return "test " + name + "\ntdma_exe_ms:   1.00ms, tiu_exe_ms:   2.00ms, inference_ms:   " + milliseconds + "ms\n";
}

}  // namespace tilecheck::suite
