// The edges of integer types.
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::ElementsAre;

TEST(EmptyReduction, GivesTheEndOfTheTypesRange) {
  struct Ends {
    DataType dtype;
    double least, greatest;
  };
  for (const Ends& ends : {Ends{DataType::kInt8, -128, 127},
                           {DataType::kUInt8, 0, 255},
                           {DataType::kInt32, -0x1p31, 0x1p31 - 1},
                           {DataType::kUInt32, 0, 0x1p32 - 1},
                           {DataType::kInt64, -0x1p63, 0x1p63},
                           {DataType::kUInt64, 0, 0x1p64},
                           {DataType::kBool, 0, 1}}) {
    Builder b("m", 20);
    const TensorRef x = b.input("x", {ends.dtype, {0}});
    b.output(b.op("ReduceMin", {x}, {}, "min"));
    b.output(b.op("ReduceMax", {x}, {}, "max"));
    const Tensors outputs = run(b.model());
    EXPECT_THAT(outputs.at("min").values(), ElementsAre(ends.greatest)) << to_string(ends.dtype);
    EXPECT_THAT(outputs.at("max").values(), ElementsAre(ends.least)) << to_string(ends.dtype);
  }
}

// With a = -0.75, a quarter of a pixel away the four weights are -0.10547, 0.87891, 0.26172 and -0.03516. So the first
// value is 255 * -0.10547 above the low level, the second 57.8, the third 197.2 and the fourth 290.9.
TEST(CubicResize, OfIntegersRoundsAndSaturates) {
  for (const auto& [dtype, low] : {std::pair{DataType::kUInt8, 0.0}, {DataType::kInt8, -128.0}}) {
    Builder b("m", 19);
    const Tensor image({dtype, {4}}, {low, low + 255, low + 255, low});
    b.output(b.op("Resize", {b.input("x", image.type()), {}, b.constant("scales", floats({1}, {2}))},
                  {{"mode", "cubic"}}, "y"));
    EXPECT_THAT(run(b.model(), {{"x", image}}).at("y").values(),
                ElementsAre(low, low + 58, low + 197, low + 255, low + 255, low + 197, low + 58, low));
  }
}

}  // namespace
}  // namespace tilecheck
