// Chooses the importer of a file. No importer is the default.
#pragma once

#include "import/importer.h"
#include "import/input_file.h"

namespace tilecheck {

// These two give null if none claims the file.
const FormatImporter* importer_by_content(InputFile& file);
const FormatImporter* importer_by_extension(const InputFile& file);

// Throws InputError, with the nearest name, if no importer of that name reads files.
const FormatImporter& importer_named(const std::string& name);

// Throws UnsupportedError, with the list of formats.
[[noreturn]] void refuse_unknown_format(const InputFile& file);

}  // namespace tilecheck
