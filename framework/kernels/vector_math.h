// Functions of float32 runs that the compiler can vectorise, good to about 2e-7. Output and input may be the same.
#pragma once

#include <cstdint>

// Outside our own namespace, because GCC exports a function that has a clone for each processor even if it is hidden.
namespace vector_math {

using Function = void (*)(const float* in, float* out, std::int64_t count);

void exp(const float* in, float* out, std::int64_t count);
void sigmoid(const float* in, float* out, std::int64_t count);
void tanh(const float* in, float* out, std::int64_t count);
void erf(const float* in, float* out, std::int64_t count);
void gelu(const float* in, float* out, std::int64_t count);
void gelu_tanh(const float* in, float* out, std::int64_t count);
void softmax(const float* in, float* out, std::int64_t count);  // Over the whole run.

}  // namespace vector_math
