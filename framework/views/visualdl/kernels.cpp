#include "core/text.h"
#include "views/visualdl/format.h"
#include "views/visualdl/views.h"

namespace tilecheck::views::visualdl {
namespace {

using profile::KernelRow;

void write_rows(const Request& request, const std::vector<KernelRow>& rows, bool by_launch, const std::string& search,
                TreeWriter& out) {
  double whole = 0;
  for (const KernelRow& row : rows) whole += row.time.total;
  out.begin_object().key("column_name").begin_array().value("name").value("calls");
  if (by_launch) out.value("operator").value("grid").value("block").value("register per thread").value("shared memory");
  out.value("total_time").value("avg_time").value("max_time").value("min_time").value("mean blocks per sm");
  out.value("mean est achieved occupancy").value("tensor core used").value("ratio").end();
  out.key("events").begin_array();
  for (const KernelRow& row : rows) {
    if (row.name.find(search) == std::string::npos) continue;
    out.begin_object().field("name", row.name).field("calls", row.time.calls);
    if (by_launch) {
      out.field("operator", row.launched_by);
      out.field("grid", str_cat('[', join(row.shape.grid, ","), ']'))
          .field("block", str_cat('[', join(row.shape.block, ","), ']'));
      out.field("register per thread", std::to_string(row.shape.registers_per_thread));
      out.field("shared memory", std::to_string(row.shape.shared_memory));
    }
    write_times(out, row.time, TimeUnit(request));
    out.field("mean blocks per sm", rounded(row.blocks_per_sm))
        .field("mean est achieved occupancy", rounded(row.occupancy_percent));
    out.field("tensor core used", row.tensor_cores == TensorCoreUse::kYes)
        .field("ratio", percent(row.time.total, whole))
        .end();
  }
  out.end().end();
}

std::vector<KernelRow> longest_rows(const Request& request, const Profile& profile) {
  std::vector<KernelRow> rows = kernel_rows(profile.recording());
  keep_first(rows, request.integer("topk"));
  return rows;
}

void write_kernel_pie(const Request& request, const Profile& profile, TreeWriter& out) {
  write_rows(request, longest_rows(request, profile), false, "", out);
}

void write_kernel_table(const Request& request, const Profile& profile, TreeWriter& out) {
  const bool by_launch = request.text("group_by") != "kernel_name";
  write_rows(request, kernel_rows(profile.recording(), by_launch), by_launch, request.text("search_name"), out);
}

void write_tensor_core_pie(const Request& request, const Profile& profile, TreeWriter& out) {
  std::int64_t used = 0, unused = 0;
  for (const KernelRow& row : longest_rows(request, profile))
    (row.tensor_cores == TensorCoreUse::kYes ? used : unused) += row.time.calls;
  out.begin_object().key("column_name").list(std::array{"name", "calls", "ratio"}).key("events").begin_array();
  for (const auto& [name, calls] : {std::pair("Tensor core used", used), std::pair("Tensor core unused", unused)}) {
    out.begin_object().field("name", name).field("calls", calls).field("ratio", percent(calls, used + unused)).end();
  }
  out.end().end();
}

const RouteRegistration kKernelsRoutes = {
    {"profiler/kernel/pie", for_view("GPU Kernel", write_kernel_pie)},
    {"profiler/kernel/tensorcore_pie", for_view("GPU Kernel", write_tensor_core_pie)},
    {"profiler/kernel/table", for_view("GPU Kernel", write_kernel_table)},
};

}  // namespace
}  // namespace tilecheck::views::visualdl
