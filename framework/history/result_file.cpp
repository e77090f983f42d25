#include "history/result_file.h"

#include <filesystem>

#include "core/files.h"
#include "core/text_file.h"
#include "import/input_file.h"

namespace tilecheck::history {

std::string without_gzip_extension(const std::string& path) {
  return file_extension(path) == ".gz" ? std::filesystem::path(path).replace_extension().string() : path;
}

std::string read_result_text(const std::string& path) {
  InputFile file(path);
  return read_text_file(file.inflated_path());
}

}  // namespace tilecheck::history
