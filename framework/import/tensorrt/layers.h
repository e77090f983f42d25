// An engine's layers, as `trtexec --exportLayerInfo` lists them.
#pragma once

#include <tilecheck/report_builder.h>

#include "core/tree.h"

namespace tilecheck {

// A layer of which only the name is known. The caller makes that unique.
OpRecord named_tensorrt_layer(std::string_view name);

void read_tensorrt_layers(const Field& engine, ReportBuilder& report);

}  // namespace tilecheck
