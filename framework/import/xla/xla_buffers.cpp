#include "import/xla/xla_buffers.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/text.h"

namespace tilecheck::hlo {
namespace {

struct Lifetime {
  int first = 0, last = 0;
};
using Lifetimes = std::unordered_map<std::string_view, Lifetime>;

// From lines such as "wrapped_tanh{}:3-16". The numbers are places in XLA's schedule.
Lifetimes read_lifetimes(const TextFile& file) {
  Lifetimes lifetimes;
  for (const std::string_view line : file.lines()) {
    const auto span = after(line, "}:");
    const auto first = parse_integer(until(span.value_or(""), "-"));
    const auto last = parse_integer(after(span.value_or(""), "-").value_or(""));
    if (first && last && *first >= 0 && *first <= *last && *last < INT32_MAX)
      lifetimes.try_emplace(until(trim(line), "{"), Lifetime{static_cast<int>(*first), static_cast<int>(*last)});
  }
  return lifetimes;
}

class AssignmentReader {
 public:
  AssignmentReader(const TextFile& file, Lifetimes lifetimes, Compilation& compilation)
      : file_(file), lifetimes_(std::move(lifetimes)), buffers_(compilation.buffers) {
    for (const OpRecord& op : compilation.ops) ops_.insert(op.name);
  }

  void read(MetricValues& metrics) {
    for (std::size_t i = 0; i < file_.lines().size(); ++i) {
      const std::string_view line = trim(file_.lines()[i]);
      if (line.starts_with("allocation ")) {
        start_allocation(line, i);
      } else if (contains(line, "allocation") && contains(line, "size") && !line.starts_with("value: <")) {
        throw InputError(
            {file_.where(i), "has stray characters in an allocation's line", "use the file as XLA wrote it"});
      }
      if (line.starts_with("value: <") && allocations_ > 0) add_value(line, i);
      // What follows lists the same values again, with their uses.
      if (line.starts_with("Total bytes used") || line.starts_with("Used values")) break;
    }
    if (allocations_ == 0 || !has_value_ || !file_.text().ends_with('\n'))
      refuse_cut_file(file_.path(), "the end of its last allocation");
    metrics["memory.peak"] = total_;
    metrics["memory.transient"] = temporary_;
  }

 private:
  // allocation 12: size 680, preallocated-temp:
  void start_allocation(std::string_view line, std::size_t index) {
    ++allocations_;
    size_ = require_count(number_after(line, " size "), file_.where(index), "the allocation's size");
    category_ = contains(line, "preallocated-temp") ? "temporary"
                : contains(line, "parameter")       ? "parameter"
                : contains(line, "constant")        ? "constant"
                : contains(line, "thread-local")    ? "thread-local"
                                                    : "output";
    total_ += static_cast<double>(size_);
    if (category_ == "temporary") temporary_ += static_cast<double>(size_);
    has_value_ = false;
  }

  // value: <29 ynn_fusion @0> (size=512,offset=0): f32[4,32]{1,0}
  // The temporaries take turns in one allocation, so each is listed. Any other allocation is listed once.
  void add_value(std::string_view line, std::size_t index) {
    const bool is_first = !std::exchange(has_value_, true), is_temporary = category_ == "temporary";
    if ((!is_temporary && !is_first) || (is_temporary && contains(line, "(phi)"))) return;
    const std::string_view value = until(after(after(line, "<").value_or(""), " ").value_or(""), " ");
    const std::string_view instruction = until(value, "{"), shape = after(line, "): ").value_or("");
    BufferRecord buffer{.name = std::string(value),
                        .category = category_,
                        .op = std::string(ops_.contains(instruction) ? instruction : ""),
                        .type = std::string(shape.starts_with('(') ? "tuple" : until(shape, "{")),
                        .bytes = Bytes{size_},
                        .always_live = !is_temporary};
    if (is_temporary) buffer.bytes = Bytes{require_count(number_after(line, "(size="), file_.where(index), "its size")};
    if (const auto lifetime = lifetimes_.find(instruction); is_temporary && lifetime != lifetimes_.end()) {
      buffer.first_step = lifetime->second.first;
      buffer.last_step = lifetime->second.last;
    }
    buffers_.push_back(std::move(buffer));
  }

  const TextFile& file_;
  Lifetimes lifetimes_;
  std::vector<BufferRecord>& buffers_;
  std::unordered_set<std::string_view> ops_;
  std::int64_t allocations_ = 0, size_ = 0;
  std::string category_;
  bool has_value_ = false;
  double total_ = 0, temporary_ = 0;
};

}  // namespace

bool is_buffer_assignment(std::string_view text) { return text.starts_with("BufferAssignment:"); }
bool is_live_ranges(std::string_view text) { return text.starts_with("HloLiveRange"); }

void add_buffers(const TextFile& assignment, const TextFile* live_ranges, ReportData& report) {
  if (!report.compilation) report.compilation.emplace();
  AssignmentReader(assignment, live_ranges != nullptr ? read_lifetimes(*live_ranges) : Lifetimes{}, *report.compilation)
      .read(report.metrics);
}

}  // namespace tilecheck::hlo
