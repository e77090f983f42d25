#include "profile/derive.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "profile/interner.h"
#include "report/nesting.h"
#include "report/timeline/steps.h"

namespace tilecheck::profile {
namespace {

const RunRecord* latest_run_with_op_times(const Report& report) {
  const auto run =
      std::find_if(report.runs().rbegin(), report.runs().rend(), [](const RunRecord& r) { return !r.ops.empty(); });
  return run == report.runs().rend() ? nullptr : &*run;
}

double clock_hz(const Report& report) {
  const auto& compilation = report.data().compilation;
  return compilation && compilation->target ? compilation->target->clock_hz : 0;
}

EventKind kind_of(StepKind kind) {
  if (kind == StepKind::kCompute) return EventKind::kKernel;
  return kind == StepKind::kSync ? EventKind::kDeviceOther : EventKind::kCopy;
}

class Derivation {
 public:
  explicit Derivation(const Report& report) : report_(report) {
    recording_.format = TraceFormat::kDerived;
    recording_.worker = report.data().device.name;
    recording_.tracks.push_back({.process = report.label(), .name = "ops"});
    recording_.events.push_back({.name = intern_("inference"), .kind = EventKind::kStep});
    if (const auto& compilation = report.data().compilation) {
      for (const OpRecord& op : compilation->ops) ops_[op.name] = &op;
      for (const TensorRecord& tensor : compilation->tensors) tensors_[tensor.name] = &tensor;
    }
  }

  Recording run() {
    const auto& compilation = report_.data().compilation;
    const double cycle = clock_hz(report_) > 0 ? 1e9 / clock_hz(report_) : 1;
    if (const RunRecord* run = latest_run_with_op_times(report_)) {
      for (const OpTime& time : run->ops) extend(begin_op(time.op), time.seconds * 1e9);
    } else if (compilation && !compilation->steps.empty()) {
      add_steps(compilation->steps, cycle);
    } else if (compilation) {
      const OpTree tree(compilation->ops);
      const OpTotal total = tree.total(tree.all(), [](const OpRecord& op) {
        return op.cycles ? std::optional(static_cast<double>(op.cycles->count())) : std::nullopt;
      });
      for (const OpShare& share : total.shares) extend(begin_op(share.op->name), share.value * cycle);
    }
    recording_.events.front().duration = now();
    if (recording_.events.size() == 1) recording_.events.clear();
    index_steps(recording_);
    return std::move(recording_);
  }

 private:
  Nanoseconds now() const { return std::llround(std::min(elapsed_, static_cast<double>(kLatestTime) / 8)); }

  void extend(Index event, double nanoseconds) {
    elapsed_ += nanoseconds;
    if (event != kNoIndex) recording_.events[event].duration = now() - recording_.events[event].start;
  }

  Index begin_op(const std::string& name) {
    Event event = {.start = now(), .name = intern_(name), .parent = 0, .label = intern_(name)};
    if (const auto found = ops_.find(name); found != ops_.end()) {
      const OpRecord& op = *found->second;
      event.name = intern_(op.type);
      if (!op.location.empty()) event.stack = intern_(op.location);
      Signature signature;
      for (const std::string& input : op.inputs) {
        const auto tensor = tensors_.find(input);
        if (tensor == tensors_.end()) continue;
        const Shape& shape = tensor->second->shape;
        signature.push_back({.type = tensor->second->dtype, .shapes = {{shape.begin(), shape.end()}}});
      }
      event.detail = append(recording_.signatures, std::move(signature));
      if (op.flops && op.bytes) {
        event.work =
            append(recording_.works, {op.flops->count(), op.bytes->count(), true, op.matrix_unit.value_or(false)});
      }
      ops_.erase(found);  // If its steps are not all in a row, its work still counts once.
      types_[name] = event.name;
    } else if (const auto type = types_.find(name); type != types_.end()) {
      event.name = type->second;
    }
    return append(recording_.events, event);
  }

  void add_steps(const std::vector<StepRecord>& steps, double cycle) {
    std::map<StepKind, std::vector<Event>> by_kind;
    Index op = kNoIndex;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const StepRecord& step = steps[i];
      if (i == 0 || step.op != steps[i - 1].op) op = step.op.empty() ? kNoIndex : begin_op(step.op);
      const Nanoseconds start = now();
      extend(op, static_cast<double>(step.cycles.count()) * cycle);
      by_kind[step.kind].push_back({.start = start,
                                    .duration = now() - start,
                                    .name = intern_(step.name.empty() ? to_string(step.kind) : step.name),
                                    .parent = op == kNoIndex ? 0 : op,
                                    .kind = kind_of(step.kind)});
    }
    for (auto& [kind, events] : by_kind) {
      const Index track = append(recording_.tracks, {.process = report_.label(), .name = to_string(kind), .device = 0});
      for (Event& event : events) event.track = track;
      recording_.events.insert(recording_.events.end(), events.begin(), events.end());
    }
  }

  const Report& report_;
  Recording recording_;
  Interner intern_{recording_.strings};
  std::map<std::string_view, const OpRecord*> ops_;
  std::map<std::string_view, const TensorRecord*> tensors_;
  std::map<std::string, Index> types_;
  double elapsed_ = 0;
};

}  // namespace

std::shared_ptr<const Timeline> timeline_of(const Report& report) {
  if (report.data().timeline) return report.data().timeline;
  auto timeline = std::make_shared<Timeline>();
  timeline->recordings.push_back(Derivation(report).run());
  return timeline;
}

bool timeline_is_in_cycles(const Report& report) {
  return !report.data().timeline && latest_run_with_op_times(report) == nullptr && clock_hz(report) <= 0;
}

}  // namespace tilecheck::profile
