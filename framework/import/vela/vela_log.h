// What Vela prints: how many ops it left on the CPU, and why. Its older tables say neither.
#pragma once

#include "import/text/scan.h"

namespace tilecheck {

struct VelaLog {
  struct Refusal {
    std::string type, name, reason;
  };
  std::optional<std::int64_t> cpu_ops;
  std::vector<Refusal> refusals;

  // For an op that is named after its result. Never empty.
  std::string reason_for(std::string_view name, std::string_view type) const;
};

bool is_vela_log(std::string_view text);
VelaLog read_vela_log(const TextFile& file);

}  // namespace tilecheck
