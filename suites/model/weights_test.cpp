// Weights that are sparse or replaced, and bindings that leave nothing to compute.
#include "core/text.h"
#include "model/initializers.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::ElementsAre;

const std::string kSumWithWeight =
    declare("input", "x", {"2", "3"}) + node("Add", "x,w", "y") + "output { name: 'y' } ";
const Tensors kZeros{{"x", Tensor(f32({2, 3}))}};

std::string sparse(const std::string& indices) {
  return str_cat("{ dims: [2, 3] values { name: 'w' data_type: 1 dims: 2 float_data: [5, 7] } indices { data_type: 7 ",
                 indices, " } } ");
}

TEST(SparseWeight, IsReadAsItsDenseForm) {
  for (const char* indices : {"dims: 2 int64_data: [1, 5]", "dims: [2, 2] int64_data: [0, 1, 1, 2]"}) {
    const std::string constant =
        node("Constant", "", "w",
             "attribute { name: 'sparse_value' type: SPARSE_TENSOR sparse_tensor " + sparse(indices) + "}");
    for (const std::string& weight : {"sparse_initializer " + sparse(indices), constant})
      EXPECT_THAT(run(onnx_text(weight + kSumWithWeight), kZeros).at("y").values(), ElementsAre(0, 5, 0, 0, 0, 7));
  }
}

TEST(SparseWeight, WithBadIndicesIsRefused) {
  const auto with = [](const char* indices) {
    return [indices] { compile(onnx_text("sparse_initializer " + sparse(indices) + kSumWithWeight)); };
  };
  EXPECT_THAT(with("dims: 2 int64_data: [1, 6]"), Refuses("has the index 6, which is outside its shape [2,3]"));
  EXPECT_THAT(with("dims: [2, 2] int64_data: [0, 3, 1, 2]"), Refuses("has the index 3"));
  EXPECT_THAT(with("dims: 1 int64_data: 1"), Refuses("is sparse with 2 values, but its indices are int64[1]"));
}

TEST(Initializer, ThatIsAlsoAnInputTakesTheValueGiven) {
  const std::string stored = scalar_weight("w", 1) + kSumWithWeight;
  const Model model = onnx_text(declare("input", "w") + stored);
  EXPECT_EQ(run(model, kZeros).at("y").values()[0], 1);
  EXPECT_EQ(run(model, kZeros, {.initializers = {{"w", scalar(9)}}}).at("y").values()[0], 9);
  EXPECT_EQ(run(with_initializers(model, {{"w", scalar(4)}}), kZeros).at("y").values()[0], 4);
  EXPECT_THAT([&] { compile(model, {.initializers = {{"w", floats({2}, {1, 2})}}}); },
              Refuses("must be FLOAT[], but is float32[2]"));
  EXPECT_THAT([&] { compile(onnx_text(stored), {.initializers = {{"w", scalar(9)}}}); },
              Refuses("also lists as an input"));
}

TEST(Initializer, ThatIsReplacedMayDecideAShape) {
  const Model model = onnx_text(declare("input", "x", {"2", "3"}) + declare("input", "s", {"2"}, 7) +
                                int_list("s", {3, 2}) + node("Reshape", "x,s", "y") + "output { name: 'y' }");
  EXPECT_THAT(run(model, {}, {.initializers = {{"s", ints({6, 1})}}}).at("y").shape(), ElementsAre(6, 1));
}

TEST(Binding, MayEmptyAnInputButNotEveryOutput) {
  const Model model = onnx_text(declare("input", "past", {"p", "4"}) + declare("input", "x", {"n", "4"}) +
                                node("Concat", "past,x", "y", int_attribute("axis", 0)) + "output { name: 'y' }");
  EXPECT_TRUE(compile(model, {.dims = {{"p", 0}, {"n", 1}}}).fits());
  EXPECT_THAT([&] { compile(model, {.dims = {{"p", 0}, {"n", 0}}}); },
              Refuses("every output is empty: 'y' is float32[0,4]"));
  EXPECT_THAT([&] { compile(model, {.shapes = {{"past", {0, 4}}, {"x", {0, 4}}}}); }, Refuses("every output is empty"));

  struct OtherDevice : Device {
    DeviceInfo info() const override { return {"other"}; }
    std::unique_ptr<Executable> compile(const Model&, const Options&) override {
      throw DeviceError({.what = "reached"});
    }
  };
  Session session(model, std::make_shared<OtherDevice>(), {.dims = {{"p", 0}, {"n", 0}}});
  EXPECT_THAT([&] { session.prepare(); }, Refuses("every output is empty"));
}

}  // namespace
}  // namespace tilecheck
