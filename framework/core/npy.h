// NumPy's .npy format, versions 1 to 3. load_npy and save_npy are in <tilecheck/tensor.h>.
#pragma once

#include <tilecheck/tensor.h>

#include <string_view>

namespace tilecheck {

// Either byte order and Fortran order are converted.
Tensor decode_npy(std::string_view bytes, const std::string& origin);
// The type in which a tensor is saved. NumPy has no bfloat16, no small floats and no packed integers.
DataType npy_type(DataType type);
std::string encode_npy(const Tensor& tensor);

// The file that holds a tensor in a folder of inputs or outputs: "a/b" is in "a%2Fb.npy".
std::string npy_file_name(std::string_view tensor);
std::string npy_tensor_name(std::string_view file);  // The reverse.

}  // namespace tilecheck
