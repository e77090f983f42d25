#include "profile/work/attribution.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/work.h"
#include "profile/interner.h"
#include "profile/work/operator_cost.h"

namespace tilecheck::profile {
namespace {

enum class KernelClass : std::uint8_t { kAuxiliary, kMain, kBias };

bool has_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

KernelClass classify_convolution_kernel(std::string_view name) {
  if (has_any(name, {"nchwToNhwc",
                     "nhwcToNchw",
                     "OffsetsKernel",
                     "generateWinogradTilesKernel",
                     "winogradWgradData",
                     "winogradWgradOutput",
                     "winogradWgradDelta",
                     "winogradForwardData",
                     "winogradForwardFilter",
                     "winogradForwardOutput",
                     "compute_gemm_pointers",
                     "flip_filter",
                     "fft2d_r2c_",
                     "fft2d_c2r_",
                     "fft1d_r2c",
                     "fft1d_c2r",
                     "scaleTensor_kernel",
                     "scalePackedTensor",
                     "tensorTransform",
                     "AddPaddingKernel",
                     "splitKreduce",
                     "ReduceSplitK",
                     "split_k_kernel",
                     "init_device_workspace",
                     "im2col",
                     "col2im",
                     "elementwise_kernel",
                     "transpose"})) {
    return KernelClass::kAuxiliary;
  }
  if (has_any(name, {"calc_bias_diff"})) return KernelClass::kBias;
  return has_any(name, {"cudnn_", "grouped_direct", "Depthwise", "depthwise", "dgrad", "wgrad", "fprop", "convolve",
                        "winograd3x3Kernel", "gemm", "conv2d", "conv3d", "Conv", "cutlass", "Cijk_"})
             ? KernelClass::kMain
             : KernelClass::kAuxiliary;
}

KernelClass classify(std::string_view name, OperatorFamily family) {
  if (family == OperatorFamily::kConvolution) return classify_convolution_kernel(name);
  if (has_any(name, {"splitKreduce", "reduce_1Block_kernel", "direct_copy"})) return KernelClass::kAuxiliary;
  if (has_any(name, {"gemm", "gemv", "dot_kernel", "cutlass", "nvjet", "Cijk_", "flash", "fmha"}))
    return KernelClass::kMain;
  return has_any(name, {"elementwise_kernel", "reduce_kernel", "kernelReduceContigDim", "kernelReduceNoncontigDim",
                        "kernelPointwiseApply2", "2d_grouped_direct_kernel"})
             ? KernelClass::kBias
             : KernelClass::kAuxiliary;
}

class Attribution {
 public:
  explicit Attribution(Recording& recording) : recording_(recording), events_(recording.events) {}

  void run() {
    cost_operators();
    std::vector<Index> outermost(events_.size(), kNoIndex);
    std::map<Index, std::vector<Index>> kernels;
    for (Index i = 0; i < events_.size(); ++i) {
      if (events_[i].parent != kNoIndex) outermost[i] = outermost[events_[i].parent];
      if (outermost[i] == kNoIndex && costs_[i] != nullptr && costs_[i]->work.is_known) outermost[i] = i;
      if (outermost[i] != kNoIndex && events_[i].kind == EventKind::kKernel) kernels[outermost[i]].push_back(i);
    }
    for (const auto& [call, launched] : kernels) share(call, launched);
  }

 private:
  Index store(const CallWork& work) {
    const auto [entry, is_new] = stored_.try_emplace({work.flops, work.bytes, work.is_known, work.is_matrix});
    if (is_new) entry->second = append(recording_.works, work);
    return entry->second;
  }

  // Backwards, so that an operator is not called unknown when one inside it is known.
  void cost_operators() {
    static const Signature kNoArguments;
    costs_.resize(events_.size());
    std::vector<bool> holds_matrix_work(events_.size());
    for (std::size_t i = events_.size(); i-- > 0;) {
      Event& event = events_[i];
      if (event.kind == EventKind::kOperator) {
        const auto [entry, is_new] = cache_.try_emplace(std::uint64_t{event.name} << 32U | event.detail);
        if (is_new) {
          entry->second = operator_cost(recording_.name_of(event),
                                        event.detail == kNoIndex ? kNoArguments : recording_.signatures[event.detail]);
        }
        const std::optional<OperatorCost>& cost = entry->second;
        event.work = kNoIndex;
        if (cost && (cost->work.is_known || !holds_matrix_work[i])) {
          costs_[i] = &*cost;
          event.work = store(cost->work);
          if (cost->work.is_matrix) holds_matrix_work[i] = true;
        }
      }
      if (holds_matrix_work[i] && event.parent != kNoIndex) holds_matrix_work[event.parent] = true;
    }
  }

  void share(Index call, const std::vector<Index>& kernels) {
    const OperatorCost& cost = *costs_[call];
    std::vector<KernelClass> classes;
    for (const Index kernel : kernels) {
      classes.push_back(cost.family != OperatorFamily::kElementwise
                            ? classify(recording_.name_of(events_[kernel]), cost.family)
                        : classes.empty() ? KernelClass::kMain
                                          : KernelClass::kAuxiliary);
    }
    std::int64_t remaining = std::ranges::count(classes, KernelClass::kMain);
    CallWork left = cost.work;
    if (cost.is_per_pass) {
      const std::int64_t passes =
          std::min<std::int64_t>(remaining >= cost.groups ? remaining / cost.groups : remaining, 2);
      left.flops = work::times(left.flops, passes);
      left.bytes = work::times(left.bytes, passes);
      events_[call].work = store(left);
    } else if (remaining == 0) {
      return;
    }
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      CallWork own = classes[i] == KernelClass::kBias ? cost.bias : CallWork{};
      if (classes[i] == KernelClass::kMain) {
        own = {.flops = left.flops / remaining, .bytes = left.bytes / remaining, .is_matrix = left.is_matrix};
        left.flops -= own.flops;
        left.bytes -= own.bytes;
        --remaining;
      }
      events_[kernels[i]].work = store(own);
    }
  }

  Recording& recording_;
  std::vector<Event>& events_;
  std::vector<const OperatorCost*> costs_;
  std::unordered_map<std::uint64_t, std::optional<OperatorCost>> cache_;
  std::map<std::tuple<std::int64_t, std::int64_t, bool, bool>, Index> stored_;
};

}  // namespace

void attribute_work(Recording& recording) {
  if (recording.format != TraceFormat::kChrome) Attribution(recording).run();
}

}  // namespace tilecheck::profile
