// The SQLite export of Nsight Systems. It also holds the environment and the command line, which are never copied.
#include "core/text.h"
#include "import/cuda/cuda_profile.h"

namespace tilecheck::trace {
namespace {

// A global id has the thread in its low 24 bits, and the process in the next 24.
constexpr unsigned kGlobalIdBits = 24;
std::int64_t tid_in(std::int64_t global_id) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(global_id) & ((1U << kGlobalIdBits) - 1));
}
std::int64_t pid_in(std::int64_t global_id) {
  return tid_in(static_cast<std::int64_t>(static_cast<std::uint64_t>(global_id) >> kGlobalIdBits));
}

// "cudaLaunchKernel_v7000" has the version of CUDA that brought it.
std::string_view without_api_version(std::string_view name) {
  const std::size_t at = name.rfind("_v");
  return at != std::string_view::npos && name.size() - at > 4 && parse_integer(name.substr(at + 2)) ? name.substr(0, at)
                                                                                                    : name;
}

void read_nsight_calls(const ForeignDatabase& database, CudaProfile& profile) {
  std::unordered_map<std::int64_t, Index> names;
  database.scan("CUPTI_ACTIVITY_KIND_RUNTIME", {"start", "end", "nameId", "globalTid", "correlationId", "returnValue?"},
                [&](const Statement& row) {
                  const auto [name, is_new] = names.try_emplace(row.integer(2));
                  if (is_new) name->second = profile.intern(without_api_version(profile.string(name->first)));
                  const std::int64_t thread = row.integer(3);
                  profile.add_call(row, name->second, profile.host_thread(pid_in(thread), tid_in(thread)),
                                   CudaProfile::correlation(pid_in(thread), row.integer(4)), row.integer(5) != 0);
                });
}

void read_nsight_ranges(const ForeignDatabase& database, CudaProfile& profile) {
  constexpr std::int64_t kPushPopRange = 59, kStartEndRange = 60;
  database.scan("NVTX_EVENTS", {"start", "end", "eventType", "globalTid", "text", "textId?"},
                [&](const Statement& row) {
                  if (row.integer(2) != kPushPopRange && row.integer(2) != kStartEndRange) return;
                  const std::int64_t thread = row.integer(3);
                  profile.add_range(
                      row.integer(0), row.is_null(1) ? std::nullopt : std::optional(row.integer(1)),
                      row.is_null(4) ? profile.string(row.is_null(5) ? -1 : row.integer(5)) : clean_utf8(row.text(4)),
                      profile.host_thread(pid_in(thread), tid_in(thread)));
                });
}

void read_nsight_devices(const ForeignDatabase& database, Recording& recording) {
  database.scan("TARGET_INFO_GPU", {"id?", "cuDevice?", "name?", "totalMemory?", "computeMajor?", "computeMinor?"},
                [&](const Statement& row) {
                  recording.devices.push_back(
                      {.id = row.integer(row.is_null(1) ? 0 : 1),
                       .name = clean_utf8(row.text(2)),
                       .memory = row.integer(3),
                       .compute_capability = row.is_null(4) ? "" : str_cat(row.integer(4), '.', row.integer(5))});
                });
}

}  // namespace

Draft read_nsight_systems(const ForeignDatabase& database) {
  CudaProfile profile(database, TraceFormat::kNsight);
  profile.read_strings("StringIds", "id");
  profile.read_device_work("demangledName", pid_in);
  read_nsight_calls(database, profile);
  read_nsight_ranges(database, profile);
  read_nsight_devices(database, profile.draft().recording);
  database.scan("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", {"start?"},
                [&](const Statement& /*row*/) { profile.draft().notes.add(Flaw::kUntracedGraph); });
  return profile.finish();
}

}  // namespace tilecheck::trace
