#include "import/cuda/nvtx.h"

#include <algorithm>
#include <unordered_set>

#include "core/text.h"
#include "import/text/scan.h"
#include "import/trace/pyprof_marker.h"

namespace tilecheck::trace {
namespace {

enum class RangeRole : std::uint8_t {
  kPlain,
  kHidden,       // PyProf's description of a module.
  kPythonStack,  // PyProf's, round the call that it belongs to.
  kPyProfCall,
  kTorchForward,  // From torch.autograd.profiler.emit_nvtx.
  kTorchBackward,
};

struct RangeMeaning {
  RangeRole role = RangeRole::kPlain;
  Event event{.kind = EventKind::kRange};
};

class RangeTexts {
 public:
  RangeTexts(Draft& draft, Interner& intern) : draft_(draft), intern_(intern) {}

  RangeMeaning meaning_of(std::string_view text) {
    if (text.starts_with("{'")) {
      if (const auto marker = parse_python_literal(text)) return of_pyprof(*marker, text);
      draft_.notes.add(Flaw::kUnreadableShapes, quote(text));
    }
    return of_torch_or_user(text.starts_with("layer:") ? text.substr(6) : text);
  }

 private:
  RangeMeaning of_pyprof(const Literal& marker, std::string_view text) {
    if (marker.has("traceMarker"))
      return {RangeRole::kPythonStack, {.stack = intern_(stack_of(marker["traceMarker"]))}};
    if (marker.has("strRepr")) return {RangeRole::kHidden};
    if (!marker.has("op")) return {.event = {.name = intern_(text), .kind = EventKind::kRange}};
    // That call only waits for autograd's thread, and is no part of the forward pass.
    const EventKind kind = marker["op"].text == "backward" ? EventKind::kPythonOp : EventKind::kOperator;
    return {RangeRole::kPyProfCall,
            {.name = intern_(marker["op"].text),
             .detail = append(draft_.recording.signatures, signature_of(marker)),
             .label = intern_(marker["mod"].text),
             .kind = kind}};
  }

  // As in "aten::mm, seq = 7, op_id = 31, sizes = [[8, 4], [4, 2]]". Each part after the name is optional.
  RangeMeaning of_torch_or_user(std::string_view text) {
    std::size_t name_end = text.size();
    for (const std::string_view key : {", seq", ", stashed seq", ", op_id", ", sizes"})
      name_end = std::min(name_end, text.find(key));
    const std::string_view name = text.substr(0, name_end), rest = text.substr(name_end);
    Event event{.name = intern_(name)};
    if (const auto number = number_after(after(rest, "seq").value_or(""), "="); number >= 0 && number < kNoIndex)
      event.sequence = static_cast<Index>(*number);
    const bool is_torch = name.starts_with("aten::") || name.starts_with("autograd::") || name.starts_with("torch::") ||
                          event.sequence != kNoIndex || (!rest.empty() && contains(name, "::"));
    if (!is_torch) {
      event.kind = name.starts_with("ProfilerStep#") ? EventKind::kStep : EventKind::kRange;
      return {RangeRole::kPlain, event};
    }
    if (const auto sizes = after(rest, ", sizes = ")) event.detail = signature_of_sizes(*sizes);
    const bool is_backward = contains(name, "Backward") || contains(name, "autograd::");
    return {is_backward ? RangeRole::kTorchBackward : RangeRole::kTorchForward, event};
  }

  Index signature_of_sizes(std::string_view rest) {
    const std::string_view sizes = rest.substr(0, rest.find(", input_op_ids"));
    return signatures_.find_or(sizes, [&] {
      const Literal arguments = parse_python_literal(sizes).value_or(Literal{});
      Signature signature(arguments.items.size());
      for (std::size_t i = 0; i < signature.size(); ++i)
        if (const auto shape = arguments.items[i].wholes(); shape && !shape->empty()) signature[i].shapes = {*shape};
      return append(draft_.recording.signatures, std::move(signature));
    });
  }

  Draft& draft_;
  Interner& intern_;
  TextCache signatures_;
};

// When each thread launched kernels.
class KernelLaunches {
 public:
  explicit KernelLaunches(const Draft& draft) {
    std::unordered_set<std::int64_t> kernels;
    for (const DraftEvent& slice : draft.events)
      if (slice.event.kind == EventKind::kKernel) kernels.insert(slice.correlation);
    for (const DraftEvent& slice : draft.events)
      if (slice.event.kind == EventKind::kLaunch && kernels.contains(slice.correlation))
        launches_.emplace_back(slice.event.track, slice.event.start);
    std::ranges::sort(launches_);
  }

  bool any_during(const Event& call) const {
    const auto next = std::ranges::lower_bound(launches_, std::pair(call.track, call.start));
    return next != launches_.end() && next->first == call.track && next->second <= call.end();
  }

 private:
  std::vector<std::pair<Index, Nanoseconds>> launches_;
};

// Where PyProf marked the calls, they are the operators, and PyTorch's own ranges inside them are only their parts.
class PyProfCalls {
 public:
  PyProfCalls(Draft& draft, Interner& intern) : draft_(draft), intern_(intern), launches_(draft) {}

  // Ranges come in the order of their starts. `event` is null for one that is not shown.
  void add(const NvtxRange& range, const RangeMeaning& meaning, Event* event) {
    std::vector<Scope>& scopes = scopes_[range.thread];
    while (!scopes.empty() && scopes.back().end <= range.start) scopes.pop_back();
    Scope scope = scopes.empty() ? Scope{} : scopes.back();
    scope.end = range.end;
    if (meaning.role == RangeRole::kPythonStack) scope.stack = meaning.event.stack;
    if (meaning.role == RangeRole::kPyProfCall) {
      event->stack = scope.stack;
      scope.call = event->kind == EventKind::kOperator ? event : nullptr;
    }
    if (meaning.role == RangeRole::kTorchForward) add_forward(*event, scope);
    if (meaning.role == RangeRole::kTorchBackward) {
      add_backward(*event);
      scope.is_backward = true;
    }
    scopes.push_back(scope);
  }

 private:
  struct Scope {
    Nanoseconds end = 0;
    Index stack = kNoIndex;
    Event* call = nullptr;
    bool is_backward = false;
  };

  std::pair<std::string, Index> key_of(const Event& event) const {
    return {draft_.threads[event.track].pid, event.sequence};
  }

  // A sequence number moves on only when autograd records a call, so the last call to show it is that one.
  void add_forward(Event& event, const Scope& scope) {
    if (scope.call != nullptr || scope.is_backward) event.kind = EventKind::kOperatorPart;
    if (scope.is_backward || event.sequence == kNoIndex) return;
    forward_calls_[key_of(event)] = scope.call;
    if (scope.call != nullptr && scope.call->sequence == kNoIndex) scope.call->sequence = event.sequence;
  }

  // A product's views have backward calls too, which must not count its work again.
  void add_backward(Event& event) {
    const auto forward = forward_calls_.find(key_of(event));
    if (forward != forward_calls_.end() && forward->second != nullptr && launches_.any_during(event))
      make_backward(event, *forward->second, draft_.recording, intern_);
  }

  Draft& draft_;
  Interner& intern_;
  const KernelLaunches launches_;
  std::map<Index, std::vector<Scope>> scopes_;
  std::map<std::pair<std::string, Index>, const Event*> forward_calls_;
};

void close_open_ranges(std::vector<NvtxRange>& ranges, const std::vector<std::string>& texts, Draft& draft) {
  Nanoseconds last = -kLatestTime;
  for (const DraftEvent& slice : draft.events) last = std::max(last, slice.event.end());
  for (const NvtxRange& range : ranges) last = std::max(last, range.end == kStillOpen ? range.start : range.end);
  for (NvtxRange& range : ranges) {
    if (range.end != kStillOpen) continue;
    range.end = last;
    draft.notes.add(Flaw::kOpenRange, quote(texts[range.text]));
  }
}

}  // namespace

void add_nvtx_ranges(std::vector<NvtxRange> ranges, const std::vector<std::string>& texts, Draft& draft,
                     Interner& intern) {
  close_open_ranges(ranges, texts, draft);
  RangeTexts reader(draft, intern);
  std::vector<RangeMeaning> meanings;
  meanings.reserve(texts.size());
  for (const std::string& text : texts) meanings.push_back(reader.meaning_of(text));
  std::optional<PyProfCalls> pyprof;
  if (std::ranges::count(meanings, RangeRole::kPyProfCall, &RangeMeaning::role) > 0) pyprof.emplace(draft, intern);

  std::ranges::stable_sort(ranges, {}, [](const NvtxRange& range) { return std::pair(range.start, -range.end); });
  for (const NvtxRange& range : ranges) {
    const RangeMeaning& meaning = meanings[range.text];
    Event* event = nullptr;
    if (meaning.role != RangeRole::kHidden && meaning.role != RangeRole::kPythonStack) {
      event = &draft.events.emplace_back(DraftEvent{.event = meaning.event}).event;
      event->start = range.start;
      event->duration = range.end - range.start;
      event->track = range.thread;
    }
    if (pyprof) pyprof->add(range, meaning, event);
  }
}

}  // namespace tilecheck::trace
