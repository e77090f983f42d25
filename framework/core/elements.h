// Element types at the level of bits: packing, 16-bit floats, conversion, and checks on shapes.
#pragma once

#include <tilecheck/tensor.h>

#include <optional>
#include <string_view>

namespace tilecheck {

inline constexpr int kMaxRank = 32;
inline constexpr std::int64_t kMaxTensorElements = std::int64_t{1} << 40;

// Why a tensor cannot have this shape, or nothing if it can.
std::optional<std::string> shape_problem(const Shape& shape);
std::string shape_text(const Shape& shape);  // "[2,3]"
std::int64_t product(std::span<const std::int64_t> dims);

std::optional<DataType> parse_data_type(std::string_view name);
constexpr bool is_narrow_float(DataType type) { return type == DataType::kFloat16 || type == DataType::kBFloat16; }
constexpr bool is_packed_integer(DataType type) { return type >= DataType::kInt4 && type <= DataType::kUInt2; }
bool is_signed_integer(DataType type);

int element_bits(DataType type);
// Of elements that lie side by side.
Bytes bytes_of(DataType type, std::int64_t elements);
// The type itself if C++ has it, and otherwise the one that holds its values: float32, int8 or uint8.
DataType native_type(DataType type);

float half_to_float(std::uint16_t bits);
std::uint16_t float_to_half(float value);  // Rounds to the nearest, ties to even.
// Rounds each value to the nearest that a float type of 16 bits or fewer holds.
void round_to(DataType narrow, std::span<float> values);

// Floats become integers by truncation, saturating at 64 bits; narrower integers wrap.
void convert_elements(DataType from, const void* source, DataType to, void* target, std::int64_t count);

}  // namespace tilecheck
