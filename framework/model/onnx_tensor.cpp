#include "model/onnx_tensor.h"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "core/elements.h"
#include "core/text.h"
#include "graph/op_def.h"
#include "model/external_files.h"

namespace tilecheck {
namespace fs = std::filesystem;

struct TensorReader::Files {
  std::string folder, model_path;
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<const MappedFile>> mapped;
};

namespace {

[[noreturn]] void fail(const std::string& tensor, std::string what, std::string fix = "export the model again") {
  throw InputError({.where = "tensor " + quote(tensor), .what = std::move(what), .fix = std::move(fix)});
}

[[noreturn]] void fail_outside(const std::string& tensor, const std::string& location) {
  fail(tensor, "its external data " + quote(location) + " is outside the model's folder",
       "keep the data in the model's folder or below it");
}

// Shares the bytes if the type's alignment allows. Every byte of a bool must be 0 or 1, so those are copied.
Tensor tensor_over(const TensorType& type, const std::shared_ptr<const void>& owner, const char* bytes) {
  if (type.dtype != DataType::kBool && bytes != nullptr &&
      reinterpret_cast<std::uintptr_t>(bytes) % element_size(type.dtype) == 0)
    return {type, std::shared_ptr<std::byte>(owner, reinterpret_cast<std::byte*>(const_cast<char*>(bytes)))};
  const Tensor copy =
      Tensor::uninitialised({type.dtype == DataType::kBool ? DataType::kUInt8 : type.dtype, type.shape});
  std::copy_n(bytes, copy.bytes().size(), reinterpret_cast<char*>(copy.bytes().data()));
  return copy.cast(type.dtype);
}

template <class T>
Tensor from_list(const onnx::TensorProto& proto, const TensorType& type,
                 const google::protobuf::RepeatedField<T>& values) {
  // Of a type that C++ lacks, the list has the bits: of one 16-bit float, or else of one byte.
  const DataType listed = native_type(type.dtype) == type.dtype ? type.dtype
                          : is_narrow_float(type.dtype)         ? DataType::kUInt16
                                                                : DataType::kUInt8;
  const std::int64_t count = type.bytes().count() / element_size(listed);
  if (values.size() != count)
    fail(proto.name(), str_cat("holds ", values.size(), " values, but ", type, " has ", count));
  Tensor tensor = Tensor::uninitialised(type);
  convert_elements(data_type_of<T>(), values.data(), listed, tensor.storage().get(), count);
  return tensor;
}

Tensor read_embedded(const onnx::TensorProto& proto, const TensorType& type) {
  if (proto.has_raw_data()) {
    if (std::ssize(proto.raw_data()) != type.bytes().count())
      fail(proto.name(),
           str_cat("holds ", proto.raw_data().size(), " bytes, but ", type, " takes ", type.bytes().count()));
    const auto bytes =
        std::make_shared<const std::string>(std::move(*const_cast<onnx::TensorProto&>(proto).mutable_raw_data()));
    return tensor_over(type, bytes, bytes->data());
  }
  switch (type.dtype) {
    case DataType::kFloat32: return from_list(proto, type, proto.float_data());
    case DataType::kFloat64: return from_list(proto, type, proto.double_data());
    case DataType::kInt64: return from_list(proto, type, proto.int64_data());
    case DataType::kUInt32:
    case DataType::kUInt64: return from_list(proto, type, proto.uint64_data());
    default: return from_list(proto, type, proto.int32_data());
  }
}

// Each index is a position in row-major order, or a row of coordinates.
Shape sparse_positions(const std::string& name, const Tensor& indices, const Shape& shape) {
  const Shape extents = indices.type().rank() == 1 ? Shape{product(shape)} : shape;
  const std::span<const std::int64_t> coordinates = indices.data<const std::int64_t>();
  Shape positions(indices.shape()[0]);
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    const std::int64_t extent = extents[i % extents.size()];
    if (coordinates[i] < 0 || coordinates[i] >= extent)
      fail(name, str_cat("has the index ", coordinates[i], ", which is outside its shape ", shape_text(shape)));
    std::int64_t& position = positions[i / extents.size()];
    position = position * extent + coordinates[i];
  }
  return positions;
}

struct ExternalData {
  std::shared_ptr<TensorReader::Files> files;
  std::string tensor, location{};
  std::int64_t offset = 0, length = 0;

  std::shared_ptr<const MappedFile> map() const {
    const std::scoped_lock lock(files->mutex);
    auto& file = files->mapped[location];
    if (!file) file = std::make_shared<const MappedFile>(resolve());
    const std::int64_t size = std::ssize(file->bytes());
    if (offset > size || length > size - offset)
      fail(tensor,
           str_cat("its external data ", quote(location), " is truncated: it has ", size,
                   " bytes, and the tensor needs ", length, " from byte ", offset),
           file->bytes().starts_with("version https://git-lfs") ? "it is a Git LFS pointer; run `git lfs pull`"
                                                                : "copy the whole file");
    return file;
  }

  std::string resolve() const {
    if (files->folder.empty())
      fail(tensor, "has external data, but the model has no folder", "pass one to Model::from_bytes");
    std::error_code error;
    const fs::path path = fs::path(files->folder) / location, real = fs::canonical(path, error);
    if (error)
      fail(tensor, "its external data " + quote(path.string()) + " cannot be read: " + error.message(),
           "put the file beside the model; only running needs it");
    if (!is_beside_model(path, files->folder, files->model_path)) fail_outside(tensor, location);
    return real;
  }
};

}  // namespace

TensorReader::TensorReader(const Model& model) : files_(std::make_shared<Files>()) {
  files_->folder = model.folder();
  files_->model_path = model.path();
}

ConstantPtr TensorReader::read(const onnx::TensorProto& proto) {
  if (const auto known = read_.find(&proto); known != read_.end()) return known->second;
  const auto dtype = data_type_from_onnx(proto.data_type());
  if (!dtype)
    throw UnsupportedError({.what = "the element type " + onnx_type_name(proto.data_type()) + " is not supported"});
  const TensorType type{*dtype, {proto.dims().begin(), proto.dims().end()}};
  if (const auto problem = shape_problem(type.shape)) fail(proto.name(), *problem);
  return read_[&proto] = proto.data_location() == onnx::TensorProto::EXTERNAL
                             ? read_external(proto, type)
                             : make_constant(read_embedded(proto, type));
}

ConstantPtr TensorReader::read(const onnx::SparseTensorProto& proto) {
  const std::string& name = proto.values().name();
  const ConstantPtr values = read(proto.values());
  const TensorType type{values->type().dtype, {proto.dims().begin(), proto.dims().end()}};
  if (const auto problem = shape_problem(type.shape)) fail(name, *problem);
  const std::int64_t count = values->type().elements();
  if (count == 0) return derive_constant(type, {}, [type] { return Tensor(type); });

  const ConstantPtr indices = read(proto.indices());
  const bool one_each = indices->type().shape == Shape{count} || indices->type().shape == Shape{count, type.rank()};
  if (indices->type().dtype != DataType::kInt64 || !one_each)
    fail(name, str_cat("is sparse with ", count, " values, but its indices are ", indices->type()));
  if (!indices->needs_files()) sparse_positions(name, indices->get(), type.shape);
  return derive_constant(type, {values, indices}, [=] {
    const Tensor stored = values->get().cast(native_type(type.dtype));
    const Tensor dense({stored.dtype(), type.shape});
    const std::int64_t size = element_size(stored.dtype());
    const std::byte* next = stored.bytes().data();
    for (const std::int64_t position : sparse_positions(name, indices->get(), type.shape)) {
      std::memcpy(dense.bytes().data() + position * size, next, size);
      next += size;
    }
    return dense.cast(type.dtype);
  });
}

ConstantPtr TensorReader::read_external(const onnx::TensorProto& proto, const TensorType& type) const {
  ExternalData data{.files = files_, .tensor = proto.name(), .length = type.bytes().count()};
  for (const auto& entry : proto.external_data()) {
    const std::int64_t number = parse_integer(entry.value()).value_or(-1);
    if (entry.key() == "location") data.location = replace_all(entry.value(), "\\", "/");
    if (entry.key() == "offset") data.offset = number;
    if (entry.key() == "length" && number != data.length && number != 0)
      fail(proto.name(), str_cat("its external data has the length ", quote(entry.value()), ", but ", type, " takes ",
                                 data.length, " bytes"));
  }
  if (data.offset < 0) fail(proto.name(), "its external data has a bad offset");
  if (leaves_folder(data.location) || data.location.find('\0') != std::string::npos)
    fail_outside(proto.name(), data.location);
  const auto load = [data, type] {
    const auto file = data.map();
    return tensor_over(type, file, file->bytes().data() + data.offset);
  };
  const auto release = [data] {
    const auto file = data.map();
    file->release(file->bytes().substr(data.offset, data.length));
  };
  return std::make_shared<const Constant>(
      type, Constant::Source{.make = load, .needs_files = true, .release_pages = release});
}

void write_tensor(onnx::TensorProto& proto, const Tensor& tensor) {
  proto.set_data_type(onnx_code(tensor.dtype()));
  for (const std::int64_t dim : tensor.shape()) proto.add_dims(dim);
  proto.set_raw_data(tensor.bytes().data(), tensor.bytes().size());
}

}  // namespace tilecheck
