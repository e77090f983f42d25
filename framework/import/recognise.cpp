#include "import/recognise.h"

#include <algorithm>
#include <filesystem>

#include "core/text.h"
#include "core/text_file.h"
#include "report/codec.h"

namespace tilecheck {
namespace {

constexpr std::size_t kStartBytes = std::size_t{64} << 10;

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const FileFormat& format : file_formats()) names.push_back(format.name);
  return names;
}

const FormatImporter* only_claimant(const FileStart& start, const std::string& file) {
  std::vector<const FormatImporter*> claimants;
  for (const FormatImporter& importer : importers())
    if (importer.recognises(start)) claimants.push_back(&importer);
  for (const FormatImporter* claimant : std::vector(claimants))
    std::erase_if(claimants, [&](const FormatImporter* other) { return other->name == claimant->refines; });
  if (claimants.size() > 1)
    throw InputError({.where = file,
                      .what = str_cat("looks like both ", claimants[0]->name, " and ", claimants[1]->name),
                      .fix = "choose with --format-in NAME"});
  return claimants.empty() ? nullptr : claimants.front();
}

}  // namespace

const FormatImporter* importer_by_content(InputFile& file) {
  const std::string first_bytes = file.start(kStartBytes);
  const std::string first_text = normalise_text(first_bytes);
  const FileStart start{first_bytes, trim(first_text)};
  if (const FormatImporter* importer = only_claimant(start, file.name())) return importer;

  // An object's keys come in any order, so the one that names its format may be the last.
  const bool is_object = start.text.starts_with('{') || looks_like_cbor(first_bytes);
  if (!is_object || first_bytes.size() < kStartBytes) return nullptr;
  const MappedFile whole(file.inflated_path());
  if (std::ssize(whole.bytes()) > kMaxReportBytes) return nullptr;
  const std::string whole_text = normalise_text(whole.bytes());
  return only_claimant({whole.bytes(), trim(whole_text)}, file.name());
}

const FormatImporter* importer_by_extension(const InputFile& file) {
  for (const FormatImporter& importer : importers())
    if (std::ranges::count(importer.extensions, file.extension()) > 0) return &importer;
  return nullptr;
}

const FormatImporter& importer_named(const std::string& name) {
  for (const FormatImporter& importer : importers())
    if (importer.read && equals_ignoring_case(importer.name, name)) return importer;
  throw InputError({.what = "unknown format " + quote(name), .fix = suggest(name, format_names())});
}

void refuse_unknown_format(const InputFile& file) {
  if (const std::string start = file.start(kStartBytes); start.size() < kStartBytes && trim(start).empty())
    throw InputError({.where = file.name(), .what = "is empty", .fix = "check that the file was written whole"});
  throw UnsupportedError({.where = file.name(),
                          .what = "is not a format that tilecheck reads",
                          .fix = "if it is one of these, name it with --format-in: " + join(format_names(), ", ")});
}

std::string format_of(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return "";  // Looking into a pipe would empty it.
  InputFile file(path);
  const FormatImporter* importer = importer_by_content(file);
  return importer != nullptr ? importer->name : "";
}

}  // namespace tilecheck
