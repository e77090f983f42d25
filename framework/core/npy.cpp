#include "core/npy.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <cstring>

#include "core/elements.h"
#include "core/files.h"
#include "core/text.h"

namespace tilecheck {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

std::string type_code(DataType type) {
  const char kind = is_floating(type) ? 'f' : type == DataType::kBool ? 'b' : type >= DataType::kUInt8 ? 'u' : 'i';
  return str_cat(kind, element_size(type));
}

class NpyHeader {
 public:
  NpyHeader(std::string_view bytes, std::string origin) : origin_(std::move(origin)) {
    if (bytes.starts_with("PK")) fail("is an .npz archive, not an .npy file");
    if (!bytes.starts_with(kMagic) || bytes.size() < 12) fail("is not an .npy file");
    const int major = static_cast<unsigned char>(bytes[6]);
    if (major < 1 || major > 3) fail(str_cat("has .npy version ", major, ", which is not supported"));
    const std::size_t length_bytes = major == 1 ? 2 : 4;
    std::uint32_t length = 0;
    std::memcpy(&length, bytes.data() + 8, length_bytes);
    if (length > bytes.size() - 8 - length_bytes) fail("is cut short in its header");
    text_ = bytes.substr(8 + length_bytes, length);
    payload_ = bytes.substr(8 + length_bytes + length);
  }

  std::string_view payload() const { return payload_; }
  bool big_endian() const { return between("descr", '\'', '\'').starts_with('>'); }
  bool fortran_order() const { return after("fortran_order").starts_with("True"); }

  TensorType type() const {
    TensorType type{.dtype = dtype()};
    for (const std::string_view part : split(between("shape", '(', ')'), ',')) {
      const auto dim = parse_integer(part);
      if (dim) type.shape.push_back(*dim);
      if (!dim && !trim(part).empty()) fail("has a malformed shape");
    }
    if (const auto problem = shape_problem(type.shape)) fail(*problem);
    return type;
  }

  [[noreturn]] void fail(std::string what) const {
    throw InputError({.where = origin_, .what = std::move(what), .fix = "save a numeric array with numpy.save"});
  }

 private:
  DataType dtype() const {
    const std::string_view descr = between("descr", '\'', '\'');
    for (int i = 0; i <= static_cast<int>(DataType::kBool) && !descr.empty(); ++i)
      if (descr.substr(1) == type_code(static_cast<DataType>(i))) return static_cast<DataType>(i);
    fail("has the unsupported element type " + quote(descr));
  }

  std::string_view after(std::string_view key) const {
    const std::size_t colon = text_.find(':', text_.find(str_cat("'", key, "'")));
    if (colon == std::string_view::npos) fail(str_cat("has no '", key, "' in its header"));
    return trim(text_.substr(colon + 1));
  }

  std::string_view between(std::string_view key, char open, char close) const {
    const std::string_view rest = after(key);
    const std::size_t end = rest.find(close, 1);
    if (!rest.starts_with(open) || end == std::string_view::npos) fail(str_cat("has an unsupported '", key, "'"));
    return rest.substr(1, end - 1);
  }

  std::string origin_;
  std::string_view text_, payload_;
};

void copy_from_fortran_order(std::string_view source, const Tensor& tensor) {
  const Shape& shape = tensor.shape();
  const std::int64_t size = element_size(tensor.dtype()), count = tensor.elements();
  for (std::int64_t from = 0; from < count; ++from) {
    std::int64_t to = 0, rest = from;
    for (const std::int64_t dim : shape) {
      to = to * dim + rest % dim;
      rest /= dim;
    }
    std::memcpy(tensor.storage().get() + to * size, &source[from * size], size);
  }
}

}  // namespace

Tensor decode_npy(std::string_view bytes, const std::string& origin) {
  const NpyHeader header(bytes, origin);
  const TensorType type = header.type();
  if (std::ssize(header.payload()) != type.bytes().count())
    header.fail(str_cat("holds ", header.payload().size(), " bytes, but ", type, " takes ", type.bytes().count()));
  Tensor tensor = Tensor::uninitialised(type);
  const std::span<std::byte> data = tensor.bytes();
  if (header.fortran_order()) {
    copy_from_fortran_order(header.payload(), tensor);
  } else {
    std::memcpy(data.data(), header.payload().data(), data.size());
  }
  if (const std::int64_t size = element_size(type.dtype); header.big_endian())
    for (auto at = data.begin(); at != data.end(); at += size) std::reverse(at, at + size);
  if (type.dtype == DataType::kBool)
    for (std::byte& byte : data) byte = byte == std::byte{0} ? std::byte{0} : std::byte{1};
  return tensor;
}

DataType npy_type(DataType type) { return type == DataType::kFloat16 ? type : native_type(type); }

std::string encode_npy(const Tensor& tensor) {
  if (npy_type(tensor.dtype()) != tensor.dtype()) return encode_npy(tensor.cast(npy_type(tensor.dtype())));
  std::string header = str_cat("{'descr': '", element_size(tensor.dtype()) == 1 ? '|' : '<', type_code(tensor.dtype()),
                               "', 'fortran_order': False, 'shape': (", join(tensor.shape(), ", "),
                               tensor.shape().size() == 1 ? "," : "", "), }");
  header.append(63 - (10 + header.size()) % 64, ' ') += '\n';
  const std::string_view data(reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size());
  return str_cat(kMagic, '\1', '\0', static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256),
                 header, data);
}

std::string npy_file_name(std::string_view tensor) {
  return replace_all(replace_all(tensor, "%", "%25"), "/", "%2F") + ".npy";
}

std::string npy_tensor_name(std::string_view file) {
  return replace_all(replace_all(file.substr(0, file.rfind('.')), "%2F", "/"), "%25", "%");
}

Tensor load_npy(const std::string& path) { return decode_npy(MappedFile(path).bytes(), path); }
void save_npy(const std::string& path, const Tensor& tensor) { write_file(path, encode_npy(tensor)); }

}  // namespace tilecheck
