// The fast way through trace events: simdjson finds the fields, and nothing is copied or decoded.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace tilecheck::trace {

// The entries of `args` that some dialect gives a meaning. Several spellings may share one.
enum class Arg : std::uint8_t {
  kName,
  kCorrelation,
  kExternalId,
  kSequence,
  kDevice,
  kBytes,
  kStartTime,
  kEndTime,
  kCallStack,
  kInnermostLastStack,
  kInputDims,
  kInputTypes,
  kInputValues,
  kNamedShapes,
  kNamedTypes,
  kTypedInputs,
  kTypedOutputs,
  kOpName,
  kGrid,
  kBlock,
  kRegisters,
  kSharedMemory,
  kBlocksPerSm,
  kOccupancy,
  kCollective,
  kMessageElements,
  kMessageType,
  kDeviceType,
  kDeviceId,
  kPlace,
  kAddress,
  kAllocated,
  kReserved,
  kPeakAllocated,
  kPeakReserved,
  kHloOp,
  kStepNumber,
  kKernelDetails,
  kCopyDetails,
  kFillDetails,
  kCount,
};

// One event's fields as they stand in the file: strings lack their quotes but are still escaped.
class EventText {
 public:
  std::string_view phase, category, name, pid, tid, ts, duration, id;

  // Empty if the event lacks it.
  std::string_view operator[](Arg arg) const { return has(arg) ? args_.at(slot(arg)) : std::string_view(); }
  [[nodiscard]] bool has(Arg arg) const { return ((present_ >> slot(arg)) & 1U) != 0; }

  void set(Arg arg, std::string_view text) {
    args_.at(slot(arg)) = text;
    present_ |= std::uint64_t{1} << slot(arg);
  }
  void clear() {
    phase = category = name = pid = tid = ts = duration = id = {};
    present_ = 0;
  }

 private:
  static std::size_t slot(Arg arg) { return static_cast<std::size_t>(arg); }

  std::array<std::string_view, static_cast<std::size_t>(Arg::kCount)> args_;
  std::uint64_t present_ = 0;
};

using EventHandler = std::function<void(const EventText&)>;

class EventParser {
 public:
  EventParser();
  EventParser(const EventParser&) = delete;
  EventParser(EventParser&&) = delete;
  EventParser& operator=(const EventParser&) = delete;
  EventParser& operator=(EventParser&&) = delete;
  ~EventParser();

  // An array ends in this, not in "]". simdjson reads past its last token if unbalanced events use that token up, and
  // no value can use up brackets that only open.
  static constexpr std::string_view kEnd = "[[";

  // Hands on the events of an array until one is malformed, and returns the position after the
  // last good one, or 0. ByteStream::kPadding bytes after the array must be readable.
  std::size_t parse(std::string_view array, const EventHandler& handle);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tilecheck::trace
