#include "server/gzip.h"

#define ZLIB_CONST
#include <tilecheck/error.h>
#include <zlib.h>

#include <climits>

namespace tilecheck::server {

std::string gzip(std::string_view bytes) {
  if (bytes.size() > UINT_MAX / 2)
    throw InputError({.what = "the answer is larger than 2 GiB", .fix = "record fewer steps"});
  constexpr int kLevel = 3, kWindowWithGzipHeader = 15 + 16, kMemoryLevel = 8;
  z_stream stream{};
  if (deflateInit2(&stream, kLevel, Z_DEFLATED, kWindowWithGzipHeader, kMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const int status = deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (status != Z_STREAM_END) throw InternalError("zlib needed more room than it asked for");
  return packed;
}

}  // namespace tilecheck::server
