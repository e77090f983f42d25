#include "import/importer.h"

#include <algorithm>

#include "core/text.h"

namespace tilecheck {
namespace {

// Written only while the library loads.
std::vector<Importer>& registered_importers() {
  static std::vector<Importer> all;
  return all;
}

}  // namespace

bool FileStart::has_json_string(std::string_view word) const {
  return is_json() && text.find(str_cat('"', word, '"')) != std::string_view::npos;
}

ImporterRegistration::ImporterRegistration(Importer importer) {
  std::vector<Importer>& all = registered_importers();
  const auto place = std::ranges::upper_bound(all, importer.name, {}, &Importer::name);
  all.insert(place, std::move(importer));
}

const std::vector<Importer>& importers() { return registered_importers(); }

std::vector<FileFormat> file_formats() {
  std::vector<FileFormat> formats;
  for (const Importer& importer : importers())
    if (importer.read) formats.push_back({importer.name, importer.summary});
  return formats;
}

}  // namespace tilecheck
