// Writes a small residual network, to have something to check.
#include <tilecheck/builder.h>

#include <cstdio>

using namespace tilecheck;

namespace {

TensorRef conv(Builder& b, const TensorRef& x, std::int64_t channels, std::int64_t stride, const std::string& name) {
  const TensorRef weights = b.weight(name + ".weight", {x.type.dtype, {channels, x.type.shape[1], 3, 3}});
  return b.conv(x, weights, {{"pads", Shape{1, 1, 1, 1}}, {"strides", Shape{stride, stride}}}, name);
}

Model residual_network() {
  Builder b("example");
  TensorRef x = b.input("image", {DataType::kFloat32, {4, 3, 96, 96}});
  std::int64_t channels = 32;
  for (const std::string stage : {"stage1", "stage2", "stage3"}) {
    const TensorRef entry = b.relu(conv(b, x, channels, 2, stage + "/down"));
    const TensorRef inner = b.relu(conv(b, entry, channels, 1, stage + "/conv1"));
    x = b.relu(b.add(conv(b, inner, channels, 1, stage + "/conv2"), entry, stage + "/add"));
    channels *= 2;
  }
  const TensorRef features = b.op("Flatten", {b.op("GlobalAveragePool", {x})});
  b.output(b.matmul(features, b.weight("head.weight", {DataType::kFloat32, {features.type.shape[1], 10}}), "head"),
           "logits");
  return b.model();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: make_example FILE.onnx\n", stderr), 2;
  residual_network().save(argv[1]);
}
