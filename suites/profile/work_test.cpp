// Expected FLOPs agree with torch's FlopCounterMode; bytes are the tensors' sizes, worked by hand.
#include "profile/analysis/pyprof_columns.h"
#include "profile/work/operator_cost.h"
#include "traces.h"

namespace tilecheck::suite {
namespace {

using ::testing::ElementsAre;
using Figures = std::pair<std::int64_t, std::int64_t>;

Argument half(profile::Dims dims) { return {.type = "c10::Half", .shapes = {std::move(dims)}}; }
Argument single(profile::Dims dims) { return {.type = "float", .shapes = {std::move(dims)}}; }
Argument named(const char* name, const char* value) { return {.name = name, .value = value}; }

Figures work_of(std::string_view name, const Signature& signature) {
  const CallWork work = profile::operator_cost(name, signature).value().work;
  return {work.flops, work.bytes};
}

TEST(OperatorCost, Convolutions) {
  EXPECT_EQ(work_of("conv2d",
                    {half({32, 3, 224, 224}), half({64, 3, 7, 7}), named("stride", "[2, 2]"), named("padding", "3")}),
            Figures(7'552'892'928, 61'032'832));
  for (const char* padding : {"1", "same"})
    EXPECT_EQ(work_of("conv2d", {single({8, 64, 56, 56}), single({128, 16, 3, 3}), named("padding", padding),
                                 named("groups", "4")}),
              Figures(924'844'032, 19'341'312));
  EXPECT_EQ(work_of("conv_transpose2d",
                    {half({4, 32, 8, 8}), half({32, 8, 4, 4}), named("stride", "2"), named("padding", "1")}),
            Figures(2'097'152, 40'960));
  EXPECT_EQ(work_of("conv3d", {single({1, 2, 4, 4, 4}), single({5, 2, 3, 3, 3})}),
            Figures(2 * 8 * 270, 4 * (128 + 270 + 40)));
  EXPECT_EQ(
      work_of(
          "aten::cudnn_convolution",
          {single({1, 2, 8}), single({5, 2, 3}), {.value = "[1]"}, {.value = "[2]"}, {.value = "[1]"}, {.value = "1"}}),
      Figures(2 * 4 * 30, 4 * (16 + 30 + 20)));
}

TEST(OperatorCost, Products) {
  EXPECT_EQ(work_of("aten::linear", {half({4, 16, 1024}), half({4096, 1024})}), Figures(536'870'912, 9'043'968));
  for (const char* name : {"aten::bmm", "aten::matmul"})
    EXPECT_EQ(work_of(name, {half({12, 128, 64}), half({12, 64, 128})}), Figures(25'165'824, 786'432));
  EXPECT_EQ(work_of("Gemm", {single({4, 8}), {.type = "float", .shapes = {{4, 10}}, .is_output = true}}),
            Figures(640, 4 * (32 + 80 + 40)));
}

TEST(OperatorCost, Estimates) {
  EXPECT_EQ(work_of("aten::softmax", {half({12, 128, 128})}), Figures(7'864'320, 1'179'648));
  EXPECT_EQ(work_of("aten::add_", {single({4, 1}), single({3})}), Figures(12, 4 * (4 + 3 + 12)));
  EXPECT_EQ(work_of("aten::threshold_backward", {single({10})}), Figures(10, 120));
  EXPECT_EQ(work_of("max_pool2d", {single({1, 1, 5, 5}), named("kernel_size", "2"), named("ceil_mode", "True")}),
            Figures(36, 4 * (25 + 9)));
  EXPECT_FALSE(profile::operator_cost("aten::relu", {single({10})})->work.is_matrix);
}

TEST(OperatorCost, UnknownStaysUnknown) {
  EXPECT_FALSE(profile::operator_cost("aten::mystery", {single({10})}));
  const Report report = import_text(kineto({slice(
      "cpu_op", "aten::conv2d", 0, 9, R"("Input Dims":[[1,3,8,8],[4,3,3,3],[],[],[],[],[]],"Input type":["float"])")}));
  EXPECT_THAT([&] { report.metric("operators.flops"); }, Refuses("incomplete"));
  EXPECT_FALSE(report.metrics().contains("operators.flops"));
}

std::vector<std::string> columns(const Report& report, const std::vector<std::string>& names) {
  std::vector<std::string> lines;
  for (const auto& row : profile::pyprof_table(recording_of(report), names)) lines.push_back(join(row, " "));
  return lines;
}

std::string record(const char* name, int sub, const char* direction, const std::string& marker) {
  return str_cat("{'kShortName': '", name,
                 "', 'kDuration': 500, 'layer': ['net', 'c1'], 'trace': ['a.py:1'], 'marker': [", marker,
                 "], 'seqId': [4], 'subSeqId': ", sub, ", 'altSeqId': [], 'dir': '", direction,
                 "', 'mod': [], 'op': ['CudnnConvolution'], 'tid': 9, 'device': 0, 'stream': 7, 'grid': (8, 1, 1), "
                 "'block': (64, 1, 1)}\n");
}

const std::string kGroupedConvolution =
    R"("{'mod': 'torch.nn.functional', 'op': 'conv2d', 'args': [{'name': '', 'type': 'tensor', 'shape': (8, 64, 56, 56), 'dtype': 'float32'}, )"
    R"({'name': '', 'type': 'tensor', 'shape': (128, 16, 3, 3), 'dtype': 'float32'}, {'name': '', 'type': 'NoneType', 'value': None}, )"
    R"({'name': 'padding', 'type': 'tuple', 'value': (1, 1)}, {'name': 'groups', 'type': 'int', 'value': 4}]}")";

TEST(PyProf, EachGroupsKernelGetsItsShareAndAuxiliariesNone) {
  std::string text = record("nchwToNhwcKernel", 0, "fprop", kGroupedConvolution);
  for (int group = 1; group <= 4; ++group) text += record("volta_scudnn_128x64", group, "fprop", kGroupedConvolution);
  const Report report = import_text(text);
  const std::string group = "0 231211008 4835328";
  EXPECT_THAT(columns(report, {"tc", "flops", "bytes"}),
              ElementsAre("TC FLOPs Bytes", "- 0 0", group, group, group, group));
  EXPECT_EQ(report.metric("operators.flops[range=c1]"), 924'844'032);
  EXPECT_EQ(columns(report, {"idx", "seq", "tid", "layer", "trace", "dir", "sub", "mod", "op", "params", "sil",
                             "stream", "grid"})[2],
            "2 4 9 net:c1 a.py:1 fprop 1 torch.nn.functional conv2d "
            "N=8,C=64,H=56,W=56,K=128,P=56,Q=56,R=3,S=3,g=4,type=float32 500 7 8,1,1");
  EXPECT_THAT([&] { columns(report, {"flop"}); }, Refuses("did you mean 'flops'"));
}

TEST(PyProf, BackwardKernelsBorrowTheForwardArguments) {
  const Report report =
      import_text(record("winograd3x3Kernel", 0, "fprop", kGroupedConvolution) +
                  record("dgrad2d_grouped_direct_kernel", 0, "bprop", "") +
                  record("wgrad2d_grouped_direct_kernel", 1, "bprop", "") + record("calc_bias_diff", 2, "bprop", ""));
  EXPECT_THAT(columns(report, {"dir", "op", "flops"}),
              ElementsAre("Direction Op FLOPs", "fprop conv2d 924844032", "bprop conv2d 924844032",
                          "bprop conv2d 924844032", "bprop conv2d 3211264"));
}

TEST(PyProf, CodeInAMarkerIsNotALiteral) {
  const Report report = import_text(record("k", 0, "fprop", R"x("__import__('os').getpid()")x") + "print(1)\n");
  EXPECT_THAT(notes_of(report), ElementsAre("malformed_event:1", "unreadable_shapes:1"));
  EXPECT_THAT(columns(report, {"flops"}), ElementsAre("FLOPs", "-"));
}

TEST(KernelWork, ASplitProductCountsOnceAndAnUnknownKernelStaysUnknown) {
  const std::string shapes = R"("Input Dims":[[64,1024],[4096,1024]],"Input type":["c10::BFloat16","c10::BFloat16"])";
  const Report report =
      import_text(kineto({slice("cpu_op", "aten::linear", 0, 9, shapes), kernel("ampere_gemm", 1, 10, 1),
                          kernel("splitKreduce_kernel", 3, 12, 1), kernel("elementwise_kernel", 5, 14, 1),
                          slice("cpu_op", "aten::linear", 20, 9, shapes), kernel("mystery", 21, 30, 1)}));
  EXPECT_THAT(columns(report, {"flops", "bytes"}),
              ElementsAre("FLOPs Bytes", "536870912 9043968", "0 0", "262144 1048576", "- -"));
}

}  // namespace
}  // namespace tilecheck::suite
