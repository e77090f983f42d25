#include "core/files.h"
#include "import/importer.h"
#include "profile/import.h"
#include "report/codec.h"

namespace tilecheck {
namespace {

bool starts_like_trace(const FileStart& file) {
  if (file.has_json_string(kReportFormat)) return false;
  if (file.text.starts_with('[') || file.text.starts_with("{'")) return true;
  return file.has_json_string("traceEvents") || file.has_json_string("schemaVersion") ||
         file.has_json_string("distributedInfo") || file.has_json_string("stackFrames") ||
         file.has_json_string("systemTraceEvents") || (file.has_json_string("schema") && file.has_json_string("nodes"));
}

Report read_trace(const SourceFiles& files, const OpenOptions& /*options*/) {
  return profile::import_trace(is_folder(files.name) ? files.name : files.paths.front());
}

const ImporterRegistration kTrace({.name = "trace",
                                   .summary = "a profiler's trace",
                                   .recognises = starts_like_trace,
                                   .read = read_trace,
                                   .combines_files = true,
                                   .inflates = true});

}  // namespace
}  // namespace tilecheck
