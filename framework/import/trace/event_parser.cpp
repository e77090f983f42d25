#include "import/trace/event_parser.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "core/checked_simdjson.h"
#include "import/byte_stream.h"
#include "import/trace/tokens.h"

namespace tilecheck::trace {
namespace {

namespace json = simdjson::ondemand;

static_assert(ByteStream::kPadding >= simdjson::SIMDJSON_PADDING + EventParser::kEnd.size());

struct ArgKey {
  std::string_view key;
  Arg arg;
};

constexpr auto kArgKeys = std::to_array<ArgKey>({
    {"name", Arg::kName},
    {"correlation", Arg::kCorrelation},
    {"correlation id", Arg::kCorrelation},
    {"External id", Arg::kExternalId},
    {"external id", Arg::kExternalId},
    {"Sequence number", Arg::kSequence},
    {"device", Arg::kDevice},
    {"bytes", Arg::kBytes},
    {"Bytes", Arg::kBytes},
    {"increase_bytes", Arg::kBytes},
    {"start_time", Arg::kStartTime},
    {"end_time", Arg::kEndTime},
    {"Call stack", Arg::kCallStack},
    {"callstack", Arg::kInnermostLastStack},
    {"Input Dims", Arg::kInputDims},
    {"Input dims", Arg::kInputDims},
    {"Input type", Arg::kInputTypes},
    {"Concrete Inputs", Arg::kInputValues},
    {"input_shapes", Arg::kNamedShapes},
    {"input_dtypes", Arg::kNamedTypes},
    {"input_type_shape", Arg::kTypedInputs},
    {"output_type_shape", Arg::kTypedOutputs},
    {"op_name", Arg::kOpName},
    {"grid", Arg::kGrid},
    {"block", Arg::kBlock},
    {"registers per thread", Arg::kRegisters},
    {"shared memory", Arg::kSharedMemory},
    {"blocks per SM", Arg::kBlocksPerSm},
    {"est. achieved occupancy %", Arg::kOccupancy},
    {"theoretical achieved occupancy %", Arg::kOccupancy},
    {"Collective name", Arg::kCollective},
    {"In msg nelems", Arg::kMessageElements},
    {"dtype", Arg::kMessageType},
    {"Device Type", Arg::kDeviceType},
    {"Device Id", Arg::kDeviceId},
    {"place", Arg::kPlace},
    {"Addr", Arg::kAddress},
    {"addr", Arg::kAddress},
    {"Total Allocated", Arg::kAllocated},
    {"current_allocated", Arg::kAllocated},
    {"Total Reserved", Arg::kReserved},
    {"current_reserved", Arg::kReserved},
    {"peak_allocated", Arg::kPeakAllocated},
    {"peak_reserved", Arg::kPeakReserved},
    {"correlation_id", Arg::kCorrelation},
    {"hlo_op", Arg::kHloOp},
    {"step_num", Arg::kStepNumber},
    {"kernel_details", Arg::kKernelDetails},
    {"memcpy_details", Arg::kCopyDetails},
    {"memset_details", Arg::kFillDetails},
});

// Finds a key's meaning with few comparisons: keys are filed by their length.
class ArgTable {
 public:
  ArgTable() {
    for (const ArgKey& entry : kArgKeys) {
      by_length_.resize(std::max(by_length_.size(), entry.key.size() + 1));
      by_length_[entry.key.size()].push_back(entry);
    }
  }

  [[nodiscard]] std::optional<Arg> find(std::string_view key) const {
    if (key.size() >= by_length_.size()) return std::nullopt;
    for (const ArgKey& entry : by_length_[key.size()]) {
      if (entry.key.front() == key.front() && entry.key == key) return entry.arg;
    }
    return std::nullopt;
  }

 private:
  std::vector<std::vector<ArgKey>> by_length_;
};

// simdjson 3.0 gives only a key's start. Its end is the last quote before the value.
std::string_view key_of(json::field& field) {
  const char* start = field.key().raw();
  const std::string_view until_value(start, field.value().raw_json_token().data() - start);
  return until_value.substr(0, until_value.rfind('"'));
}

bool read_text(json::value& value, std::string_view& text) {
  text = value.raw_json_token();
  if (!text.starts_with('[') && !text.starts_with('{')) {
    text = bare(text);
    return true;
  }
  // The text that simdjson 3.0 returns for a container runs on past it, so only its skipping is used.
  const char* start = text.data();
  const char* end = nullptr;
  if (simdjson::to_json_string(value).error() != simdjson::SUCCESS ||
      value.current_location().get(end) != simdjson::SUCCESS)
    return false;
  text = bare({start, end});
  return true;
}

bool read_args(json::value& value, const ArgTable& table, EventText& event) {
  if (!value.raw_json_token().starts_with('{')) return true;
  json::object args;
  if (value.get_object().get(args) != simdjson::SUCCESS) return false;
  for (auto entry : args) {
    if (entry.error() != simdjson::SUCCESS) return false;
    json::field& field = entry.value_unsafe();
    if (const auto arg = table.find(key_of(field))) {
      std::string_view text;
      if (!read_text(field.value(), text)) return false;
      event.set(*arg, text);
    }
  }
  return true;
}

std::string_view* member_for(std::string_view key, EventText& event) {
  if (key.size() == 2) {
    if (key == "ph") return &event.phase;
    if (key == "ts") return &event.ts;
    if (key == "id") return &event.id;
  } else if (key.size() == 3) {
    if (key == "cat") return &event.category;
    if (key == "pid") return &event.pid;
    if (key == "tid") return &event.tid;
    if (key == "dur") return &event.duration;
    if (key == "id2") return &event.id;
  } else if (key == "name") {
    return &event.name;
  }
  return nullptr;
}

bool read_event(json::object& object, const ArgTable& table, EventText& event) {
  event.clear();
  for (auto entry : object) {
    if (entry.error() != simdjson::SUCCESS) return false;
    json::field& field = entry.value_unsafe();
    const std::string_view key = key_of(field);
    if (std::string_view* member = member_for(key, event)) {
      if (!read_text(field.value(), *member)) return false;
    } else if (key == "args" && !read_args(field.value(), table, event)) {
      return false;
    }
  }
  return true;
}

}  // namespace

struct EventParser::State {
  json::parser parser;
  ArgTable args;
};

EventParser::EventParser() : state_(std::make_unique<State>()) {}
EventParser::~EventParser() = default;

// simdjson is fast only when inlined, which the compiler stops doing in a unit as large as this folder.
[[gnu::flatten]] std::size_t EventParser::parse(std::string_view array, const EventHandler& handle) {
  json::document document;
  json::value root;  // As a value, since a document insists on a closing bracket.
  json::array events;
  const std::size_t readable = array.size() + simdjson::SIMDJSON_PADDING;
  if (state_->parser.iterate(array, readable).get(document) != simdjson::SUCCESS ||
      document.get_value().get(root) != simdjson::SUCCESS || root.get_array().get(events) != simdjson::SUCCESS) {
    return 0;
  }
  std::size_t done = 0;
  EventText event;
  for (auto element : events) {
    json::object object;
    const char* end = nullptr;
    if (element.get_object().get(object) != simdjson::SUCCESS || !read_event(object, state_->args, event) ||
        document.current_location().get(end) != simdjson::SUCCESS) {
      break;
    }
    handle(event);
    done = static_cast<std::size_t>(end - array.data());
  }
  return done;
}

}  // namespace tilecheck::trace
