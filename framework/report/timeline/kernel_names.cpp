#include "report/timeline/kernel_names.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <sstream>

namespace tilecheck {
namespace {

bool contains_in_any_case(std::string_view text, std::string_view lower_case) {
  return !std::ranges::search(text, lower_case, {}, [](unsigned char letter) {
            return static_cast<char>(std::tolower(letter));
          }).empty();
}

}  // namespace

bool is_communication_kernel(std::string_view name) { return contains_in_any_case(name, "nccl"); }

TensorCoreNames TensorCoreNames::classic() {
  TensorCoreNames names;
  names.parts_ = {"h884",
                  "s884",
                  "h1688",
                  "s1688",
                  "c1688",
                  "hmma",
                  "i8816",
                  "16816",
                  "dgrad_1x1_stride_2x2",
                  "first_layer_wgrad_kernel",
                  "conv1x1",
                  "conv2d_c1_k1",
                  "direct_group",
                  "xmma_implicit_gemm",
                  "xmma_sparse_conv",
                  "xmma_warp_specialized_implicit_gemm",
                  "xmma_gemm",
                  "xmma_sparse_gemm"};
  return names;
}

TensorCoreNames TensorCoreNames::current() {
  TensorCoreNames names = classic();
  names.parts_.insert(names.parts_.end(), {"xmma_fprop",
                                           "xmma_dgrad",
                                           "xmma_wgrad",
                                           "tensorop",
                                           "tensor16x",
                                           "tensor8x",
                                           "tensor64x",
                                           "i16832",
                                           "wmma",
                                           "gmma",
                                           "GMMA",
                                           "nvjet_",
                                           "flash_fwd_kernel",
                                           "flash_fwd_splitkv_kernel",
                                           "flash_bwd_dq_dk_dv",
                                           "FlashAttnFwd",
                                           "FlashAttnBwd",
                                           "fmha_cutlass",
                                           "_MI16x16x",
                                           "_MI32x32x"});
  const char* extra = std::getenv("TILECHECK_TENSOR_CORE_KERNELS");
  std::istringstream list(extra == nullptr ? "" : extra);
  for (std::string part; std::getline(list >> std::ws, part, ',');) {
    if (!part.empty()) names.parts_.push_back(part);
  }
  return names;
}

TensorCoreUse TensorCoreNames::use_by(std::string_view kernel) const {
  const auto is_in_name = [&](const std::string& part) { return kernel.find(part) != std::string_view::npos; };
  if (std::ranges::any_of(parts_, is_in_name)) return TensorCoreUse::kYes;
  return kernel.starts_with("triton") ? TensorCoreUse::kUnknown : TensorCoreUse::kNo;
}

std::string short_kernel_name(std::string_view name) {
  std::string text(name);
  for (const std::string_view noise : {"void ", "(anonymous namespace)::", "at::", "cuda::", "native::"}) {
    for (auto at = text.find(noise); at != std::string::npos; at = text.find(noise, at)) {
      const bool starts_word = at == 0 || std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0;
      if (starts_word) {
        text.erase(at, noise.size());
      } else {
        ++at;
      }
    }
  }
  const std::string head = text.substr(0, text.find_first_of("<("));
  return head.empty() ? std::string(name) : head;
}

}  // namespace tilecheck
