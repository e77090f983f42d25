#include "report/timeline/sums.h"

#include <map>
#include <set>

#include "core/text.h"
#include "report/timeline/event_times.h"
#include "report/timeline/kernel_names.h"
#include "report/timeline/waiting.h"

namespace tilecheck {
namespace {

// Adds amounts up by name. A kernel's short name says little, so its operator's name goes with it.
class Parts {
 public:
  explicit Parts(const Recording& recording) : recording_(recording), owners_(owning_operators(recording)) {}

  void add(Index index, double amount) {
    const Event& event = recording_.events[index];
    const bool has_owner = is_on_device(event.kind) && owners_[index] != kNoIndex;
    const bool has_node = recording_.format == TraceFormat::kOnnxRuntime && event.kind == EventKind::kOperator;
    amounts_[{event.kind, event.name,
              has_owner  ? recording_.events[owners_[index]].name
              : has_node ? event.label
                         : kNoIndex}] += amount;
  }

  // Moves what an operator spent waiting for a device to a part of its own.
  void set_waiting_apart(Index index) {
    if (waits_.empty()) waits_ = waiting_times(recording_);
    if (waits_[index] == 0) return;
    add(index, -static_cast<double>(waits_[index]));
    waiting_[recording_.events[index].name] += static_cast<double>(waits_[index]);
  }

  void merge_into(std::map<std::string, Contribution>& parts, double scale) const {
    for (const auto& [key, amount] : amounts_) {
      const auto& [kind, name, context] = key;
      const std::string& text = recording_.strings[name];
      Contribution part = {.name = kind == EventKind::kKernel ? short_kernel_name(text) : text,
                           .kind = std::string(kEventKindNames[static_cast<std::size_t>(kind)])};
      if (context != kNoIndex && is_on_device(kind)) {
        part.name = launched_name(part.name, recording_.strings[context]);
      } else if (context != kNoIndex && !recording_.strings[context].empty()) {
        part = {.name = recording_.strings[context], .kind = text};
      }
      parts.try_emplace(part.name, part).first->second.value += amount / scale;
    }
    for (const auto& [name, amount] : waiting_) {
      const Contribution part = {.name = waiting_name(recording_.strings[name]), .kind = std::string(kWaitingKind)};
      parts.try_emplace(part.name, part).first->second.value += amount / scale;
    }
  }

 private:
  const Recording& recording_;
  std::vector<Index> owners_;
  std::map<std::tuple<EventKind, Index, Index>, double> amounts_;
  std::vector<Nanoseconds> waits_;
  std::map<Index, double> waiting_;  // By name.
};

}  // namespace

std::string launched_name(const std::string& work, const std::string& op) {
  return op.empty() ? work : str_cat(work, " in ", op);
}

std::string waiting_name(const std::string& op) { return op + " (waiting)"; }

void fail_nothing_selected(const MetricRequest& request, bool (*is_of_kind)(EventKind)) {
  const auto name = request.query.filter("name");
  std::set<std::string> names;
  for (const Recording& recording : request.report.timeline->recordings) {
    std::vector<bool> is_seen(recording.strings.size());
    for (const Event& event : recording.events) {
      if (!name || !is_of_kind(event.kind) || is_seen[event.name]) continue;
      is_seen[event.name] = true;
      names.insert(event.kind == EventKind::kKernel ? short_kernel_name(recording.name_of(event))
                                                    : recording.name_of(event));
    }
  }
  const std::string closest = nearest(name.value_or(""), {names.begin(), names.end()});
  request.fail("nothing in the trace passes these filters",
               closest.empty() || closest == name
                   ? "`tilecheck serve FILE` shows what it holds"
                   : str_cat("the nearest name is ", quote(closest), "; '*' matches any text"));
}

void measure_sum(const MetricRequest& request, const EventSum& sum, Measurement& result) {
  const double unit = result.metric.unit == Unit::kSeconds ? 1e9 : 1;
  std::map<std::string, Contribution> all_parts;
  std::array<bool, kEventKindNames.size()> is_summed{};
  for (std::size_t kind = 0; kind < is_summed.size(); ++kind)
    is_summed[kind] = sum.is_of_kind(static_cast<EventKind>(kind));
  bool has_any = false;
  for (const Selection& selection : select(request, sum.is_of_kind)) {
    const Recording& recording = selection.recording();
    std::optional<Parts> parts;
    if (request.detail == Detail::kParts) parts.emplace(recording);
    const bool nests = !sum.is_of_kind(EventKind::kKernel) && !sum.is_of_kind(EventKind::kCopy);
    std::vector<Index> innermost(nests ? recording.events.size() : 0, kNoIndex);
    double total = 0;
    for (Index i = nests ? 0 : recording.device_start; i < recording.events.size(); ++i) {
      const Event& event = recording.events[i];
      const Index around = nests && event.parent != kNoIndex ? innermost[event.parent] : kNoIndex;
      if (around != kNoIndex) innermost[i] = around;
      if (!is_summed[static_cast<std::size_t>(event.kind)] || !selection.has(i)) continue;
      has_any = true;
      const double amount =
          sum.amount(request, recording, event, around == kNoIndex ? nullptr : &recording.events[around]);
      if (amount == 0) continue;
      if (nests) innermost[i] = i;
      if (parts) parts->add(i, amount);
      if (parts && sum.is_exclusive && event.kind == EventKind::kOperator) parts->set_waiting_apart(i);
      if (!sum.is_exclusive || around == kNoIndex) {
        total += amount;
      } else if (parts) {
        parts->add(around, -amount);
      }
    }
    result.value += total / (unit * selection.divisor());
    if (parts) parts->merge_into(all_parts, unit * selection.divisor());
  }
  if (!has_any && result.metric.unit != Unit::kCount) fail_nothing_selected(request, sum.is_of_kind);
  const bool is_of_work = result.metric.unit == Unit::kFlops || result.metric.unit == Unit::kBytes;
  if (is_of_work && result.value == 0)
    request.fail("none of these operators is a matrix product whose work tilecheck knows",
                 "select convolutions, matrix products or attention");
  for (auto& [name, part] : all_parts) result.parts.push_back(std::move(part));
}

}  // namespace tilecheck
