#include "profile/import/dialects.h"

#include <algorithm>
#include <span>

#include "core/text.h"
#include "profile/import/interner.h"
#include "profile/json/tokens.h"

namespace tilecheck::profile {
namespace {

struct Category {
  std::string_view name;  // In lower case.
  EventKind kind;
  Stage stage = Stage::kOther;
};

using enum EventKind;

constexpr auto kKinetoCategories = std::to_array<Category>({
    {"cpu_op", kOperator},
    {"operator", kOperator},
    {"user_annotation", kRange},
    {"python_function", kPythonFunction},
    {"runtime", kLaunch},
    {"cuda_runtime", kLaunch},
    {"cuda_driver", kLaunch},
    {"xpu_runtime", kLaunch},
    {"xpu_driver", kLaunch},
    {"mtia_runtime", kLaunch},
    {"privateuse1_runtime", kLaunch},
    {"privateuse1_driver", kLaunch},
    {"kernel", kKernel},
    {"memcpy", kCopy},
    {"gpu_memcpy", kCopy},
    {"memset", kFill},
    {"gpu_memset", kFill},
    {"gpu_user_annotation", kDeviceOther},
    {"cuda_sync", kDeviceOther},
    {"cuda_profiler_range", kDeviceOther},
    {"mtia_ccp_events", kDeviceOther},
});

constexpr auto kPaddleCategories = std::to_array<Category>({
    {"profilestep", kStep},
    {"dataloader", kStage, Stage::kDataLoader},
    {"forward", kStage, Stage::kForward},
    {"backward", kStage, Stage::kBackward},
    {"optimization", kStage, Stage::kOptimization},
    {"operator", kOperator},
    {"operatorinner", kOperatorPart},
    {"pythonop", kPythonOp},
    {"pythonuserdefined", kRange},
    {"communication", kCommunication},
    {"cudaruntime", kLaunch},
    {"kernel", kKernel},
    {"memcpy", kCopy},
    {"memset", kFill},
});

constexpr auto kOnnxRuntimeCategories = std::to_array<Category>({{"node", kOperator}, {"kernel", kKernel}});

TraceFormat recognise(const Draft& draft, const Literal& entries) {
  const auto has = [&](std::string_view key) { return entries[key].kind != Literal::Kind::kNone; };
  const auto has_category = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find_first_of(draft.categories, names) != draft.categories.end();
  };
  if (has("span_indx") || has("ExtraInfo") || draft.paddle_origin) return TraceFormat::kPaddle;
  if (entries["schemaVersion"].whole() == 1 || has("distributedInfo")) return TraceFormat::kKineto;
  const auto is_typed_node = [&](const DraftEvent& slice) {
    return slice.event.label != kNoIndex && draft.categories[slice.category] == "Node";
  };
  if (has_category({"Session"}) ? entries.kind == Literal::Kind::kNone
                                : has_category({"Node"}) && std::ranges::any_of(draft.events, is_typed_node)) {
    return TraceFormat::kOnnxRuntime;
  }
  // `Runtime` alone proves nothing: other programs use that word too.
  return has_category({"cpu_op", "Operator", "user_annotation", "python_function", "cuda_runtime", "cuda_driver",
                       "kernel", "Kernel", "Memcpy", "Memset", "gpu_memcpy", "gpu_memset"})
             ? TraceFormat::kKineto
             : TraceFormat::kChrome;
}

void apply_categories(Draft& draft, std::span<const Category> known, EventKind otherwise) {
  std::vector<Category> meanings;
  for (const std::string& category : draft.categories) {
    const auto found = std::ranges::find(known, to_lower(category), &Category::name);
    meanings.push_back(found == known.end() ? Category{"", otherwise} : *found);
  }
  for (DraftEvent& slice : draft.events) {
    slice.event.kind = slice.is_async ? kHostOther : meanings[slice.category].kind;
    slice.event.stage = meanings[slice.category].stage;
  }
}

bool is_step_name(std::string_view name) {
  const auto mark = name.find('#');
  const std::string_view head = name.substr(0, mark);
  return (head == "ProfilerStep" || head == "ProfileStep") && mark != std::string_view::npos &&
         parse_whole(name.substr(mark + 1));
}

void apply_kineto(Draft& draft) {
  apply_categories(draft, kKinetoCategories, kHostOther);
  std::vector<bool> names_step;
  for (const std::string& name : draft.recording.strings) names_step.push_back(is_step_name(name));
  const auto whole_recording = std::ranges::find(draft.categories, "Trace") - draft.categories.begin();
  for (DraftEvent& slice : draft.events) {
    if (names_step[slice.event.name] && !is_on_device(slice.event.kind)) slice.event.kind = kStep;
    if (slice.category == whole_recording) slice.is_dropped = true;
  }
}

// An operator takes its type as its name, and its node's name as its label.
void apply_onnxruntime(Draft& draft) {
  constexpr std::string_view kSuffix = "_kernel_time";
  apply_categories(draft, kOnnxRuntimeCategories, kHostOther);
  std::vector<std::string>& strings = draft.recording.strings;
  std::unordered_map<Index, Index> node_names;
  std::int64_t node = kNoId;
  for (std::size_t i = 0; i < draft.events.size(); ++i) {
    Event& event = draft.events[i].event;
    const std::string name = strings[event.name];
    if (event.kind == kOperator && name.ends_with(kSuffix)) {
      const auto [entry, is_new] = node_names.try_emplace(event.name);
      if (is_new) entry->second = append(strings, name.substr(0, name.size() - kSuffix.size()));
      event.name = event.label == kNoIndex ? entry->second : event.label;
      event.label = entry->second;
      draft.events[i].correlation = node = static_cast<std::int64_t>(i);
    } else if (event.kind == kKernel) {
      draft.events[i].correlation = node;  // Kernels follow the node that launched them.
    } else {
      event.kind = name == "model_run" ? kStep : kHostOther;
    }
  }
}

void read_entries(const Literal& entries, Recording& recording) {
  recording.rank = entries["distributedInfo"]["rank"].whole();
  recording.world_size = entries["distributedInfo"]["world_size"].whole();
  recording.origin = std::clamp(entries["baseTimeNanoseconds"].whole().value_or(0), -kLatestTime, kLatestTime);
  if (!entries["span_indx"].text.empty()) recording.span = entries["span_indx"].text;
  recording.process_cpu_use = parse_finite(entries["ExtraInfo"]["Process Cpu Utilization"].text);
  recording.system_cpu_use = parse_finite(entries["ExtraInfo"]["System Cpu Utilization"].text);
  for (const std::string_view key : {"deviceProperties", "computeProperties"}) {
    for (const Literal& device : entries[key].items) {
      const bool is_old = key == "computeProperties";
      recording.devices.push_back({.id = device["id"].whole().value_or(0),
                                   .name = device["name"].text,
                                   .memory = device["totalGlobalMem"].whole().value_or(0),
                                   .compute_capability = str_cat(device[is_old ? "major" : "computeMajor"].text, '.',
                                                                 device[is_old ? "minor" : "computeMinor"].text)});
    }
  }
}

}  // namespace

void apply_dialect(Draft& draft, const Literal& entries) {
  draft.recording.format = recognise(draft, entries);
  read_entries(entries, draft.recording);
  switch (draft.recording.format) {
    case TraceFormat::kKineto: apply_kineto(draft); break;
    case TraceFormat::kPaddle: apply_categories(draft, kPaddleCategories, kHostOther); break;
    case TraceFormat::kOnnxRuntime: apply_onnxruntime(draft); break;
    default: apply_categories(draft, {}, kOperator);
  }
}

}  // namespace tilecheck::profile
