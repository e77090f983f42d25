#pragma once

#include <string_view>

#include "views/routes.h"

namespace tilecheck::views::visualdl {

inline constexpr std::array<std::string_view, 6> kViews = {"Overview",    "Operator", "GPU Kernel",
                                                           "Distributed", "Trace",    "Memory"};

bool supports(const Recording& recording, std::string_view view);
// Like for_profile(), but answers null for a profile that lacks the view.
Handler for_view(std::string_view view, ProfileHandler handler);

}  // namespace tilecheck::views::visualdl
