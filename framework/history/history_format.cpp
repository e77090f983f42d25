// Tells the registry of formats about history databases, which are not reports.
#include "core/sqlite.h"
#include "import/importer.h"

namespace tilecheck::history {
namespace {

const ImporterRegistration kHistoryFormat({
    .name = "history",
    .recognises =
        [](const FileStart& file) {
          return file.bytes.starts_with(kSqliteMagic) && !starts_like_foreign_database(file.bytes);
        },
    .refusal = {.what = "is a history, not a report",
                .fix = "give a history to `tilecheck history` or `tilecheck serve`"},
});

}  // namespace
}  // namespace tilecheck::history
