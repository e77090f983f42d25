// What a kernel's name says about it. The knowledge is in kernel_names.ini.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/timeline/timeline.h"

namespace tilecheck {

enum class TensorCoreUse : std::uint8_t { kNo, kYes, kUnknown };

class KernelNames {
 public:
  // The built-in lines, after those of the file that TILECHECK_KERNEL_NAMES names and the comma-separated parts of
  // names in TILECHECK_TENSOR_CORE_KERNELS. Throws InputError if that file is wrong.
  static KernelNames current();
  // Only the tensor-core kernels that VisualDL knows.
  static KernelNames classic();

  [[nodiscard]] bool is_communication(std::string_view kernel) const;
  [[nodiscard]] TensorCoreUse tensor_core_use(std::string_view kernel) const;

  enum class Section : std::uint8_t {
    kCommunication,
    kComputation,
    kTensorCores,
    kClassicTensorCores,
    kNoTensorCores,
    kUnknown,
  };
  struct Line {
    Section section = Section::kUnknown;
    std::string part;  // In lower case.
    bool in_short_name = false;
    bool starts_word = false;
  };

 private:
  std::vector<Line> communication_, tensor_cores_;
};

// For each of the recording's strings, whether it names a kernel that communicates.
std::vector<bool> communication_kernels(const Recording& recording);

// The name without return type, template arguments, parameters and ATen's namespaces.
std::string short_kernel_name(std::string_view name);

}  // namespace tilecheck
