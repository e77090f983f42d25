// Profiler traces as reports: PyTorch's Kineto, ONNX Runtime, Paddle, PyProf and plain Chrome traces, gzipped or not.
#pragma once

#include <tilecheck/report.h>

namespace tilecheck::profile {

// By content. Also true of the files that are mistaken for traces, so that import_trace() can say what they are.
bool is_trace(const std::string& path);

// A file, or a folder with a file for each rank. What was skipped or repaired is in the report's warnings.
Report import_trace(const std::string& path);

}  // namespace tilecheck::profile
