#include "import/importer.h"
#include "report/codec.h"

namespace tilecheck {
namespace {

bool names_report_format(const FileStart& file) {
  return file.has_json_string(kReportFormat) ||
         (looks_like_cbor(file.bytes) && file.bytes.find(kReportFormat) != std::string_view::npos);
}

const ImporterRegistration kReportImporter({
    .name = "report",
    .summary = "a tilecheck report",
    .recognises = names_report_format,
    .extensions = {".cbor"},
    .read = [](const SourceFiles& files, const OpenOptions& /*options*/) { return Report::load(files.paths.front()); },
});

}  // namespace
}  // namespace tilecheck
