// Gathers what CUPTI recorded, which Nsight Systems and nvprof store in tables of different shapes.
#pragma once

#include <unordered_map>

#include "import/cuda/foreign_database.h"
#include "import/cuda/nvtx.h"

namespace tilecheck::trace {

class CudaProfile {
 public:
  CudaProfile(const ForeignDatabase& database, TraceFormat format);

  void read_strings(const std::string& table, std::string_view id_column);
  // "" if there is no such string.
  const std::string& string(std::int64_t id) const;

  // Every table of device work. `pid_of` gives the process that a row's `globalPid` stands for.
  void read_device_work(std::string_view name_column, std::int64_t (*pid_of)(std::int64_t global_pid));

  Index host_thread(std::int64_t pid, std::int64_t tid);
  // The first two columns of the row are its times.
  void add_call(const Statement& row, Index name, Index thread, std::int64_t correlation, bool has_failed);
  // `end` is absent if the range was still open.
  void add_range(Nanoseconds start, std::optional<Nanoseconds> end, std::string_view text, Index thread);

  // Correlation ids count in each process apart.
  static std::int64_t correlation(std::int64_t pid, std::int64_t id);

  Index intern(std::string_view text) { return intern_(text); }
  Draft& draft() { return draft_; }
  Draft finish();

 private:
  DraftEvent* add_timed(const Statement& row, EventKind kind, Index name, Index thread);
  DraftEvent* add_work(const Statement& row, EventKind kind, Index name);
  Index kernel_name(std::int64_t id);
  Index launch_shape(const Statement& row);
  Index transfer(std::int64_t bytes);

  const ForeignDatabase& database_;
  Draft draft_;
  Interner intern_{draft_.recording.strings};
  std::int64_t (*pid_of_)(std::int64_t) = nullptr;
  std::unordered_map<std::int64_t, std::string> strings_;
  std::unordered_map<std::int64_t, Index> kernel_names_, transfers_;
  std::map<std::pair<std::int64_t, std::int64_t>, Index> host_threads_;
  std::map<std::array<std::int64_t, 3>, Index> streams_;
  std::map<LaunchShape, Index> launch_shapes_;
  std::vector<NvtxRange> ranges_;
  std::vector<std::string> range_texts_;
  Interner intern_range_text_{range_texts_};
};

Draft read_nsight_systems(const ForeignDatabase& database);
Draft read_nvprof(const ForeignDatabase& database);

}  // namespace tilecheck::trace
