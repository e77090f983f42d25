// nvprof's SQLite file, which holds one process.
#include <cstring>

#include "core/text.h"
#include "import/cuda/cuda_profile.h"

namespace tilecheck::trace {
namespace {

using CallNames = std::map<std::int64_t, std::string_view>;

// The file has only CUPTI's number for a call. These are the calls that launch, copy, allocate or wait.
void read_nvprof_calls(const ForeignDatabase& database, CudaProfile& profile, bool of_driver) {
  static const CallNames kRuntimeCalls{{13, "cudaLaunch"},
                                       {20, "cudaMalloc"},
                                       {22, "cudaFree"},
                                       {31, "cudaMemcpy"},
                                       {41, "cudaMemcpyAsync"},
                                       {49, "cudaMemset"},
                                       {51, "cudaMemsetAsync"},
                                       {131, "cudaStreamSynchronize"},
                                       {165, "cudaDeviceSynchronize"},
                                       {211, "cudaLaunchKernel"}};
  static const CallNames kDriverCalls{{307, "cuLaunchKernel"}};
  const CallNames& known = of_driver ? kDriverCalls : kRuntimeCalls;
  std::unordered_map<std::int64_t, Index> names;
  database.scan(
      of_driver ? "CUPTI_ACTIVITY_KIND_DRIVER" : "CUPTI_ACTIVITY_KIND_RUNTIME",
      {"start", "end", "cbid", "processId", "threadId", "correlationId", "returnValue?"}, [&](const Statement& row) {
        const std::int64_t call = row.integer(2);
        const auto [name, is_new] = names.try_emplace(call);
        if (is_new)
          name->second =
              profile.intern(known.contains(call) ? std::string(known.at(call))
                                                  : str_cat(of_driver ? "driver" : "runtime", " call ", call));
        // A thread's id is stored signed here, and unsigned in a marker.
        const Index thread = profile.host_thread(row.integer(3), static_cast<std::uint32_t>(row.integer(4)));
        profile.add_call(row, name->second, thread, CudaProfile::correlation(0, row.integer(5)), row.integer(6) != 0);
      });
}

// A marker's object is its process and then its thread, each of 32 bits.
Index thread_of_marker(const std::string& object, CudaProfile& profile) {
  std::array<std::uint32_t, 2> ids{};
  std::memcpy(ids.data(), object.data(), std::min(object.size(), sizeof ids));
  return profile.host_thread(ids[0], ids[1]);
}

// A range is two rows with one id, of which the first names it.
void read_nvprof_ranges(const ForeignDatabase& database, CudaProfile& profile) {
  constexpr std::int64_t kStartFlags = 2, kEndFlags = 4;
  struct Marker {
    std::optional<Nanoseconds> start, end;
    std::int64_t name = 0;
    Index thread = 0;
  };
  std::map<std::int64_t, Marker> markers;
  database.scan("CUPTI_ACTIVITY_KIND_MARKER", {"id", "flags", "timestamp", "name", "objectId"},
                [&](const Statement& row) {
                  Marker& marker = markers[row.integer(0)];
                  if (row.integer(1) == kEndFlags) marker.end = row.integer(2);
                  if (row.integer(1) == kStartFlags)
                    marker = {row.integer(2), marker.end, row.integer(3), thread_of_marker(row.text(4), profile)};
                });
  for (const auto& [id, marker] : markers) {
    if (marker.start) profile.add_range(*marker.start, marker.end, profile.string(marker.name), marker.thread);
    if (!marker.start && marker.end) profile.draft().notes.add(Flaw::kUnpairedAsync);
  }
}

}  // namespace

Draft read_nvprof(const ForeignDatabase& database) {
  CudaProfile profile(database, TraceFormat::kNvprof);
  profile.read_strings("StringTable", "_id_");
  profile.read_device_work("name", [](std::int64_t /*global_pid*/) { return std::int64_t{0}; });
  read_nvprof_calls(database, profile, false);
  read_nvprof_calls(database, profile, true);
  read_nvprof_ranges(database, profile);
  database.scan("CUPTI_ACTIVITY_KIND_DEVICE",
                {"id", "name", "globalMemorySize?", "computeCapabilityMajor?", "computeCapabilityMinor?"},
                [&](const Statement& row) {
                  profile.draft().recording.devices.push_back(
                      {.id = row.integer(0),
                       .name = profile.string(row.integer(1)),
                       .memory = row.integer(2),
                       .compute_capability = str_cat(row.integer(3), '.', row.integer(4))});
                });
  return profile.finish();
}

}  // namespace tilecheck::trace
