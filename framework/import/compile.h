// What the importers of models and executables share.
#pragma once

#include "import/importer.h"

namespace tilecheck {

// Whether a device was named that compiles by its own means, and so may take a format that we do not know.
bool device_takes_own_formats(const OpenOptions& options);

// A session of the file's bytes, as they are, on the device that the options name.
Session model_session(const std::string& path, const OpenOptions& options);

using SessionOpener = std::function<Session(const std::string& path, const OpenOptions&)>;
// Prepares a session and, if the options ask, runs it.
Report compile_to_report(const SessionOpener& open, const std::string& path, OpenOptions options);

}  // namespace tilecheck
