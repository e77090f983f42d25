// What PyProf's parse stage prints: a Python literal for each kernel, with the markers of the call that launched it.
//
// Each call becomes an operator inside ranges for its layers. Records without times are laid end to end.
#include <algorithm>

#include <tilecheck/error.h>
#include "core/text.h"
#include "import/byte_stream.h"
#include "import/trace/literal.h"
#include "import/trace/pyprof_marker.h"
#include "import/trace/ranks.h"
#include "import/trace/tokens.h"
#include "profile/interner.h"

namespace tilecheck::trace {
namespace {

constexpr std::size_t kLongestRecord = std::size_t{1} << 20;

// Many fields are lists with an entry for each enclosing call. The first is the one that the user made.
const Literal& outermost(const Literal& field) { return field.items.empty() ? field : field.items.front(); }

Index index_of(const Literal& field) {
  const std::int64_t value = outermost(field).whole().value_or(-1);
  return value >= 0 && value < kNoIndex ? static_cast<Index>(value) : kNoIndex;
}

std::array<std::int64_t, 3> triple_in(const Literal& field) {
  std::vector<std::int64_t> values = field.wholes().value_or(std::vector<std::int64_t>{});
  values.resize(3);
  return {values[0], values[1], values[2]};
}

class PyProfReader {
 public:
  PyProfReader() { draft_.recording.format = TraceFormat::kPyProf; }

  // False if the record is not a kernel's.
  bool add(const Literal& record) {
    const auto duration = record["kDuration"].whole();
    const Nanoseconds start = record["kStartTime"].whole().value_or(now_);
    if (!duration || *duration < 0 || start < 0 || *duration > kLatestTime - start) return false;
    now_ = start + *duration;
    if (call_ == nullptr || record["subSeqId"].whole().value_or(0) == 0) begin_call(record, start);
    for (DraftEvent* open : layers_) open->event.duration = std::max<Nanoseconds>(now_ - open->event.start, 0);
    call_->event.duration = std::max<Nanoseconds>(now_ - call_->event.start, 0);

    const std::string& name = record[record["kLongName"].text.empty() ? "kShortName" : "kLongName"].text;
    DraftEvent& kernel =
        add_event(EventKind::kKernel, name, start, thread(record["device"].text, record["stream"].text));
    kernel.event.duration = *duration;
    kernel.event.sequence = index_of(record["altSeqId"]);
    kernel.event.detail = launch_shapes_.find_or(record["grid"].to_string() + record["block"].to_string(), [&] {
      return append(draft_.recording.launch_shapes, LaunchShape{triple_in(record["grid"]), triple_in(record["block"])});
    });
    kernel.correlation = call_->correlation;
    return true;
  }

  Draft& draft() { return draft_; }

 private:
  Index thread(const std::string& pid, const std::string& tid) {
    return threads_.find_or(pid + "/" + tid,
                            [&] { return append(draft_.threads, DraftThread{.pid = pid, .tid = tid}); });
  }

  DraftEvent& add_event(EventKind kind, std::string_view name, Nanoseconds start, Index thread) {
    return draft_.events.emplace_back(
        DraftEvent{.event = {.start = start, .name = intern_(name), .track = thread, .kind = kind}});
  }

  void begin_call(const Literal& record, Nanoseconds start) {
    const Index host = thread("host", record["tid"].text);
    layers_.clear();
    for (const Literal& layer : record["layer"].items) {
      layers_.push_back(&add_event(EventKind::kRange, layer.text, start, host));
    }
    const std::string& text = outermost(record["marker"]).text;
    const Literal marker = parse_python_literal(text).value_or(Literal{});
    if (!text.empty() && marker.items.empty()) draft_.notes.add(Flaw::kUnreadableShapes, quote(text));
    const auto field = [&](std::string_view key) {
      return marker[key].text.empty() ? outermost(record[key]).text : marker[key].text;
    };

    call_ = &add_event(EventKind::kOperator, field("op"), start, host);
    call_->correlation = static_cast<std::int64_t>(draft_.events.size());
    Event& call = call_->event;
    call.label = intern_(field("mod"));
    call.sequence = index_of(record["seqId"]);
    if (!marker.items.empty()) {
      call.detail =
          signatures_.find_or(text, [&] { return append(draft_.recording.signatures, signature_of(marker)); });
    }
    if (!record["trace"].items.empty()) call.stack = intern_(stack_of(record["trace"]));

    if (record["dir"].text == "bprop") {
      const auto forward = forward_calls_.find(call.sequence);
      make_backward(call, forward == forward_calls_.end() ? call : forward->second, draft_.recording, intern_);
    } else {
      for (const Literal& sequence : record["seqId"].items) forward_calls_[index_of(sequence)] = call;
      if (const Index other = index_of(record["altSeqId"]); other != kNoIndex) forward_calls_.try_emplace(other, call);
    }
  }

  Draft draft_;
  Interner intern_{draft_.recording.strings};
  TextCache threads_, signatures_, launch_shapes_;
  std::map<Index, Event> forward_calls_;
  std::vector<DraftEvent*> layers_;
  DraftEvent* call_ = nullptr;
  Nanoseconds now_ = 0;
};

std::string_view next_line(ByteStream& stream) {
  stream.skip(" \t\r\n\xEF\xBB\xBF");
  std::string_view text = stream.peek(1);
  if (text.find('\n') == std::string_view::npos) text = stream.peek(kLongestRecord);
  return text.substr(0, text.find('\n'));
}

bool starts_like_pyprof(const FileStart& file) {
  return file.text.starts_with("{'") && file.text.find("'kDuration'") != std::string_view::npos;
}

Draft read_pyprof(const std::string& path) {
  ByteStream stream(path);
  PyProfReader reader;
  for (std::string_view line = next_line(stream); !line.empty(); line = next_line(stream)) {
    const auto record = parse_python_literal(clean_utf8(line));
    if (!record || !reader.add(*record)) reader.draft().notes.add(Flaw::kMalformedEvent, stream.place());
    stream.consume(line.size());
  }
  if (stream.was_cut_short()) reader.draft().notes.add(Flaw::kCutShort, stream.place());
  return std::move(reader.draft());
}

const ImporterRegistration kPyProf({
    .name = "pyprof",
    .summary = "a list of kernels from PyProf",
    .recognises = starts_like_pyprof,
    .read = [](const SourceFiles& files, const OpenOptions& /*options*/) { return read_ranks(files, read_pyprof); },
    .combines_files = true,
    .inflates = true,
});

}  // namespace

}  // namespace tilecheck::trace
