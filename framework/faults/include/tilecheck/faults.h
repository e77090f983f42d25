// Finds models on which a compiler is wrong, and shrinks them to bug reports.
//
//   FaultSearch found = reduce(Model::load("m.onnx"), {.out = "bug"}, {.device = "onnxruntime"});
//   EXPECT_TRUE(found.passed()) << found.message();
#pragma once

#include <tilecheck/verify.h>

#pragma GCC visibility push(default)
namespace tilecheck {

enum class FaultKind { kWrong, kError, kCrash, kHang };
std::string to_string(FaultKind kind);  ///< "wrong", "error", "crash" or "hang"

/// A fault, with a folder that holds a small model which shows it.
struct Finding {
  FaultKind kind = FaultKind::kWrong;
  std::string folder{};
  std::string pass{};  ///< Empty if no pass that can be switched is to blame.
  std::vector<std::string> op_types{};
  std::string detail{};
};

struct FaultSearch {
  std::vector<Finding> findings{};
  std::vector<Finding> known{};  ///< Faults that a hunt met and was told of. They do not fail it.
  std::string summary{};         ///< What was tried.
  std::vector<std::string> warnings{};

  bool passed() const { return findings.empty(); }
  std::string message() const;
};

/// The compiler under test, and how it is judged.
struct Suspect {
  std::string device = "ipu-model";
  Options options{};
  std::string against{};  ///< A device whose results count as right. By default, our interpreter in float64.
  /// What is allowed beyond what rounding explains. Sizes are the larger of an element's and its tensor's median.
  std::optional<Tolerance> tolerance{};
  std::optional<double> timeout_seconds{};  ///< A longer compilation or run is a hang. By default 600; 30 in a hunt.
  std::function<void(const std::string&)> progress{};
};

struct ReduceRequest {
  std::string out{};  ///< A folder that is empty or absent. It always holds the best result so far.
  Tensors inputs{};   ///< Those left out are seeded random.
  /// In place of a device: a shell command that exits with an error on a model that fails. {} is the model's path.
  std::string check{};
};

/// Throws InputError if it cannot be told whether the device is right, or if that only lacks an op or a type.
FaultSearch reduce(const Model& model, const ReduceRequest& request, const Suspect& suspect = {});

struct HuntRequest {
  std::string out{};  ///< Each new fault gets a folder in this one.
  std::int64_t seed = 1;
  std::optional<double> seconds{};  ///< By default 60, unless there is a count.
  std::optional<std::int64_t> count{};
  std::int64_t shard = 1, shards = 1;  ///< Shards of one seed share no model.
  std::optional<Model> like{};         ///< Mutates pieces of this model.
  std::vector<std::string> known{};    ///< Findings, or folders of them.
};

FaultSearch hunt(const HuntRequest& request, const Suspect& suspect = {});

/// Runs findings, or folders of them, again. The result has those that still fail.
FaultSearch replay(const std::vector<std::string>& folders, const Suspect& suspect);

}  // namespace tilecheck
#pragma GCC visibility pop
