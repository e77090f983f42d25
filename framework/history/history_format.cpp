// Tells the registry of formats about history databases, which are not reports.
#include "import/importer.h"

namespace tilecheck::history {
namespace {

const ImporterRegistration kHistoryFormat({
    .name = "history",
    .recognises = [](const FileStart& file) { return file.bytes.starts_with("SQLite format 3"); },
    .refusal = {.what = "is a database, not a report",
                .fix = "give a history to `tilecheck history` or `tilecheck serve`"},
});

}  // namespace
}  // namespace tilecheck::history
