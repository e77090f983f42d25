#include "core/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <tilecheck/error.h>
#include <unistd.h>

#include <atomic>
#include <cctype>
#include <cstring>
#include <filesystem>

#include "core/format.h"
#include "core/random.h"
#include "core/text.h"

namespace tilecheck {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail(const std::string& path, const char* action, int code = errno) {
  const char* fix = code == ENOENT                     ? "check the path"
                    : code == EISDIR                   ? "name a file, not a folder"
                    : code == ENOSPC || code == EDQUOT ? "free some space, or choose another place"
                    : code == EACCES || code == EROFS  ? "check its permissions, or choose another place"
                                                       : "";
  throw InputError({.where = path, .what = str_cat("cannot ", action, ": ", std::strerror(code)), .fix = fix});
}

class OpenFile {
 public:
  explicit OpenFile(const std::string& path) : path_(path), descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail(path, "read");
    ::fstat(descriptor_, &status_);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { ::close(descriptor_); }
  int descriptor() const { return descriptor_; }
  const struct stat& status() const { return status_; }

  std::string read(std::size_t most) const {
    std::string content(std::min<std::size_t>(most, status_.st_size + 4096), '\0');
    std::size_t filled = 0;
    while (filled < most) {
      if (filled == content.size()) content.resize(std::min(most, 2 * filled));
      const ssize_t got = ::read(descriptor_, content.data() + filled, content.size() - filled);
      if (got < 0 && errno == EINTR) continue;
      if (got < 0) fail(path_, "read");
      if (got == 0) break;
      filled += got;
    }
    content.resize(filled);
    return content;
  }

 private:
  std::string path_;
  int descriptor_;
  struct stat status_{};
};

}  // namespace

std::string read_file(const std::string& path, std::int64_t max_bytes) {
  const OpenFile file(path);
  if (file.status().st_size <= max_bytes) {
    std::string content = file.read(max_bytes + 1);
    if (std::ssize(content) <= max_bytes) return content;
  }
  throw InputError({.where = path,
                    .what = "is larger than the limit of " + format_bytes(static_cast<double>(max_bytes)),
                    .fix = "check that this is the right file"});
}

std::string read_file_start(const std::string& path, std::size_t bytes) { return OpenFile(path).read(bytes); }

bool file_exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

void make_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error && !is_folder(path)) fail(path, "make the folder", error.value());
}

std::string parent_folder(const std::string& path) {
  const fs::path parent = fs::path(path).parent_path();
  return parent.empty() ? "." : parent.string();
}

std::string file_name(const std::string& path) { return fs::path(path).filename(); }
std::string file_stem(const std::string& path) { return fs::path(path).stem(); }
std::string file_extension(const std::string& path) { return to_lower(fs::path(path).extension().string()); }

std::string file_name_part(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  std::string safe;
  for (const unsigned char c : text) {
    const bool plain = c < 0x80 && (std::isalnum(c) != 0 || c == '-' || c == '_' || (c == '.' && !safe.empty()));
    if (safe.size() < kLongest) safe += plain ? static_cast<char>(c) : '_';
  }
  return safe == text ? safe : fmt::format("{}-{:06x}", safe, stable_hash<std::uint32_t>(text) & 0xffffffU);
}

MappedFile::MappedFile(const std::string& path) {
  const OpenFile file(path);
  if (S_ISDIR(file.status().st_mode)) fail(path, "read", EISDIR);
  if (!S_ISREG(file.status().st_mode))
    throw InputError({.where = path, .what = "is not a regular file", .fix = "save it to a file first"});
  const auto size = static_cast<std::size_t>(file.status().st_size);
  if (size == 0) return;
  const void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (start == MAP_FAILED) fail(path, "read");
  bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void MappedFile::release(std::string_view part) const {
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  const std::size_t begin = (part.data() - bytes_.data()) / page * page;
  const std::size_t end = part.data() - bytes_.data() + part.size();
  ::madvise(const_cast<char*>(bytes_.data()) + begin, end - begin, MADV_DONTNEED);
}

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)) {
  struct stat existing{};
  const bool exists = ::stat(path_.c_str(), &existing) == 0;
  if ((exists && !S_ISREG(existing.st_mode)) || path_ == "/dev/stdout" || path_ == "/dev/stderr") {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor_ < 0) fail(path_, "write");
    return;
  }
  std::error_code ignored;
  if (exists && fs::is_symlink(path_, ignored)) path_ = fs::canonical(path_, ignored);
  const std::string folder = parent_folder(path_);
  make_folders(folder);
  static std::atomic<int> serial;
  temporary_ = str_cat(folder, "/.tilecheck-", ::getpid(), "-", serial++, ".tmp");
  // A file with no name vanishes with the process, however that ends. Not every file system has them.
  kind_ = Kind::kUnnamed;
  descriptor_ = file_exists("/proc/self/fd") ? ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
  if (descriptor_ < 0) {
    kind_ = Kind::kNamed;
    descriptor_ = ::open(temporary_.c_str(), O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) fail(path_, "write");
  if (exists) ::fchmod(descriptor_, existing.st_mode & 0777U);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (kind_ == Kind::kNamed) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(descriptor_, content.data(), content.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail(path_, "write");
    content.remove_prefix(written);
  }
}

void AtomicFile::commit() {
  if (kind_ == Kind::kDirect) return;
  if (kind_ == Kind::kUnnamed) {
    const std::string self = str_cat("/proc/self/fd/", descriptor_);
    ::unlink(temporary_.c_str());
    if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail(path_, "write");
    kind_ = Kind::kNamed;
  }
  const int closed = ::close(descriptor_);
  descriptor_ = -1;
  if (closed != 0 || ::rename(temporary_.c_str(), path_.c_str()) != 0) fail(path_, "write");
  kind_ = Kind::kDirect;
}

void write_file(const std::string& path, std::string_view content) {
  AtomicFile file(path);
  file.write(content);
  file.commit();
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const fs::path root = fs::temp_directory_path(error);
  path_ = (error ? fs::path("/tmp") : root) / "tilecheck-XXXXXX";
  if (::mkdtemp(path_.data()) == nullptr) fail(path_, "make a temporary folder");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace tilecheck
