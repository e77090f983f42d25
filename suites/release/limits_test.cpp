// Past each limit, and when the machine lets it down, the command refuses clearly and leaves nothing half-written.
#include <csignal>
#include <filesystem>

#include "core/files.h"
#include "core/text.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Release : public ::testing::Test {
 protected:
  // In the folder, with the command as $1 and an example model as $2, under 2 GiB of memory and 20 s of processor time.
  CommandResult shell(const std::string& script) const {
    return run_program({"bash", "-c", "ulimit -d 2097152 -t 20; cd \"$0\"; " + script, folder.path(),
                        build_path("tilecheck"), build_path("example.onnx")});
  }

  void expect_refusal(const std::string& script, const std::string& cause) const {
    const CommandResult result = shell(script);
    EXPECT_EQ(result.status, 2) << script << "\n" << result.err;
    EXPECT_THAT(result.err, HasSubstr(cause)) << script;
  }

  std::vector<std::string> files() const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
      names.push_back(entry.path().filename());
    return names;
  }

  const TemporaryFolder folder;
};

TEST_F(Release, RefusesFilesPastTheLimitsOfSizeAndDepth) {
  expect_refusal(R"(printf '\x08\x08' >m.onnx; truncate -s 2G m.onnx; "$1" compile m.onnx)", "holds under 2 GiB");
  expect_refusal(R"(printf '\xbf' >r.cbor; truncate -s 2G r.cbor; "$1" metrics r.cbor)",
                 "larger than the limit of 1 GiB");
  expect_refusal(R"(printf '\xa1\x61a\x9a\x10\0\0\0' >r.cbor; "$1" metrics r.cbor)", "ends too soon");
  expect_refusal(R"(printf '{"a":%.0s' {1..70} >r.json; "$1" metrics r.json --format-in report)",
                 "nested more than 64");
  expect_refusal(R"("$1" run "$2" --threads 1000)", "from 1 to 256");
}

TEST_F(Release, RefusesModelsPastTheLimits) {
  const auto relu_of = [&](const std::vector<std::string>& dims) {
    onnx_text(declare("input", "x", dims) + node("Relu", "x", "y") + "output { name: 'y' }").save(folder / "m.onnx");
  };
  relu_of({"4000000", "4000000"});
  expect_refusal(R"("$1" compile m.onnx)", "limit of 2^40 elements");
  relu_of(std::vector<std::string>(33, "1"));
  expect_refusal(R"("$1" compile m.onnx)", "the limit is 32");
  relu_of({"2000000000"});
  expect_refusal(R"("$1" run m.onnx --device cpu)", "the host has no memory");

  // Thirty functions that each call the next twice are a billion ops.
  std::string functions = "ir_version: 8 ";
  for (int i = 0; i < 30; ++i) {
    const auto call = [&](const char* from, const char* to) {
      return i == 29 ? node("Neg", from, to) : node(str_cat("F", i + 1), from, to, "domain: 'local'");
    };
    functions += str_cat("functions { name: 'F", i, "' domain: 'local' input: 'a' output: 'c' ", call("a", "b"),
                         call("b", "c"), "} ");
  }
  onnx_text(declare("input", "x", {"1"}) + node("F0", "x", "y", "domain: 'local'") + "output { name: 'y' }", 17,
            functions)
      .save(folder / "m.onnx");
  expect_refusal(R"("$1" compile m.onnx)", "is too large: it has more than");
}

TEST_F(Release, AFullDiskKeepsTheOldFile) {
  write_file(folder / "r.json", "old");
  expect_refusal(R"(ulimit -f 4; "$1" compile "$2" --report r.json)", "r.json: cannot write");
  expect_refusal(R"("$1" compile "$2" --report /dev/full)", "No space left on device");
  EXPECT_EQ(read_file(folder / "r.json"), "old");
  EXPECT_THAT(files(), ElementsAre("r.json"));
}

TEST_F(Release, AClosedPipeAndAnUnwritableFolderAreErrors) {
  expect_refusal(R"(set -o pipefail; "$1" show "$2" --format json | true)", "standard output: cannot write");
  expect_refusal(R"("$1" compile "$2" --report /proc/r.json)", "/proc/r.json: cannot write");
}

TEST_F(Release, AnInterruptSaysSoAndLeavesNoFile) {
  const CommandResult result = shell(
      R"(timeout --preserve-status -s INT 1 "$1" run "$2" --device cpu --repeat 1000000 --threads 1 --report r.json)");
  EXPECT_EQ(result.status, 128 + SIGINT);
  EXPECT_THAT(result.err, HasSubstr("interrupted"));
  EXPECT_THAT(files(), ElementsAre());
}

TEST_F(Release, EveryCommandHasAnExampleAndCompletes) {
  const auto completions = [&](const std::string& words) {
    return shell(str_cat("source <(\"$1\" completion bash); COMP_WORDS=(tilecheck ", words,
                         "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _tilecheck; echo -n \"${COMPREPLY[*]}\""))
        .out;
  };
  EXPECT_EQ(completions("history ga"), "gate");
  EXPECT_EQ(completions("compile m.onnx --seri"), "--serialized-graph");
  EXPECT_EQ(completions("compile ''"), "");
  for (const std::string group : {"", "history "}) {
    const std::string names = completions(group + "''");
    for (const std::string_view name : split(names, ' '))
      EXPECT_THAT(shell(str_cat("\"$1\" ", group, name, " --help")).out, HasSubstr("Example:\n  ")) << name;
  }
}

}  // namespace
}  // namespace tilecheck
