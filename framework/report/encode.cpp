#include "report/codec.h"
#include "report/fields.h"
#include "report/timeline/codec.h"

namespace tilecheck {
namespace {

template <class T>
void write(TreeWriter& out, const T& value);

// Leaves out each optional member that a reader would restore: one that is as in a new record.
template <class Record>
struct FieldWriter {
  TreeWriter& out;
  const Record& record;

  template <class T>
  void required(const char* key, const T& member, const char* /*meaning*/) {
    write(out.key(key), member);
  }

  template <class T>
  void optional(const char* key, const T& member, const char* /*meaning*/) {
    if constexpr (IsOptional<T>) {
      if (member) write(out.key(key), *member);
    } else if constexpr (requires { member.empty(); }) {
      if (!member.empty() || is_run_name(key)) write(out.key(key), member);
    } else if (member != initial_value(member)) {
      write(out.key(key), member);
    }
  }

  // Readers of execution.runs[].name need not allow for its absence.
  static bool is_run_name(std::string_view key) { return std::is_same_v<Record, RunRecord> && key == "name"; }

  template <class T>
  const T& initial_value(const T& member) const {
    static const Record kNew{};
    const auto offset = reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&record);
    return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(&kNew) + offset);
  }
};

template <class T>
void write(TreeWriter& out, const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    out.value(value);
  } else if constexpr (std::is_enum_v<T>) {
    out.value(word_for(value));
  } else if constexpr (IsQuantity<T>) {
    out.value(value.count());
  } else if constexpr (IsMap<T>) {
    out.begin_object();
    for (const auto& [key, item] : value) write(out.key(key), item);
    out.end();
  } else if constexpr (IsList<T>) {
    out.begin_array();
    for (const auto& item : value) write(out, item);
    out.end();
  } else {
    FieldWriter<T> writer{out.begin_object(), value};
    fields(writer, value);
    out.end();
  }
}

}  // namespace

std::string to_string(Figures figures) { return word_for(figures); }
std::string to_string(StepKind kind) { return word_for(kind); }

void write_report(TreeWriter& out, const ReportData& report) {
  out.begin_object().field("format", kReportFormat).field("version", kReportVersion);
  FieldWriter<ReportData> writer{out, report};
  fields(writer, report);
  if (report.timeline) write_timeline(out.key("timeline"), *report.timeline);
  out.end();
}

std::string encode_report(const ReportData& report, TreeFormat format) {
  TreeWriter out(format);
  write_report(out, report);
  return out.take();
}

}  // namespace tilecheck
