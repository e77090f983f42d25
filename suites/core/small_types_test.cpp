// The codes and limits are those of the tables in ONNX's notes on float8, float4, int4 and int2.
#include <cmath>

#include "core/npy.h"
#include "core/small_floats.h"
#include "support/support.h"

namespace tilecheck {
namespace {

using ::testing::ElementsAre;

std::vector<int> stored_bytes(DataType dtype, const std::vector<double>& values) {
  const Tensor tensor({dtype, {std::ssize(values)}}, values);
  std::vector<int> bytes;
  for (const std::byte byte : tensor.bytes()) bytes.push_back(static_cast<int>(byte));
  return bytes;
}

TEST(SmallTypes, ArePackedWithTheFirstElementLowest) {
  EXPECT_THAT(stored_bytes(DataType::kInt4, {1, -2, -8}), ElementsAre(0xE1, 0x08));
  EXPECT_THAT(stored_bytes(DataType::kUInt2, {0, 1, 2, 3, 1}), ElementsAre(0xE4, 0x01));
  EXPECT_THAT(stored_bytes(DataType::kFloat4E2M1, {0.5, -6}), ElementsAre(0xF1));
  EXPECT_THAT(Tensor({DataType::kInt2, {4}}, {-2, -1, 0, 1}).values(), ElementsAre(-2, -1, 0, 1));
  EXPECT_EQ((TensorType{DataType::kUInt4, {3, 3}}.bytes()), Bytes{5});
}

TEST(SmallTypes, FloatsHaveTheirLimits) {
  EXPECT_EQ(largest_small_float(DataType::kFloat8E4M3FN), 448);
  EXPECT_EQ(largest_small_float(DataType::kFloat8E4M3FNUZ), 240);
  EXPECT_EQ(largest_small_float(DataType::kFloat8E5M2), 57344);
  EXPECT_EQ(largest_small_float(DataType::kFloat8E5M2FNUZ), 57344);
  EXPECT_EQ(largest_small_float(DataType::kFloat8E8M0), 0x1p127);
  EXPECT_EQ(decode_small_float(DataType::kFloat8E4M3FN, 1), 0x1p-9);
  EXPECT_EQ(decode_small_float(DataType::kFloat8E5M2FNUZ, 1), 0x1p-17);
  EXPECT_THAT(stored_bytes(DataType::kFloat8E4M3FN, {-0.0, 464, 465, NAN}), ElementsAre(0x80, 0x7E, 0x7F, 0x7F));
  EXPECT_THAT(stored_bytes(DataType::kFloat8E4M3FNUZ, {-0.0, -1e9, NAN}), ElementsAre(0, 0x80, 0x80));
  EXPECT_THAT(stored_bytes(DataType::kFloat8E5M2, {1, -1e9}), ElementsAre(0x3C, 0xFC));
}

TEST(SmallTypes, FloatsRoundTiesToEven) {
  EXPECT_THAT(Tensor({DataType::kFloat4E2M1, {6}}, {0.25, 0.75, 1.25, 2.5, 5, 100}).values(),
              ElementsAre(0, 1, 1, 2, 4, 6));
}

TEST(SmallTypes, EveryFloatCodeSurvivesWidening) {
  for (const DataType type : {DataType::kFloat8E4M3FN, DataType::kFloat8E4M3FNUZ, DataType::kFloat8E5M2,
                              DataType::kFloat8E5M2FNUZ, DataType::kFloat8E8M0}) {
    for (unsigned code = 0; code < 256; ++code) {
      const float value = decode_small_float(type, code);
      EXPECT_TRUE(std::isnan(value) || encode_small_float(type, value) == code) << to_string(type) << " " << code;
    }
  }
}

TEST(SmallTypes, AreWidenedInNpyFiles) {
  const Tensor read = decode_npy(encode_npy(Tensor({DataType::kInt4, {3}}, {-8, 0, 7})), "x.npy");
  EXPECT_EQ(read.dtype(), DataType::kInt8);
  EXPECT_THAT(read.values(), ElementsAre(-8, 0, 7));
}

}  // namespace
}  // namespace tilecheck
