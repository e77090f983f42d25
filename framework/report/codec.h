// Reports to and from the tree that JSON and CBOR share.
#pragma once

#include <tilecheck/report_data.h>

#include "core/tree.h"
#include "core/tree_writer.h"

namespace tilecheck {

inline constexpr std::string_view kReportFormat = "tilecheck-report";
inline constexpr int kReportVersion = 1;
inline constexpr std::int64_t kMaxReportBytes = std::int64_t{1} << 30;

void write_report(TreeWriter& out, const ReportData& report);
std::string encode_report(const ReportData& report, TreeFormat format);

// These check the kinds of fields; validate() checks their values. Unknown keys are ignored.
ReportData decode_report(const Field& root);
RunRecord decode_run(const Field& run);

bool looks_like_cbor(std::string_view bytes);

// The JSON Schema of the format.
std::string report_schema();

}  // namespace tilecheck
