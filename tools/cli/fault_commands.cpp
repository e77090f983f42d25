// reduce, hunt and replay.
#include <tilecheck/faults.h>

#include "cli/compile_flags.h"
#include "cli/input_flags.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

class FaultCommand : public Command {
 protected:
  std::vector<Flag> judge_flags_after(std::vector<Flag> own) {
    own.insert(own.end(),
               {{"--against", &against_, "Take this device's results as right, not those of float64", "DEVICE"},
                {"--rtol", &relative_, "Relative difference to allow beyond rounding: 0.001, or 0.02 in a hunt", "X"},
                {"--atol", &absolute_, "Absolute difference to allow: 0.00001, or 0.002 in a hunt", "X"},
                {"--timeout", &timeout_, "A longer compilation or run is a hang: 600, or 30 in a hunt", "SECONDS"}});
    return compile_.after(std::move(own));
  }

  Suspect suspect() const {
    Suspect result{.device = compile_.device_name(),
                   .options = compile_.to_options(),
                   .against = against_,
                   .timeout_seconds = timeout_,
                   .progress = note};
    if (relative_ || absolute_)
      result.tolerance = {relative_.value_or(Tolerance{}.relative), absolute_.value_or(Tolerance{}.absolute)};
    return result;
  }

  bool names_device() const { return !compile_.device.empty() || !against_.empty(); }

  static Status conclude(const FaultSearch& search) {
    for (const std::string& warning : search.warnings) note("warning: " + warning);
    print(search.message() + "\n");
    return search.passed() ? Status::kPassed : Status::kFailed;
  }

 private:
  std::string against_;
  std::optional<double> relative_, absolute_, timeout_;
  CompileFlags compile_;
};

class Reduce : public FaultCommand {
 public:
  std::vector<Flag> flags() override {
    return judge_flags_after(inputs_.after(
        {{"MODEL", &model_, "An ONNX file", "", true},
         {"-o,--out", &request_.out, "A new folder, which always holds the best result so far", "DIR", true},
         {"--check", &request_.check, "In place of a device: a command that fails on the model at {}", "COMMAND"}}));
  }

  Status run() override {
    if (names_device() && !request_.check.empty())
      throw InputError({.what = "--check takes the place of a device", .fix = "drop one or the other"});
    Suspect tested = suspect();
    request_.inputs = read_inputs(inputs_.to_files(), model_, tested.options);
    if (request_.inputs.empty()) note("Using seeded random inputs.");
    return conclude(reduce(Model::load(model_), request_, tested));
  }

 private:
  std::string model_;
  ReduceRequest request_;
  InputFlags inputs_;
};

class Hunt : public FaultCommand {
 public:
  std::vector<Flag> flags() override {
    return judge_flags_after(
        {{"-o,--out", &request_.out, "Each new fault gets a folder in this one", "DIR", true},
         {"--seed", &seed_, "The same seed gives the same models (1)", "N"},
         {"--seconds", &request_.seconds, "Stop after this long (60, unless there is a count)", "N"},
         {"--count", &request_.count, "Stop after this many models", "N"},
         {"--shard", &shard_, "Try only the Ith of N parts of the seed's models", "I/N"},
         {"--like", &like_, "Mutate pieces of this model", "MODEL"},
         {"--known", &request_.known, "Findings that do not fail the hunt", "DIR"}});
  }

  Status run() override {
    request_.seed = seed_.value_or(request_.seed);
    if (!shard_.empty()) read_shard();
    if (!like_.empty()) request_.like = Model::load(like_);
    return conclude(hunt(request_, suspect()));
  }

 private:
  // CI systems count from 0 or from 1. Either covers all the models if 0 stands for the last.
  void read_shard() {
    const std::vector<std::string_view> parts = split(shard_, '/');
    const auto index = parse_integer(parts.front()), count = parse_integer(parts.back());
    if (parts.size() != 2 || !index || !count || *count > INT32_MAX)
      throw InputError({"--shard", "expected I/N, found " + quote(shard_), "write it as in 2/4"});
    request_.shard = *index == 0 ? *count : *index;
    request_.shards = *count;
  }

  HuntRequest request_;
  std::optional<std::int64_t> seed_;
  std::string shard_, like_;
};

class Replay : public FaultCommand {
 public:
  std::vector<Flag> flags() override {
    return judge_flags_after({{"DIR", &folders_, "Findings, or folders of them", "", true}});
  }

  Status run() override {
    if (!names_device()) throw InputError({.what = "no device is named", .fix = "give --device"});
    return conclude(replay(folders_, suspect()));
  }

 private:
  std::vector<std::string> folders_;
};

const Registration kReduce({"reduce", "Shrink a model on which a device is wrong, fails or crashes to a bug report",
                            "tilecheck reduce m.onnx --device onnxruntime --inputs inputs --out bug\n"
                            "tilecheck reduce m.onnx --check 'trtexec --onnx={}' --out bug",
                            make_command<Reduce>});
const Registration kHunt({"hunt", "Generate models, and leave a bug report for each fault of a device",
                          "tilecheck hunt --device onnxruntime --seconds 600 --known bugs --out found",
                          make_command<Hunt>});
const Registration kReplay({"replay", "Run findings again, and fail if any is still there",
                            "tilecheck replay found --device onnxruntime", make_command<Replay>});

}  // namespace
}  // namespace tilecheck::cli
