// What tilecheck's own tests share.
#pragma once

#include <gmock/gmock.h>
#include <tilecheck/error.h>

#include <string>
#include <vector>

namespace tilecheck::suite {

std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);
// In the optional folder of real data: TILECHECK_SHARED, or "shared" beside the checkout.
std::string shared_path(const std::string& relative);
bool exists(const std::string& path);
// True where TILECHECK_REQUIRE_ALL is set, as in CI.
bool everything_is_required();

struct CommandResult {
  int status = 0;  // Negative for a signal.
  std::string out;
  std::string err;
};

// Runs a program with no shell between and no input. `environment` adds NAME=VALUE entries.
CommandResult run_program(const std::vector<std::string>& arguments, const std::vector<std::string>& environment = {});
CommandResult run_tilecheck(std::vector<std::string> arguments, const std::vector<std::string>& environment = {});

// EXPECT_THAT([&] { parse("x"); }, Refuses("unknown metric")): throws an InputError whose message has that text.
inline auto Refuses(const std::string& text) {
  return ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(text));
}

}  // namespace tilecheck::suite

// Skips the test, saying why, unless the condition holds. Where everything is required it fails the test.
#define SUITE_NEEDS(condition, reason)                                      \
  do {                                                                      \
    if (!(condition)) {                                                     \
      if (::tilecheck::suite::everything_is_required()) FAIL() << (reason); \
      GTEST_SKIP() << (reason);                                             \
    }                                                                       \
  } while (false)

// Where the folder of real data is there, no part of it may be missing in CI.
#define SUITE_NEEDS_SHARED(relative)                                                                    \
  do {                                                                                                  \
    const std::string absent = "the real data is absent: " + ::tilecheck::suite::shared_path(relative); \
    if (!::tilecheck::suite::exists(::tilecheck::suite::shared_path(""))) GTEST_SKIP() << absent;       \
    SUITE_NEEDS(::tilecheck::suite::exists(::tilecheck::suite::shared_path(relative)), absent);         \
  } while (false)
