// Tensors are copied on their way in and out, so neither side can change what the other holds.
#include <nanobind/ndarray.h>
#include <tilecheck/device.h>

#include <algorithm>

#include "support.h"

namespace tilecheck::python {
namespace {

using RawBytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

DataType data_type_named(const std::string& name) {
  for (int code = 0; code <= static_cast<int>(DataType::kFloat4E2M1); ++code)
    if (const auto type = static_cast<DataType>(code); to_string(type) == name) return type;
  throw UnsupportedError({.what = "arrays of " + name + " are not supported", .fix = "give numbers or truth values"});
}

Tensor copy_in(const std::string& dtype, const Shape& shape, const RawBytes& bytes) {
  Tensor tensor = Tensor::uninitialised({data_type_named(dtype), shape});
  if (tensor.bytes().size() != bytes.size()) throw InternalError("an array's bytes do not suit its shape");
  std::ranges::copy(std::as_bytes(std::span(bytes.data(), bytes.size())), tensor.bytes().begin());
  return tensor;
}

}  // namespace

void bind_tensors(nb::module_& module) {
  nb::class_<Tensor>(module, "Tensor")
      .def_static("from_bytes", copy_in)
      .def_prop_ro("dtype", [](const Tensor& self) { return to_string(self.dtype()); })
      .def_prop_ro("shape", &Tensor::shape)
      .def("cast", [](const Tensor& self, const std::string& dtype) { return self.cast(data_type_named(dtype)); })
      .def("to_bytes", [](const Tensor& self) { return nb::bytearray(self.bytes().data(), self.bytes().size()); });

  nb::class_<TensorInfo>(module, "TensorInfo")
      .def_ro("name", &TensorInfo::name)
      .def_prop_ro("dtype", [](const TensorInfo& self) { return to_string(self.type.dtype); })
      .def_prop_ro("shape", [](const TensorInfo& self) { return self.type.shape; });
}

}  // namespace tilecheck::python
