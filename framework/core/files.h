// Reading files, and writing them so that a failure leaves the old content whole. Paths are plain strings, which keeps
// <filesystem> out of headers. Every failure is an InputError that names the file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tilecheck {

inline constexpr std::int64_t kMaxFileBytes = std::int64_t{4} << 30;

std::string read_file(const std::string& path, std::int64_t max_bytes = kMaxFileBytes);  // Pipes too.
std::string read_file_start(const std::string& path, std::size_t bytes);
bool file_exists(const std::string& path);
bool is_folder(const std::string& path);
void make_folders(const std::string& path);
std::string parent_folder(const std::string& path);  // "." for a bare name.
std::string file_name(const std::string& path);
std::string file_stem(const std::string& path);
std::string file_extension(const std::string& path);  // In lower case, with its dot.
// Safe as part of a file name, and different for different texts.
std::string file_name_part(std::string_view text);

// A file's bytes, paged in as they are touched.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();
  std::string_view bytes() const { return bytes_; }
  // Gives the pages of a part back to the system. They are read again if touched.
  void release(std::string_view part) const;

 private:
  std::string_view bytes_;
};

// Collects content in a file with no name, which commit() puts in place. Missing folders are made. A device or a
// pipe, such as /dev/stdout, is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();
  void write(std::string_view content);
  void commit();

 private:
  enum class Kind { kDirect, kUnnamed, kNamed };
  std::string path_;
  std::string temporary_;
  Kind kind_ = Kind::kDirect;
  int descriptor_ = -1;
};

void write_file(const std::string& path, std::string_view content);  // Atomically.

// A new, empty folder that is removed with all its content.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();
  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_;
};

}  // namespace tilecheck
