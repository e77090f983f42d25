#include "import/input_file.h"

#include <tilecheck/error.h>

#include <filesystem>

#include "core/format.h"
#include "core/text.h"
#include "import/byte_stream.h"

namespace tilecheck {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::size_t kCopiedAtOnce = std::size_t{1} << 20;

std::string without_gz(const std::string& path) {
  return file_extension(path) == ".gz" ? file_stem(path) : file_name(path);
}

void inflate_to(const std::string& source, const std::string& name, const std::string& copy) {
  ByteStream stream(source);
  AtomicFile inflated(copy);
  for (std::string_view part = stream.peek(kCopiedAtOnce); !part.empty(); part = stream.peek(kCopiedAtOnce)) {
    inflated.write(part);
    stream.consume(part.size());
    if (static_cast<std::int64_t>(stream.offset()) > kMaxFileBytes)
      throw InputError({.where = name,
                        .what = "inflates to more than the limit of " + format_bytes(kMaxFileBytes),
                        .fix = "check that this is the right file"});
  }
  if (stream.was_cut_short())
    throw InputError({.where = name, .what = "the gzip data is cut short", .fix = "copy the file again"});
  inflated.commit();
}

}  // namespace

InputFile::InputFile(std::string path) : name_(std::move(path)), stored_path_(name_) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(name_, ignored)) return;
  const std::string content = read_file(name_);
  stored_path_ = temporary_path("stored");
  write_file(stored_path_, content);
}

std::string InputFile::extension() const { return file_extension(without_gz(name_)); }

std::string InputFile::start(std::size_t bytes) const {
  return std::string(ByteStream(stored_path_).peek(bytes).substr(0, bytes));
}

const std::string& InputFile::inflated_path() {
  if (read_file_start(stored_path_, kGzipMagic.size()) != kGzipMagic) return stored_path_;
  if (inflated_path_.empty()) {
    const std::string copy = temporary_path("inflated");
    inflate_to(stored_path_, name_, copy);
    inflated_path_ = copy;
  }
  return inflated_path_;
}

std::string InputFile::temporary_path(const std::string& folder) {
  if (!copies_) copies_.emplace();
  return *copies_ / str_cat(folder, "/", without_gz(name_));
}

}  // namespace tilecheck
