#include "core/elements.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/small_floats.h"
#include "core/text.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace tilecheck {
namespace {

struct TypeFacts {
  const char* name;
  int bits;
};
// In the order of DataType.
constexpr std::array<TypeFacts, 23> kTypes{
    {{"float32", 32},       {"float16", 16},   {"bfloat16", 16},    {"float64", 64},       {"int8", 8},
     {"int16", 16},         {"int32", 32},     {"int64", 64},       {"uint8", 8},          {"uint16", 16},
     {"uint32", 32},        {"uint64", 64},    {"bool", 8},         {"int4", 4},           {"uint4", 4},
     {"int2", 2},           {"uint2", 2},      {"float8e4m3fn", 8}, {"float8e4m3fnuz", 8}, {"float8e5m2", 8},
     {"float8e5m2fnuz", 8}, {"float8e8m0", 8}, {"float4e2m1", 4}}};
constexpr std::int64_t kChunk = 1024;

std::uint16_t float_to_bfloat(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  if (std::isnan(value)) return static_cast<std::uint16_t>(bits >> 16U) | 0x40U;
  return static_cast<std::uint16_t>((bits + 0x7FFFU + ((bits >> 16U) & 1U)) >> 16U);
}

#ifdef __x86_64__
// These convert whole vectors of eight and return how many values that was.
__attribute__((target("avx,f16c"))) std::int64_t widen_f16c(const std::uint16_t* in, float* out, std::int64_t count) {
  for (std::int64_t i = 0; i + 8 <= count; i += 8)
    _mm256_storeu_ps(out + i, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(in + i))));
  return count / 8 * 8;
}
__attribute__((target("avx,f16c"))) std::int64_t narrow_f16c(const float* in, std::uint16_t* out, std::int64_t count) {
  for (std::int64_t i = 0; i + 8 <= count; i += 8)
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out + i), _mm256_cvtps_ph(_mm256_loadu_ps(in + i), 0));
  return count / 8 * 8;
}
#endif

void widen(DataType type, const std::uint16_t* in, float* out, std::int64_t count) {
  std::int64_t i = 0;
#ifdef __x86_64__
  if (type == DataType::kFloat16 && __builtin_cpu_supports("avx2")) i = widen_f16c(in, out, count);
#endif
  for (; i < count; ++i)
    out[i] = type == DataType::kFloat16 ? half_to_float(in[i]) : std::bit_cast<float>(std::uint32_t{in[i]} << 16U);
}

void narrow(DataType type, const float* in, std::uint16_t* out, std::int64_t count) {
  std::int64_t i = 0;
#ifdef __x86_64__
  if (type == DataType::kFloat16 && __builtin_cpu_supports("avx2")) i = narrow_f16c(in, out, count);
#endif
  for (; i < count; ++i) out[i] = type == DataType::kFloat16 ? float_to_half(in[i]) : float_to_bfloat(in[i]);
}

// A byte that stands for a bool. Files may hold values other than 0 and 1, which a real bool must not.
enum class BoolByte : std::uint8_t {};

template <class Visitor>
void with_native_type(DataType type, Visitor visit) {
  switch (type) {
    case DataType::kFloat64: return visit(double{});
    case DataType::kInt8: return visit(std::int8_t{});
    case DataType::kInt16: return visit(std::int16_t{});
    case DataType::kInt32: return visit(std::int32_t{});
    case DataType::kInt64: return visit(std::int64_t{});
    case DataType::kUInt8: return visit(std::uint8_t{});
    case DataType::kUInt16: return visit(std::uint16_t{});
    case DataType::kUInt32: return visit(std::uint32_t{});
    case DataType::kUInt64: return visit(std::uint64_t{});
    case DataType::kBool: return visit(BoolByte{});
    default: return visit(float{});
  }
}

template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<To, BoolByte> || std::is_same_v<From, BoolByte>) {
    return static_cast<To>(value != From{} ? 1 : 0);
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    if (std::isnan(value)) return 0;
    if (value >= From(0x1p63)) {
      if constexpr (std::is_same_v<To, std::uint64_t>)
        return value >= From(0x1p64) ? UINT64_MAX : static_cast<To>(value);
      return static_cast<To>(INT64_MAX);
    }
    return static_cast<To>(static_cast<std::int64_t>(std::max(value, From(-0x1p63))));
  } else {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number here.
  }
}

// The types whose elements are codes of at most 8 bits, which must be looked up.
bool is_coded(DataType type) { return is_packed_integer(type) || is_small_float(type); }

double value_of_code(DataType type, unsigned code) {
  if (is_small_float(type)) return decode_small_float(type, code);
  const unsigned codes = 1U << element_bits(type);
  return is_signed_integer(type) && code >= codes / 2 ? static_cast<double>(code) - codes : code;
}

// Converts each code once, and then copies the results.
void decode(DataType from, const std::uint8_t* source, DataType to, std::byte* target, std::int64_t count) {
  const std::int64_t bits = element_bits(from), size = element_size(to);
  std::vector<double> values(1U << bits);
  for (unsigned code = 0; code < values.size(); ++code) values[code] = value_of_code(from, code);
  std::vector<std::byte> table(values.size() * size);
  convert_elements(DataType::kFloat64, values.data(), to, table.data(), std::ssize(values));
  for (std::int64_t i = 0; i < count; ++i) {
    const std::size_t code = (source[i * bits / 8] >> (i * bits % 8)) & (values.size() - 1);
    std::copy_n(&table[code * size], size, target + i * size);
  }
}

void encode(DataType from, const void* source, DataType to, std::uint8_t* target, std::int64_t count) {
  std::vector<std::uint8_t> codes(count);
  if (is_small_float(to)) {
    std::vector<double> values(count);
    convert_elements(from, source, DataType::kFloat64, values.data(), count);
    std::ranges::transform(values, codes.begin(), [to](double value) { return encode_small_float(to, value); });
  } else {
    convert_elements(from, source, DataType::kUInt8, codes.data(), count);
  }
  const std::int64_t bits = element_bits(to);
  std::fill_n(target, bytes_of(to, count).count(), 0);
  for (std::int64_t i = 0; i < count; ++i) target[i * bits / 8] |= (codes[i] & ((1U << bits) - 1)) << (i * bits % 8);
}

}  // namespace

std::string to_string(DataType type) { return kTypes[static_cast<int>(type)].name; }
int element_bits(DataType type) { return kTypes[static_cast<int>(type)].bits; }
std::int64_t element_size(DataType type) { return (element_bits(type) + 7) / 8; }
Bytes bytes_of(DataType type, std::int64_t elements) { return Bytes{(elements * element_bits(type) + 7) / 8}; }

bool is_signed_integer(DataType type) {
  return (type >= DataType::kInt8 && type <= DataType::kInt64) || type == DataType::kInt4 || type == DataType::kInt2;
}

DataType native_type(DataType type) {
  if (is_narrow_float(type) || is_small_float(type)) return DataType::kFloat32;
  if (is_packed_integer(type)) return is_signed_integer(type) ? DataType::kInt8 : DataType::kUInt8;
  return type;
}

std::optional<DataType> parse_data_type(std::string_view name) {
  for (std::size_t i = 0; i < kTypes.size(); ++i)
    if (name == kTypes[i].name) return static_cast<DataType>(i);
  return std::nullopt;
}

std::optional<std::string> shape_problem(const Shape& shape) {
  if (shape.size() > kMaxRank) return str_cat("has ", shape.size(), " dimensions; the limit is ", kMaxRank);
  std::int64_t elements = 1;
  for (const std::int64_t dim : shape) {
    if (dim < 0) return str_cat("has a negative dimension in its shape ", shape_text(shape));
    if (dim > kMaxTensorElements / elements)
      return str_cat("is too large: its shape ", shape_text(shape), " is over the limit of 2^40 elements");
    elements *= std::max<std::int64_t>(dim, 1);
  }
  return std::nullopt;
}

std::string shape_text(const Shape& shape) { return "[" + join(shape, ",") + "]"; }

std::int64_t product(std::span<const std::int64_t> dims) {
  std::int64_t result = 1;
  for (const std::int64_t dim : dims)
    if (__builtin_mul_overflow(result, dim, &result)) result = INT64_MAX;
  return result;
}

float half_to_float(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31, mantissa = bits & 1023;
  const float magnitude = exponent == 0    ? std::ldexp(static_cast<float>(mantissa), -24)
                          : exponent == 31 ? (mantissa == 0 ? INFINITY : NAN)
                                           : std::ldexp(static_cast<float>(mantissa + 1024), exponent - 25);
  return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

std::uint16_t float_to_half(float value) {
  const unsigned sign = std::signbit(value) ? 0x8000U : 0U;
  const float magnitude = std::abs(value);
  if (std::isnan(value)) return sign | 0x7E00U;
  if (magnitude >= 65520.0F) return sign | 0x7C00U;
  // Counted in steps of the last place, so that rounding up carries into the exponent by itself.
  const int exponent = magnitude < 0x1p-14F ? -14 : std::ilogb(magnitude);
  const auto steps = static_cast<unsigned>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return sign | ((static_cast<unsigned>(exponent + 14) << 10U) + steps);
}

void round_to(DataType type, std::span<float> values) {
  std::array<std::uint16_t, kChunk> bits{};
  for (std::int64_t at = 0; at < std::ssize(values); at += kChunk) {
    const std::int64_t count = std::min(kChunk, std::ssize(values) - at);
    convert_elements(DataType::kFloat32, values.data() + at, type, bits.data(), count);
    convert_elements(type, bits.data(), DataType::kFloat32, values.data() + at, count);
  }
}

void convert_elements(DataType from, const void* source, DataType to, void* target, std::int64_t count) {
  if (count == 0) return;
  if (from == to) {
    std::memcpy(target, source, bytes_of(from, count).count());
  } else if (is_coded(to)) {
    encode(from, source, to, static_cast<std::uint8_t*>(target), count);
  } else if (is_coded(from)) {
    decode(from, static_cast<const std::uint8_t*>(source), to, static_cast<std::byte*>(target), count);
  } else if (is_narrow_float(from) && to == DataType::kFloat32) {
    widen(from, static_cast<const std::uint16_t*>(source), static_cast<float*>(target), count);
  } else if (from == DataType::kFloat32 && is_narrow_float(to)) {
    narrow(to, static_cast<const float*>(source), static_cast<std::uint16_t*>(target), count);
  } else if (is_narrow_float(from) || is_narrow_float(to)) {
    std::vector<float> wide(count);
    convert_elements(from, source, DataType::kFloat32, wide.data(), count);
    convert_elements(DataType::kFloat32, wide.data(), to, target, count);
  } else {
    with_native_type(from, [&]<class From>(From) {
      with_native_type(to, [&]<class To>(To) {
        for (std::int64_t i = 0; i < count; ++i)
          static_cast<To*>(target)[i] = convert<To>(static_cast<const From*>(source)[i]);
      });
    });
  }
}

}  // namespace tilecheck
