// ONNX Runtime's profiles.
#include <algorithm>
#include <unordered_map>

#include "import/trace/dialect.h"

namespace tilecheck::trace {
namespace {

constexpr auto kOnnxRuntimeCategories =
    std::to_array<Category>({{"node", EventKind::kOperator}, {"kernel", EventKind::kKernel}});

bool starts_like_onnxruntime(const FileStart& file) {
  return starts_like_trace_events(file) && file.text.starts_with('[') && !starts_like_paddle(file) &&
         file.has_json_string("Session");
}

Evidence onnxruntime_evidence(const Draft& draft, const Literal& entries) {
  const auto is_typed_node = [&](const DraftEvent& slice) {
    return slice.event.label != kNoIndex && draft.categories[slice.category] == "Node";
  };
  const bool has_session = entries.kind == Literal::Kind::kNone && has_category(draft, {"Session"});
  const bool has_nodes = has_category(draft, {"Node"}) && std::ranges::any_of(draft.events, is_typed_node);
  return has_session || has_nodes ? Evidence::kOwnEvents : Evidence::kNone;
}

// An operator takes its type as its name, and its node's name as its label.
void apply_onnxruntime(Draft& draft, const Literal& /*entries*/) {
  constexpr std::string_view kSuffix = "_kernel_time";
  apply_categories(draft, kOnnxRuntimeCategories, EventKind::kHostOther);
  std::vector<std::string>& strings = draft.recording.strings;
  std::unordered_map<Index, Index> node_names;
  std::int64_t node = kNoId;
  for (std::size_t i = 0; i < draft.events.size(); ++i) {
    Event& event = draft.events[i].event;
    const std::string name = strings[event.name];
    if (event.kind == EventKind::kOperator && name.ends_with(kSuffix)) {
      const auto [entry, is_new] = node_names.try_emplace(event.name);
      if (is_new) entry->second = append(strings, name.substr(0, name.size() - kSuffix.size()));
      event.name = event.label == kNoIndex ? entry->second : event.label;
      event.label = entry->second;
      node = static_cast<std::int64_t>(i);
      draft.events[i].correlation = node;
    } else if (event.kind == EventKind::kKernel) {
      draft.events[i].correlation = node;  // Kernels follow the node that launched them.
    } else {
      event.kind = name == "model_run" ? EventKind::kStep : EventKind::kHostOther;
    }
  }
}

const DialectRegistration kOnnxRuntime({.name = "onnxruntime",
                                        .summary = "a profile of ONNX Runtime",
                                        .recognises = starts_like_onnxruntime,
                                        .refines = "chrome"},
                                       {TraceFormat::kOnnxRuntime, onnxruntime_evidence, apply_onnxruntime});

}  // namespace
}  // namespace tilecheck::trace
