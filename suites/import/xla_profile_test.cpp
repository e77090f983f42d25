// XLA's profiler: an XPlane, and the trace that JAX makes of it.
#include <protozero/pbf_writer.hpp>

#include "foreign_files.h"

namespace tilecheck::suite {
namespace {

using XlaProfile = ForeignFiles;

// The field numbers are those of xplane.proto.
std::string field(int number, const std::string& bytes) {
  std::string out;
  protozero::pbf_writer(out).add_bytes(number, bytes);
  return out;
}
std::string field(int number, std::int64_t value) {
  std::string out;
  protozero::pbf_writer(out).add_int64(number, value);
  return out;
}
std::string name_entry(int map, int id, const std::string& name) {
  return field(map, field(1, id) + field(2, field(1, id) + field(2, name)));
}
std::string plane_event(std::int64_t offset_ps, std::int64_t duration_ps, const std::string& stats = "") {
  return field(4, field(1, 1) + field(2, offset_ps) + field(3, duration_ps) + stats);
}
std::string plane_line(int id, const std::string& name, const std::string& events) {
  return field(3, field(1, id) + field(2, name) + events);
}

std::string gpu_plane() {
  const std::string details = field(4, field(1, 1) + field(5, "regs:32 grid:8,1,1 block:256,1,1"));
  return field(1, field(2, "/device:GPU:0") +
                      plane_line(1, "Stream #7", plane_event(0, 3'000'000, details) + plane_event(4'000'000, 1'000)) +
                      plane_line(2, "XLA Ops", plane_event(0, 3'000'000, details)) + name_entry(4, 1, "gemm") +
                      name_entry(5, 1, "kernel_details"));
}

TEST_F(XlaProfile, AGpusDerivedLinesDoNotCountItsKernelsAgain) {
  const Report report = opened(gpu_plane());
  EXPECT_EQ(report.metric("kernels.count"), 1);
  EXPECT_DOUBLE_EQ(report.metric("kernels.time"), 3e-6);
}

TEST_F(XlaProfile, ATpusPicosecondsAreNotLostToRounding) {
  std::string events;
  for (int i = 0; i < 10; ++i) events += plane_event(i * 10'000, 1'400);
  const Report report = opened(field(1, field(2, "/device:TPU:0") + plane_line(1, "XLA Ops", events) +
                                            name_entry(4, 1, "%fusion.1 = f32[8] fusion(%x)")));
  EXPECT_DOUBLE_EQ(report.metric("kernels.time[name=fusion.1]"), 14e-9);
}

TEST_F(XlaProfile, RefusesAnEmptyACutAndAWrongXPlane) {
  const std::string whole = gpu_plane();
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_THROW(open(saved(whole.substr(0, size)), {.format = "xplane"}), InputError) << size;
  EXPECT_THROW(open(sample_path("ptxas/build.log"), {.format = "xplane"}), InputError);
}

TEST_F(XlaProfile, AProfilerThatFailedCannotPassABudget) {
  EXPECT_EQ(check_status(saved(gpu_plane()), "kernels.time < 1ms"), 0);
  EXPECT_EQ(check_status(saved(gpu_plane() + field(2, "CUPTI ran out of buffers")), "kernels.time < 1ms"), 2);
}

constexpr std::string_view kJaxTrace = R"json({"displayTimeUnit":"ns","metadata":{"highres-ticks":true},"traceEvents":[
  {"ph":"M","pid":1,"name":"process_name","args":{"name":"/host:CPU"}},
  {"ph":"X","pid":1,"tid":1,"ts":0,"dur":100,"name":"train","args":{"step_num":"0"}},
  {"ph":"X","pid":1,"tid":1,"ts":5,"dur":80,"name":"PjitFunction(net)"},
  {"ph":"X","pid":1,"tid":1,"ts":10,"dur":30,"name":"dot.1","args":{"hlo_op":"dot.1"}},
  {"ph":"X","pid":1,"tid":1,"ts":50,"dur":20,"name":"act","args":{"hlo_op":"act"}},{}]})json";

TEST_F(XlaProfile, OnlyHloOpsOfAJaxTraceAreOperators) {
  const Report report = opened(kJaxTrace);
  EXPECT_EQ(report.metric("operators.count"), 2);
  EXPECT_DOUBLE_EQ(report.metric("operators.time"), 50e-6);
  EXPECT_DOUBLE_EQ(report.metric("time.total"), 100e-6);
}

TEST_F(XlaProfile, AnEmptyACutOrAWrongJaxTraceCannotPassABudget) {
  EXPECT_EQ(check_status(saved(kJaxTrace), "operators.time < 1ms"), 0);
  EXPECT_EQ(check_status(saved(kJaxTrace.substr(0, kJaxTrace.size() - 40)), "operators.time < 1ms"), 2);
  for (const char* content : {"", R"({"a": 1})"}) EXPECT_THROW(open(saved(content), {.format = "jax"}), InputError);
}

}  // namespace
}  // namespace tilecheck::suite
