#include "import/trace/event_details.h"

#include <algorithm>

#include "core/text.h"
#include "core/work.h"
#include "import/trace/literal.h"
#include "import/trace/tokens.h"
#include "profile/work/call.h"

namespace tilecheck::trace {
namespace {

Literal literal_of(std::string_view text) { return parse_json_literal(text).value_or(Literal{}); }

// `[2, 3]` is one shape and `[[2, 3], [4]]` a list of them.
std::vector<std::vector<std::int64_t>> shapes_of(const Literal& dims) {
  if (auto shape = dims.wholes()) return {std::move(*shape)};
  std::vector<std::vector<std::int64_t>> shapes;
  for (const Literal& item : dims.items) {
    if (auto shape = item.wholes()) shapes.push_back(std::move(*shape));
  }
  return shapes;
}

std::string text_at(const Literal& list, std::size_t position) {
  return position < list.items.size() ? list.items[position].to_string() : "";
}

Signature kineto_signature(const EventText& source) {
  const Literal dims = literal_of(source[Arg::kInputDims]);
  const Literal types = literal_of(source[Arg::kInputTypes]);
  const Literal values = literal_of(source[Arg::kInputValues]);
  Signature signature;
  for (std::size_t i = 0; i < dims.items.size(); ++i) {
    signature.push_back({.type = text_at(types, i), .shapes = shapes_of(dims.items[i]), .value = text_at(values, i)});
  }
  return signature;
}

Signature paddle_signature(const EventText& source) {
  const Literal shapes = literal_of(source[Arg::kNamedShapes]);
  const Literal types = literal_of(source[Arg::kNamedTypes]);
  Signature signature;
  for (const Literal& input : shapes.items) {
    signature.push_back({.name = input.key, .type = text_at(types[input.key], 0)});
    if (!input.items.empty()) signature.back().shapes = shapes_of(input);
  }
  return signature;
}

Signature onnxruntime_signature(const EventText& source) {
  Signature signature;
  for (const Arg arg : {Arg::kTypedInputs, Arg::kTypedOutputs}) {
    const Literal tensors = literal_of(source[arg]);
    for (const Literal& tensor : tensors.items) {
      for (const Literal& dims : tensor.items) {
        signature.push_back({.type = dims.key, .shapes = shapes_of(dims), .is_output = arg == Arg::kTypedOutputs});
      }
    }
  }
  return signature;
}

std::array<std::int64_t, 3> triple_of(std::string_view text) {
  std::vector<std::int64_t> values = literal_of(text).wholes().value_or(std::vector<std::int64_t>{});
  values.resize(3);
  return {values[0], values[1], values[2]};
}

}  // namespace

Index EventDetails::text(std::string_view escaped) {
  if (escaped.find('\\') == std::string_view::npos) return intern_(escaped);
  return texts_.find_or(escaped, [&] {
    if (const auto decoded = parse_json_literal(str_cat('"', escaped, '"'))) return intern_(decoded->text);
    // Profilers write Windows paths with single backslashes, so all of this string's are kept.
    draft_.notes.add(Flaw::kUnknownEscape, quote(escaped));
    return intern_(escaped);
  });
}

std::string_view EventDetails::key_of(const EventText& source, std::initializer_list<Arg> args) {
  key_.clear();
  for (const Arg arg : args) key_.append(source[arg]) += '\0';
  return key_;
}

Index EventDetails::signature(const EventText& source) {
  const auto args = {Arg::kInputDims,  Arg::kInputTypes,  Arg::kInputValues, Arg::kNamedShapes,
                     Arg::kNamedTypes, Arg::kTypedInputs, Arg::kTypedOutputs};
  return signatures_.find_or(key_of(source, args), [&] {
    if (std::ranges::any_of(args, [&](Arg arg) { return source.has(arg) && !parse_json_literal(source[arg]); })) {
      draft_.notes.add(Flaw::kUnreadableShapes, quote(source.name));
      return kNoIndex;
    }
    auto& table = draft_.recording.signatures;
    if (source.has(Arg::kInputDims)) return append(table, kineto_signature(source));
    return append(table, source.has(Arg::kNamedShapes) ? paddle_signature(source) : onnxruntime_signature(source));
  });
}

Index EventDetails::launch_shape(const EventText& source) {
  const auto args = {Arg::kGrid, Arg::kBlock, Arg::kRegisters, Arg::kSharedMemory, Arg::kBlocksPerSm, Arg::kOccupancy};
  return launch_shapes_.find_or(key_of(source, args), [&] {
    return append(draft_.recording.launch_shapes,
                  LaunchShape{.grid = triple_of(source[Arg::kGrid]),
                              .block = triple_of(source[Arg::kBlock]),
                              .registers_per_thread = parse_whole(source[Arg::kRegisters]).value_or(0),
                              .shared_memory = parse_whole(source[Arg::kSharedMemory]).value_or(0),
                              .blocks_per_sm = parse_finite(source[Arg::kBlocksPerSm]).value_or(0),
                              .occupancy_percent = parse_finite(source[Arg::kOccupancy]).value_or(0)});
  });
}

Index EventDetails::python_traceback(std::string_view escaped) {
  return tracebacks_.find_or(escaped, [&] {
    const std::string traceback = draft_.recording.strings[text(escaped)];
    std::vector<std::string_view> frames;
    for (const std::string_view line : split(traceback, '\n')) {
      if (!trim(line).empty()) frames.push_back(trim(line));
    }
    std::ranges::reverse(frames);
    return intern_(join(frames, ";"));
  });
}

Index EventDetails::transfer(std::int64_t bytes) {
  const auto [entry, is_new] = transfers_.try_emplace(bytes);
  if (is_new) entry->second = append(draft_.recording.works, CallWork{.bytes = bytes});
  return entry->second;
}

void EventDetails::read(const EventText& source, Event& event) {
  if (source.has(Arg::kCorrelation) || source.has(Arg::kDevice)) {
    if (source.has(Arg::kGrid) || source.has(Arg::kBlocksPerSm)) event.detail = launch_shape(source);
  } else if (source.has(Arg::kInputDims) || source.has(Arg::kNamedShapes) || source.has(Arg::kTypedInputs)) {
    event.detail = signature(source);
  }
  if (!source[Arg::kCallStack].empty()) event.stack = text(source[Arg::kCallStack]);
  if (!source[Arg::kInnermostLastStack].empty()) event.stack = python_traceback(source[Arg::kInnermostLastStack]);
  if (source.has(Arg::kOpName)) event.label = text(source[Arg::kOpName]);
  if (const auto sequence = parse_whole(source[Arg::kSequence]); sequence && *sequence >= 0 && *sequence < kNoIndex) {
    event.sequence = static_cast<Index>(*sequence);
  }

  std::int64_t bytes = parse_whole(source[Arg::kBytes]).value_or(0);
  if (source.has(Arg::kCollective)) {
    event.label = text(source[Arg::kCollective]);
    bytes = work::times(parse_whole(source[Arg::kMessageElements]).value_or(0),
                        profile::element_size(source[Arg::kMessageType]));
  }
  if (bytes > 0) event.work = transfer(bytes);
}

}  // namespace tilecheck::trace
