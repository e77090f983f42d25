#include "import/byte_stream.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <system_error>

#include <tilecheck/error.h>
#include <tilecheck/interrupt.h>

namespace tilecheck {
namespace {

constexpr std::size_t kReadSize = std::size_t{256} << 10;
// Real traces expand 10 to 30 times, and gzip can reach 1,000.
constexpr std::uint64_t kMostExpansion = 200;
constexpr std::uint64_t kBytesOfAnyExpansion = std::uint64_t{64} << 20;
constexpr std::size_t kMostReadAtOnce = std::size_t{16} << 20;
constexpr std::uint64_t kLargestTrace = std::uint64_t{64} << 30;

std::uint64_t count_lines(std::string_view text) {
  std::uint64_t lines = 0;
  for (auto at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) ++lines;
  return lines;
}

}  // namespace

ByteStream::ByteStream(const std::string& path)
    : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose), buffer_(1 + kPadding) {
  if (!file_) {
    throw InputError({.where = path,
                      .what = "cannot be opened: " + std::generic_category().message(errno),
                      .fix = "check the path and its permissions"});
  }
  gzbuffer(file_.get(), 64U << 10U);
}

std::string_view ByteStream::peek(std::size_t wanted) {
  while (end_ - begin_ < wanted && !is_exhausted_) read_more(wanted);
  return {window(), end_ - begin_};
}

void ByteStream::read_more(std::size_t wanted) {
  InterruptScope::stop_if_asked();
  const std::size_t kept = end_ - begin_;
  if (begin_ > 1) std::memmove(&buffer_[1], window(), kept);
  const std::size_t missing = std::clamp(wanted - kept, kReadSize, kMostReadAtOnce);
  buffer_.resize(std::max(buffer_.size(), 1 + kept + missing + kPadding));
  begin_ = 1;
  end_ = 1 + kept;

  const int count = gzread(file_.get(), &buffer_[end_], static_cast<unsigned>(missing));
  int status = Z_OK;
  gzerror(file_.get(), &status);
  was_cut_short_ = status == Z_BUF_ERROR;
  if (count < 0 && !was_cut_short_) {
    throw InputError({.where = where(),
                      .what = status == Z_ERRNO ? "cannot be read: " + std::generic_category().message(errno)
                                                : "the gzip data is damaged",
                      .fix = "copy the file again"});
  }
  end_ += static_cast<std::size_t>(std::max(count, 0));
  is_exhausted_ = end_ - begin_ < kept + missing;
  const std::uint64_t inflated = offset_ + (end_ - begin_);
  if (inflated > kBytesOfAnyExpansion && inflated > kMostExpansion * stored_offset()) {
    throw InputError(
        {.where = path_,
         .what = fmt::format("its gzip data expands more than {} times, which is the limit", kMostExpansion),
         .fix = "if it is the right file, inflate it with gunzip first"});
  }
  if (offset_ > kLargestTrace) {
    throw InputError({.where = path_, .what = "holds more than 64 GiB of JSON", .fix = "record fewer steps"});
  }
}

void ByteStream::consume(std::size_t count) {
  line_ += count_lines({window(), count});
  begin_ += count;
  offset_ += count;
}

int ByteStream::skip(std::string_view characters) {
  for (std::string_view text = peek(1); !text.empty(); text = peek(1)) {
    const auto other = text.find_first_not_of(characters);
    consume(std::min(other, text.size()));
    if (other != std::string_view::npos) return static_cast<unsigned char>(text[other]);
  }
  return EOF;
}

std::uint64_t ByteStream::stored_offset() const { return static_cast<std::uint64_t>(gzoffset(file_.get())); }

std::string ByteStream::place() const { return fmt::format("line {}, byte {}", line_, offset_); }

}  // namespace tilecheck
