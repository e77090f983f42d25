#include "check/subject_files.h"

#include <tilecheck/open.h>

#include <algorithm>

#include "import/importer.h"
#include "import/model_pair.h"

namespace tilecheck {
namespace {

template <class Answer, class Find>
const Answer& remembered(std::map<std::string, Answer>& answers, const std::string& file, const Find& find) {
  const auto [entry, is_new] = answers.try_emplace(file);
  try {
    if (is_new) entry->second = find();
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): checking the file will say what is wrong with it.
  }
  return entry->second;
}

}  // namespace

const std::string& SubjectFiles::format(const std::string& file) {
  return remembered(formats_, file, [&] { return format_of(file); });
}

bool SubjectFiles::is_model(const std::string& file) { return format(file) == "onnx"; }

bool SubjectFiles::is_result(const std::string& file) {
  const auto importer = std::ranges::find(importers(), format(file), &FormatImporter::name);
  return importer != importers().end() && importer->read && !importer->open_session;
}

const std::optional<std::vector<std::string>>& SubjectFiles::dimensions(const std::string& file) {
  return remembered(dimensions_, file, [&]() -> std::optional<std::vector<std::string>> {
    if (is_model(file)) return open_dimensions(file);
    return is_result(file) ? std::optional(std::vector<std::string>{}) : std::nullopt;
  });
}

const std::string& SubjectFiles::device(const std::string& file) {
  return remembered(devices_, file, [&] {
    return is_result(file) || format(file) == "executable" ? open(file).data().device.name : "";
  });
}

}  // namespace tilecheck
