// How to compile and run a model. As text, each option has one key; set() takes those.
#pragma once

#include <tilecheck/tensor.h>

#include <functional>
#include <optional>
#include <string_view>

#pragma GCC visibility push(default)
namespace tilecheck {

namespace plugin {
class Registry;
}

enum class Precision { kAsStored, kFloat16 };
enum class Partials { kFloat, kHalf };

/// What a run returns of a tensor when it holds several batches.
enum class AnchorKind {
  kAll,     ///< Every batch's value, stacked.
  kFinal,   ///< The last batch's.
  kEveryN,  ///< The last of each `period` batches, stacked.
  kSum,     ///< Their sum.
};

/// Asks for any tensor of the model as an output. That tensor is then never fused away.
struct Anchor {
  std::string tensor{};
  AnchorKind kind = AnchorKind::kAll;
  int period = 0;
};

/// Report files that a session writes without being asked. Each switch, if set, overrides `all`.
struct AutoReport {
  std::string directory{};  ///< By default the current one.
  bool all = false;
  std::optional<bool> output_graph_profile{};
  std::optional<bool> output_execution_profile{};
  std::optional<bool> output_serialized_graph{};
};

struct DebugOptions {
  bool instrument = false;                ///< Adds each step's cycles to each run.
  bool retain_debug_information = false;  ///< Adds each op's source location.
  bool retain_pass_ir = false;            ///< Adds the graph after each pass.
};

struct Options {
  // The model.
  std::map<std::string, std::int64_t> dims{};  ///< Sizes of open dimensions.
  std::map<std::string, Shape> shapes{};       ///< Whole shapes of inputs.
  std::vector<Anchor> anchors{};

  // The target.
  std::string ipu_version = "ipu2";  ///< ipu1, ipu2, ipu21 or the path of a target file.
  int num_ipus = 1;
  int tiles_per_ipu = 0;                    ///< 0 for the whole chip.
  std::map<std::string, int> ipu_of_ops{};  ///< From a glob of op names, or "module=GLOB", to their IPU.

  // The compiler.
  bool compile_engine = true;  ///< If false, prepare checks the graph and makes no executable or report.
  bool compile_ipu_code = true;
  Precision precision = Precision::kAsStored;
  std::vector<std::string> fp16_skip_op_types{};
  Partials partials_type = Partials::kFloat;
  double available_memory_proportion = 0.6;
  std::map<std::string, bool> passes{};                              ///< Switches passes and patterns by name.
  std::vector<std::string> plugins{};                                ///< Paths of shared libraries.
  std::vector<std::function<void(plugin::Registry&)>> extensions{};  ///< Plug-ins that are linked in.
  bool suggest_fixes = false;  ///< Out of memory then compiles variants, and proposes those that fit.

  // Runs.
  int batches_per_step = 1;     ///< Above 1, each input has this as an extra first dimension.
  int threads = 0;              ///< 0 for every core.
  std::optional<int> warmup{};  ///< Untimed inferences first; by default 1 if `repeat` is above 1, else 0.
  int repeat = 1;               ///< Timed inferences of each batch.

  AutoReport auto_report{};
  DebugOptions debug{};
  std::map<std::string, std::string> driver{};  ///< The driver.* keys, without that prefix.

  /// Values that replace those of an ONNX model's initializers. The model must list each as an input too.
  Tensors initializers{};

  /// By tensor, the most that a size which depends on data may be. The tensor is the result of an op such as NonZero,
  /// or is a number that goes on to decide a shape.
  std::map<std::string, std::int64_t> bounds{};

  /// Globs of the names of ops that `precision` leaves alone. VerifyRequest::suggest finds those that need it.
  std::vector<std::string> fp16_skip_ops{};

  /// Tiles of each IPU that compute nothing, but stream the next inputs and the last outputs while the others work.
  int num_io_tiles = 0;

  /// set("tilesPerIPU", "16"). Throws InputError for a bad value, or for an unknown key, naming the nearest.
  /// A dimension may be worked out from those already set: set("dim.total", "sequence+past").
  Options& set(std::string_view key, std::string_view value);
  /// The options that have keys and differ from their defaults, as set() takes them.
  std::map<std::string, std::string> changed() const;
};

}  // namespace tilecheck
#pragma GCC visibility pop
