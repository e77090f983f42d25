#include "import/cuda/cuda_profile.h"

#include <algorithm>

#include "core/text.h"
#include "import/cuda/kernel_ops.h"
#include "import/input_file.h"
#include "import/trace/lost_events.h"
#include "import/trace/ranks.h"

namespace tilecheck::trace {
namespace {

// Every table of device work is scanned with these columns first.
enum WorkColumn : std::uint8_t {
  kStartColumn,
  kEndColumn,
  kDeviceColumn,
  kStreamColumn,
  kCorrelationColumn,
  kPidColumn,
  kOwnColumns
};

std::vector<std::string_view> work_columns(std::initializer_list<std::string_view> own) {
  std::vector<std::string_view> columns{"start", "end", "deviceId", "streamId", "correlationId?", "globalPid?"};
  columns.insert(columns.end(), own);
  return columns;
}

bool is_time(Nanoseconds time) { return time >= -kLatestTime && time <= kLatestTime; }

// By CUPTI's number for the kind of copy.
constexpr auto kCopyNames = std::to_array<std::string_view>(
    {"Memcpy", "Memcpy HtoD", "Memcpy DtoH", "Memcpy HtoA", "Memcpy AtoH", "Memcpy AtoA", "Memcpy AtoD", "Memcpy DtoA",
     "Memcpy DtoD", "Memcpy HtoH", "Memcpy PtoP", "Memcpy unified HtoD", "Memcpy unified DtoH", "Memcpy unified DtoD"});

Draft read_cuda_database(const std::string& path) {
  InputFile file(path);
  const ForeignDatabase database(file.inflated_path());
  if (database.has_table("StringIds")) return read_nsight_systems(database);
  if (database.has_table("StringTable")) return read_nvprof(database);
  throw UnsupportedError({path, "is an SQLite database, but not one of Nsight Systems or nvprof",
                          "make one with `nsys export --type sqlite`"});
}

const ImporterRegistration kCudaProfileImporter({
    .name = "nsight",
    .summary = "an SQLite file of Nsight Systems or nvprof",
    .recognises = [](const FileStart& file) { return starts_like_foreign_database(file.bytes); },
    .read = [](const SourceFiles& files,
               const OpenOptions& /*options*/) { return read_ranks(files, read_cuda_database); },
    .combines_files = true,
    .inflates = true,
});

}  // namespace

CudaProfile::CudaProfile(const ForeignDatabase& database, TraceFormat format) : database_(database) {
  draft_.recording.format = format;
}

void CudaProfile::read_strings(const std::string& table, std::string_view id_column) {
  database_.scan(table, {id_column, "value"},
                 [&](const Statement& row) { strings_[row.integer(0)] = clean_utf8(row.text(1)); });
}

const std::string& CudaProfile::string(std::int64_t id) const {
  static const std::string kAbsent;
  const auto found = strings_.find(id);
  return found == strings_.end() ? kAbsent : found->second;
}

std::int64_t CudaProfile::correlation(std::int64_t pid, std::int64_t id) {
  constexpr std::uint64_t kLow = 0xFFFF'FFFF, kPidBits = 0x7FFF'FFFF;
  return static_cast<std::int64_t>((static_cast<std::uint64_t>(pid) & kPidBits) << 32U |
                                   (static_cast<std::uint64_t>(id) & kLow));
}

Index CudaProfile::host_thread(std::int64_t pid, std::int64_t tid) {
  const auto [entry, is_new] = host_threads_.try_emplace({pid, tid});
  if (is_new) entry->second = append(draft_.threads, DraftThread{.pid = str_cat(pid), .tid = str_cat(tid)});
  return entry->second;
}

DraftEvent* CudaProfile::add_timed(const Statement& row, EventKind kind, Index name, Index thread) {
  const bool has_times = row.is_integer(kStartColumn) && row.is_integer(kEndColumn);
  const Nanoseconds start = row.integer(kStartColumn), end = row.integer(kEndColumn);
  const auto note = [&](Flaw flaw) { draft_.notes.add(flaw, quote(draft_.recording.strings[name])); };
  if (!has_times || !is_time(start) || !is_time(end)) {
    note(Flaw::kBadTime);
    return nullptr;
  }
  if (end < start) note(Flaw::kNegativeDuration);
  return &draft_.events.emplace_back(DraftEvent{.event = {.start = start,
                                                          .duration = std::max<Nanoseconds>(end - start, 0),
                                                          .name = name,
                                                          .track = thread,
                                                          .kind = kind},
                                                .has_lost_time = end < start});
}

void CudaProfile::add_call(const Statement& row, Index name, Index thread, std::int64_t correlation, bool has_failed) {
  // A launch that failed has no kernel to lose.
  if (DraftEvent* call = add_timed(row, has_failed ? EventKind::kHostOther : EventKind::kLaunch, name, thread))
    call->correlation = correlation;
}

void CudaProfile::add_range(Nanoseconds start, std::optional<Nanoseconds> end, std::string_view text, Index thread) {
  if (!is_time(start) || !is_time(end.value_or(start)) || end.value_or(start) < start) {
    draft_.notes.add(Flaw::kBadTime, quote(text));
  } else {
    ranges_.push_back({start, end.value_or(kStillOpen), intern_range_text_(text), thread});
  }
}

DraftEvent* CudaProfile::add_work(const Statement& row, EventKind kind, Index name) {
  const std::int64_t pid = pid_of_(row.integer(kPidColumn)), device = row.integer(kDeviceColumn),
                     stream = row.integer(kStreamColumn);
  const auto [entry, is_new] = streams_.try_emplace({pid, device, stream});
  if (is_new)
    entry->second = append(draft_.threads, DraftThread{.pid = str_cat(pid), .tid = str_cat(stream), .device = device});
  DraftEvent* work = add_timed(row, kind, name, entry->second);
  if (work != nullptr && !row.is_null(kCorrelationColumn))
    work->correlation = correlation(pid, row.integer(kCorrelationColumn));
  return work;
}

Index CudaProfile::kernel_name(std::int64_t id) {
  const auto [entry, is_new] = kernel_names_.try_emplace(id);
  if (is_new) entry->second = intern_(demangle(string(id)));
  // A rule that names the kernel would miss it.
  if (draft_.recording.strings[entry->second].empty()) draft_.notes.add(Flaw::kLostName, str_cat("string ", id));
  return entry->second;
}

Index CudaProfile::launch_shape(const Statement& row) {
  int column = kOwnColumns;
  const auto next = [&] { return std::clamp<std::int64_t>(row.integer(++column), 0, INT32_MAX); };
  LaunchShape shape;
  for (std::int64_t& size : shape.grid) size = next();
  for (std::int64_t& size : shape.block) size = next();
  shape.registers_per_thread = next();
  shape.shared_memory = next();
  shape.shared_memory += next();
  const auto [entry, is_new] = launch_shapes_.try_emplace(shape);
  if (is_new) entry->second = append(draft_.recording.launch_shapes, shape);
  return entry->second;
}

Index CudaProfile::transfer(std::int64_t bytes) {
  const auto [entry, is_new] = transfers_.try_emplace(std::clamp<std::int64_t>(bytes, 0, kLatestTime));
  if (is_new) entry->second = append(draft_.recording.works, CallWork{.bytes = entry->first});
  return entry->second;
}

void CudaProfile::read_device_work(std::string_view name_column, std::int64_t (*pid_of)(std::int64_t)) {
  pid_of_ = pid_of;
  for (const char* table : {"CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL"})
    database_.scan(table,
                   work_columns({name_column, "gridX?", "gridY?", "gridZ?", "blockX?", "blockY?", "blockZ?",
                                 "registersPerThread?", "staticSharedMemory?", "dynamicSharedMemory?"}),
                   [&](const Statement& row) {
                     if (DraftEvent* kernel = add_work(row, EventKind::kKernel, kernel_name(row.integer(kOwnColumns))))
                       kernel->event.detail = launch_shape(row);
                   });
  const auto add_transfer = [&](const Statement& row, EventKind kind, std::string_view name) {
    if (DraftEvent* copy = add_work(row, kind, intern_(name))) copy->event.work = transfer(row.integer(kOwnColumns));
  };
  for (const char* table : {"CUPTI_ACTIVITY_KIND_MEMCPY", "CUPTI_ACTIVITY_KIND_MEMCPY2"})
    database_.scan(table, work_columns({"bytes?", "copyKind?"}), [&](const Statement& row) {
      const auto kind = static_cast<std::size_t>(row.integer(kOwnColumns + 1));
      add_transfer(row, EventKind::kCopy, kCopyNames.at(kind < kCopyNames.size() ? kind : 0));
    });
  database_.scan("CUPTI_ACTIVITY_KIND_MEMSET", work_columns({"bytes?"}),
                 [&](const Statement& row) { add_transfer(row, EventKind::kFill, "Memset"); });
}

Draft CudaProfile::finish() {
  find_lost_times(draft_);
  add_nvtx_ranges(std::move(ranges_), range_texts_, draft_, intern_);
  return std::move(draft_);
}

}  // namespace tilecheck::trace
