#include <cmath>
#include <filesystem>

#include "core/closeness.h"
#include "core/elements.h"
#include "core/files.h"
#include "core/npy.h"
#include "support/support.h"

namespace tilecheck {
namespace {

using suite::Refuses;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Optional;
using namespace std::string_literals;

// The bit patterns are IEEE 754's.
TEST(Half, RoundsToTheNearestWithTiesToEven) {
  EXPECT_EQ(float_to_half(1), 0x3C00);
  EXPECT_EQ(float_to_half(-65504), 0xFBFF);
  EXPECT_EQ(float_to_half(65520), 0x7C00);
  EXPECT_EQ(float_to_half(2049), float_to_half(2048));
  EXPECT_EQ(float_to_half(2051), float_to_half(2052));
  EXPECT_EQ(float_to_half(0x1p-24F), 1);
}

TEST(Half, TheVectorAndScalarConversionsAgreeOnEveryValue) {
  const Tensor halves({DataType::kFloat16, {0x7C01}});
  auto* bits = reinterpret_cast<std::uint16_t*>(halves.storage().get());
  for (int i = 0; i <= 0x7C00; ++i) bits[i] = i;
  const Tensor wide = halves.cast(DataType::kFloat32);
  for (int i = 0; i <= 0x7C00; ++i) {
    ASSERT_EQ(wide.data<float>()[i], half_to_float(i));
    ASSERT_EQ(float_to_half(wide.data<float>()[i]), i);
  }
}

TEST(Tensor, RefusesShapesPastTheLimitsAndWrongTypes) {
  EXPECT_THAT([] { Tensor({DataType::kFloat32, {1 << 30, 1 << 30}}); }, Refuses("too large"));
  EXPECT_THAT([] { Tensor({DataType::kFloat32, Shape(33, 1)}); }, Refuses("33 dimensions"));
  EXPECT_THAT([] { Tensor({DataType::kInt32, {1}}).data<float>(); }, Refuses("int32[1] was read as float32"));
}

std::string npy(const std::string& header, const std::string& data) {
  return "\x93NUMPY\x01\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(Npy, ReadsBigEndianAndFortranOrder) {
  const Tensor tensor = decode_npy(
      npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }", "\0\1\0\4\0\2\0\5\0\3\0\6"s), "t.npy");
  EXPECT_EQ(tensor.type(), (TensorType{DataType::kInt16, {2, 3}}));
  EXPECT_THAT(tensor.values(), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(decode_npy(encode_npy(tensor), "t.npy").values(), ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Npy, SaysWhatIsWrong) {
  EXPECT_THAT([] { decode_npy(npy("{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }", "abc"), "t.npy"); },
              Refuses("t.npy: holds 3 bytes, but float32[2] takes 8"));
  EXPECT_THAT([] { decode_npy(npy("{'descr': '|O', 'fortran_order': False, 'shape': (), }", ""), "t.npy"); },
              Refuses("unsupported element type '|O'"));
  EXPECT_THAT([] { decode_npy("PK\3\4", "t.npy"); }, Refuses(".npz"));
}

TEST(Closeness, ShowsTheWorstElementAndKnowsNaN) {
  const TensorType type{DataType::kFloat32, {2, 2}};
  const Tensor expected(type, {1, NAN, INFINITY, 4});
  EXPECT_EQ(difference(Tensor(type, {1.05, NAN, INFINITY, 4}), expected, {.relative = 0.1}), std::nullopt);
  EXPECT_EQ(difference(Tensor(type, {1.5, NAN, INFINITY, 6}), expected, {.relative = 0.1}),
            "2 of 4 elements differ; the worst is [1,1]: 6 instead of 4, where 0.4 is allowed");
  EXPECT_THAT(difference(Tensor(type, {1, 0, INFINITY, 4}), expected, {.absolute = 1e9}),
              Optional(HasSubstr("[0,1]: 0 instead of nan")));
}

TEST(AtomicFile, LeavesTheOldContentAndNoLitterUnlessCommitted) {
  const TemporaryFolder folder;
  write_file(folder / "f", "old");
  AtomicFile(folder / "f").write("new");
  EXPECT_EQ(read_file(folder / "f"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  EXPECT_THAT([&] { read_file(folder / "f", 2); }, Refuses("larger than the limit of 2 B"));
}

}  // namespace
}  // namespace tilecheck
