// The compile, report and run messages, to and from our types.
#pragma once

#include "device/driver/connection.h"

namespace tilecheck::driver {

// Throws InputError for an option that is neither the session's own nor one that the driver lists.
void refuse_unhonoured(const Description& driver, const Options& options);
// Adds options, dims, shapes and anchors to a compile request.
void write_options(TreeWriter& fields, const Options& options);

std::vector<TensorInfo> read_inputs(const Field& reply);
// Throws InputError unless the driver compiled for the shapes that were asked for.
void check_shapes(const std::vector<TensorInfo>& inputs, const Options& options, const std::string& device);
Report read_report(const Field& reply, const Model& model, const Options& options);
// The record must suit the report, the request and what the driver says that it can do.
RunRecord read_run(const Field& reply, const Report& compiled, const RunRequest& request, const DeviceInfo& device);

}  // namespace tilecheck::driver
