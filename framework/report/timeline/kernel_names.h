// What a kernel's name says about it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tilecheck {

// NCCL's kernels, under their old and new names. AMD's have `nccl` in their parameters.
bool is_communication_kernel(std::string_view name);

enum class TensorCoreUse : std::uint8_t { kNo, kYes, kUnknown };

class TensorCoreNames {
 public:
  // The 18 names that PyProf, VisualDL and the TensorBoard plugin share. They end at Ampere.
  static TensorCoreNames classic();
  // Those, the names of later libraries, and the comma-separated parts of names in the
  // environment variable TILECHECK_TENSOR_CORE_KERNELS.
  static TensorCoreNames current();

  // Unknown for a generated kernel, whose name does not say which instructions it uses.
  [[nodiscard]] TensorCoreUse use_by(std::string_view kernel) const;

 private:
  std::vector<std::string> parts_;
};

// The name without return type, template arguments, parameters and ATen's namespaces.
std::string short_kernel_name(std::string_view name);

}  // namespace tilecheck
