// Fourier transforms, in float64.
#include "graph/ops/signal.h"

#include <algorithm>
#include <complex>
#include <kissfft/kissfft.hh>

#include "kernels/arithmetic.h"
#include "kernels/kernel.h"

namespace tilecheck {
namespace {

using Complex = std::complex<double>;

// The spectrum of a real signal is the mirror image of its first half.
void mirror_spectrum(std::vector<Complex>& spectrum) {
  for (std::size_t i = spectrum.size() / 2 + 1; i < spectrum.size(); ++i)
    spectrum[i] = std::conj(spectrum[spectrum.size() - i]);
}

Array transformed(const Array& signals, const Transform& transform, const Shape& shape) {
  // The axis goes next to last, before the parts of each number.
  DimOrder order = row_major_order(shape.size());
  std::rotate(order.begin() + transform.axis, order.begin() + transform.axis + 1, order.end() - 1);
  const Array input = signals.as(DataType::kFloat64).packed(order);
  Array result = Array::allocate(DataType::kFloat64, shape, order);
  const std::int64_t given = input.shape[transform.axis], parts = input.shape.back();
  const double scale = transform.inverse ? 1 / static_cast<double>(transform.length) : 1;

  const kissfft<double> fft(transform.length, transform.inverse);
  std::vector<Complex> from(transform.length), to(transform.length);
  const double* in = input.data<double>();
  for (double *out = result.data<double>(), *const end = out + result.elements(); out != end; in += given * parts) {
    for (std::int64_t i = 0; i < transform.length; ++i)
      from[i] = i < given ? Complex(in[i * parts], parts == 2 ? in[i * parts + 1] : 0) : Complex();
    if (transform.inverse && transform.one_sided) mirror_spectrum(from);
    if (transform.length == 1) {
      to = from;
    } else {
      fft.transform(from.data(), to.data());
    }
    for (const Complex& value : std::span(to).first(transform.results())) {
      *out++ = value.real() * scale;
      if (transform.parts() == 2) *out++ = value.imag() * scale;
    }
  }
  return result;
}

Array short_time_transform(Call& call) {
  const Transform transform = stft_transform(call.node);
  Array frames = call.in(0);
  if (frames.rank() == 2) frames = frames.reshaped({frames.shape[0], frames.shape[1], 1});
  frames.shape = {frames.shape[0], call.shape()[1], transform.length, frames.shape[2]};
  frames.strides.insert(frames.strides.begin() + 1, frames.strides[1] * frame_step(call.node));
  Array windowed = Array::allocate(frames.dtype, frames.shape);
  copy_elements(windowed, frames);
  if (call.has(2)) windowed = times(windowed, call.in(2).along(2, 4));
  return transformed(windowed, transform, call.shape());
}

const KernelFamily kSignalKernels({
    {"DFT", giving([](Call& call) { return transformed(call.in(0), dft_transform(call.node), call.shape()); })},
    {"STFT", giving(short_time_transform)},
});

}  // namespace
}  // namespace tilecheck
