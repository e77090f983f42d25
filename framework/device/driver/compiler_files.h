// A driver may hand over the files that its compiler wrote, and leave the reading of them to tilecheck's importers.
#pragma once

#include <tilecheck/report.h>

#include <functional>

#include "core/tree.h"

namespace tilecheck::driver {

// Makes one report of a folder. The importers are in a later layer, which registers this as the library loads.
using FolderReader = std::function<Report(const std::string& folder)>;
struct FolderReaderRegistration {
  explicit FolderReaderRegistration(FolderReader reader);
};

// The report in a reply, on top of what its "files" say if it has any.
ReportData report_in_reply(const Field& reply);

}  // namespace tilecheck::driver
