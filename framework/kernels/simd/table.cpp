#include "kernels/simd/vectors.h"

namespace tilecheck::VECTOR_SET {

extern constexpr Routines kRoutines{.lanes = kLanes,
                                    .multiply_floats = multiply_floats,
                                    .multiply_pairs = multiply_pairs,
                                    .widen_codes = widen_codes,
                                    .weighted_sums = weighted_sums,
                                    .maxima = maxima,
                                    .averages = averages,
                                    .patch_to_terms = patch_to_terms,
                                    .sums_to_pixels = sums_to_pixels,
                                    .add_runs = add_runs,
                                    .multiply_runs = multiply_runs,
                                    .quantise_run = quantise_run,
                                    .dequantise_run = dequantise_run,
                                    .exp = exp,
                                    .sigmoid = sigmoid,
                                    .tanh = tanh,
                                    .erf = erf,
                                    .gelu = gelu,
                                    .gelu_tanh = gelu_tanh,
                                    .softmax = softmax};

}  // namespace tilecheck::VECTOR_SET
