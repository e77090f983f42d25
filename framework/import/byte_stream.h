#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace tilecheck {

// A moving window on a file, inflated if it is gzipped, so that a trace is never whole in memory. Throws InputError
// once gzip data has expanded to more than 64 MiB and to more than 200 times its size.
class ByteStream {
 public:
  // One byte before the window and this many after it may be read, and written if put back.
  static constexpr std::size_t kPadding = 128;

  explicit ByteStream(const std::string& path);

  // The unread bytes: at least `wanted` of them, unless the file ends first. Earlier views die.
  std::string_view peek(std::size_t wanted);
  char* window() { return &buffer_[begin_]; }
  void consume(std::size_t count);
  // Consumes any of the given characters, and returns the one after them, or EOF.
  int skip(std::string_view characters);

  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::uint64_t stored_offset() const;  // How much of the file itself has been read.
  // "line 3, byte 120": where the unread bytes start, after inflation.
  [[nodiscard]] std::string place() const;
  [[nodiscard]] std::string where() const { return path_ + ": " + place(); }
  // Whether the gzip stream stopped before its end.
  [[nodiscard]] bool was_cut_short() const { return was_cut_short_; }

 private:
  void read_more(std::size_t wanted);

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> buffer_;
  std::size_t begin_ = 1;
  std::size_t end_ = 1;
  std::uint64_t offset_ = 0;
  std::uint64_t line_ = 1;
  bool is_exhausted_ = false;
  bool was_cut_short_ = false;
};

}  // namespace tilecheck
