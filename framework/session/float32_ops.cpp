#include "session/float32_ops.h"

#include <algorithm>
#include <set>

#include "core/elements.h"
#include "core/text.h"

namespace tilecheck {
namespace {

using Globs = std::vector<std::string>;

// The option is a list between commas, and a shell may read it.
std::string glob_for(std::string_view name) {
  std::string glob;
  for (const char letter : name) {
    if (letter == '*' || letter == '?' || letter == '\\') glob += '\\';
    glob += letter == ',' || letter == ' ' ? '?' : letter;
  }
  return glob;
}

// The model's names for the ops that the pass lowers, in their order.
Globs lowered_ops(const GraphDevice& device, const Model& model, const Options& options) {
  Globs globs;
  std::set<std::string> seen;
  const auto is_half = [](const Value* value) { return value != nullptr && is_narrow_float(value->type.dtype); };
  device.optimise(model, options, [&](const std::string& pass, const Graph& graph) {
    if (pass != "precision") return;
    for (const Node& node : graph.nodes()) {
      const bool is_lowered = std::ranges::any_of(node.inputs, is_half) || std::ranges::any_of(node.outputs, is_half);
      if (is_lowered && !node.sources.empty() && seen.insert(node.sources.front()).second)
        globs.push_back(glob_for(node.sources.front()));
    }
  });
  return globs;
}

}  // namespace

Globs fewest_float32_ops(const GraphDevice& device, const Model& model, const Options& options,
                         const std::function<bool(const Options&)>& passes) {
  const auto keeping = [&](const Globs& globs) {
    Options tried = options;
    tried.fp16_skip_ops.insert(tried.fp16_skip_ops.end(), globs.begin(), globs.end());
    return tried;
  };
  Globs kept = lowered_ops(device, model, options);
  if (!passes(keeping(kept))) return {};
  const auto lower_if_it_passes = [&](std::ptrdiff_t begin, std::ptrdiff_t end) {
    Globs fewer = kept;
    fewer.erase(fewer.begin() + begin, fewer.begin() + end);
    if (!passes(keeping(fewer))) return false;
    kept = std::move(fewer);
    return true;
  };
  // Each half, then each quarter, and so on.
  for (std::ptrdiff_t run = (std::ssize(kept) + 1) / 2; run > 0;
       run = run == 1 ? 0 : (std::min(run, std::ssize(kept)) + 1) / 2)
    for (std::ptrdiff_t end = std::ssize(kept); end > 0; end -= run)
      lower_if_it_passes(std::max<std::ptrdiff_t>(end - run, 0), end);
  // Some ops can only be lowered together, as a mask and its readers can. So of a few, every run is tried.
  const auto lower_some_run = [&] {
    constexpr std::ptrdiff_t kFewOps = 24;
    for (std::ptrdiff_t run = std::ssize(kept) <= kFewOps ? std::ssize(kept) - 1 : 1; run > 0; --run)
      for (std::ptrdiff_t begin = 0; begin + run <= std::ssize(kept); ++begin)
        if (lower_if_it_passes(begin, begin + run)) return true;
    return false;
  };
  while (lower_some_run()) continue;
  return keeping(kept).fp16_skip_ops;
}

}  // namespace tilecheck
