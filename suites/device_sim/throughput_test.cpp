// Whole models beside the samples a second that Graphcore published for PopRT, in float16 with half partials.
#include <iostream>

#include "core/files.h"
#include "core/text.h"
#include "support/models.h"

namespace tilecheck::sim {
namespace {

using namespace suite;

void expect_near_published(const Model& model, std::int64_t batch, Options options, double published) {
  options.ipu_version = "ipu21";
  options.precision = Precision::kFloat16;
  options.partials_type = Partials::kHalf;
  const Report report = compile(model, options);
  const double simulated = static_cast<double>(batch) / report.metric("time.total");
  std::cout << "batch " << batch << ": " << simulated << " simulated, " << published << " published\n";
  EXPECT_TRUE(report.fits()) << "batch " << batch;
  EXPECT_NEAR(simulated / published, 1, 0.25) << "batch " << batch;
}

// BERT-Large on 128 tokens, with the sizes of Devlin et al. Its weights file is absent, since compiling needs none.
class BertLarge {
 public:
  Model model(const std::string& batch) {
    graph_ = declare("input", "ids", {batch, "128"}, kInt32) +
             declare("input", "mask", {batch, "1", "1", "128"}, kHalf) + int_list("by_head", {0, 0, -1, 64}) +
             int_list("joined", {0, 0, -1});
    std::string x = normalised(op("Gather", {weight({30522, kHidden}), "ids"}), weight({128, kHidden}));
    for (int layer = 0; layer < 24; ++layer) {
      x = normalised(x, dense(attention(x), kHidden, kHidden));
      x = normalised(x, dense(op("Gelu", {dense(x, kHidden, 4 * kHidden)}), 4 * kHidden, kHidden));
    }
    const std::string ends_of_answer = dense(x, kHidden, 2);
    write_file(folder_ / "bert.onnx", onnx_text(graph_ + declare("output", ends_of_answer, {}, kHalf), 20).bytes());
    return Model::load(folder_ / "bert.onnx");
  }

 private:
  static constexpr int kInt32 = 6, kHalf = 10;
  static constexpr std::int64_t kHidden = 1024;

  std::string weight(const Shape& shape) {
    std::string name = str_cat("w", count_++);
    graph_ += str_cat("initializer { name: '", name, "' dims: [", join(shape, ","), "] data_type: ", kHalf,
                      " data_location: EXTERNAL external_data { key: 'location' value: 'absent' } }");
    return name;
  }
  std::string op(const std::string& type, const std::vector<std::string>& inputs, const std::string& more = "") {
    std::string name = str_cat("t", count_++);
    graph_ += node(type, join(inputs, ","), name, more);
    return name;
  }
  std::string transposed(const std::string& x, const char* order) {
    return op("Transpose", {x}, str_cat("attribute { name: 'perm' type: INTS ints: [", order, "] }"));
  }
  std::string dense(const std::string& x, std::int64_t from, std::int64_t to) {
    return op("Add", {op("MatMul", {x, weight({from, to})}), weight({to})});
  }
  std::string normalised(const std::string& x, const std::string& addend) {
    return op("LayerNormalization", {op("Add", {x, addend}), weight({kHidden}), weight({kHidden})});
  }
  std::string attention(const std::string& x) {
    const auto heads = [&](const char* order) {
      return transposed(op("Reshape", {dense(x, kHidden, kHidden), "by_head"}), order);
    };
    const std::string products = op("MatMul", {op("Mul", {heads("0,2,1,3"), weight({1})}), heads("0,2,3,1")});
    const std::string attended = op("MatMul", {op("Softmax", {op("Add", {products, "mask"})}), heads("0,2,1,3")});
    return op("Reshape", {transposed(attended, "0,2,1,3"), "joined"});
  }

  TemporaryFolder folder_;
  std::string graph_;
  int count_ = 0;
};

TEST(Throughput, OfRealExportsIsWithinAQuarterOfThePublished) {
  SUITE_NEEDS_SHARED("data/models");
  const Model resnet = Model::load(shared_path("data/models/resnet50.onnx"));
  expect_near_published(resnet, 1, {.dims = {{"batch", 1}}}, 3119);
  // This one was published with overlapped I/O. 76 tiles are the fewest that hold a batch of float32.
  expect_near_published(resnet, 80, {.dims = {{"batch", 80}}, .num_io_tiles = 76}, 15541);
  for (const auto& [batch, published] : std::map<std::int64_t, double>{{16, 4817}, {128, 5672}})
    expect_near_published(Model::load(shared_path("data/models/bert_base.onnx")), batch,
                          {.dims = {{"batch", batch}, {"sequence", 128}}, .available_memory_proportion = 0.4},
                          published);
}

TEST(Throughput, OfBertLargeIsWithinAQuarterOfThePublished) {
  expect_near_published(BertLarge().model("18"), 18, {.available_memory_proportion = 0.15}, 1473);
}

}  // namespace
}  // namespace tilecheck::sim
