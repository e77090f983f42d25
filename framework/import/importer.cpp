#include "import/importer.h"

#include <algorithm>

#include "core/text.h"

namespace tilecheck {
namespace {

// Written only while the library loads.
std::vector<FormatImporter>& registered_importers() {
  static std::vector<FormatImporter> all;
  return all;
}

}  // namespace

bool FileStart::has_json_string(std::string_view word) const {
  return is_json() && text.find(str_cat('"', word, '"')) != std::string_view::npos;
}

ImporterRegistration::ImporterRegistration(FormatImporter importer) {
  std::vector<FormatImporter>& all = registered_importers();
  const auto place = std::ranges::upper_bound(all, importer.name, {}, &FormatImporter::name);
  all.insert(place, std::move(importer));
}

const std::vector<FormatImporter>& importers() { return registered_importers(); }

std::vector<FileFormat> file_formats() {
  std::vector<FileFormat> formats;
  for (const FormatImporter& importer : importers())
    if (importer.read) formats.push_back({importer.name, importer.summary});
  return formats;
}

}  // namespace tilecheck
