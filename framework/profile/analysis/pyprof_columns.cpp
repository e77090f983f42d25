#include "profile/analysis/pyprof_columns.h"

#include <algorithm>
#include <map>

#include "core/text.h"
#include "profile/analysis/operators.h"
#include "profile/work/operator_cost.h"
#include "report/timeline/kernel_names.h"
#include "tilecheck/error.h"

namespace tilecheck::profile {
namespace {

struct KernelRecord {
  const Recording& recording;
  const KernelNames& tensor_core_names;
  const Event& kernel;
  const Event* call;  // The outermost operator with known work, or else the innermost; null without a launch.
  std::size_t position;
  std::int64_t position_in_call;

  std::string text(Index index) const { return index == kNoIndex ? "" : recording.strings[index]; }
  std::string of_call(Index Event::* member) const { return call == nullptr ? "" : text(call->*member); }
};

using Record = const KernelRecord&;

std::string number_or_blank(Index number) { return number == kNoIndex ? "" : std::to_string(number); }

std::string layers(Record record) {
  std::vector<std::string_view> names;
  for (Index at = record.kernel.parent; at != kNoIndex; at = record.recording.events[at].parent) {
    const Event& event = record.recording.events[at];
    if (event.kind == EventKind::kRange) names.insert(names.begin(), record.recording.name_of(event));
  }
  return join(names, ":");
}

std::string op_name(Record record) {
  const std::string name = record.of_call(&Event::name);
  const TraceFormat format = record.recording.format;
  const bool is_of_marker =
      format == TraceFormat::kPyProf || (is_cuda_profile(format) && !record.of_call(&Event::label).empty());
  const bool was_renamed = is_of_marker && name.ends_with("Backward");
  return was_renamed ? name.substr(0, name.size() - 8) : name;
}

std::string parameters(Record record) {
  if (record.call == nullptr || record.call->detail == kNoIndex) return "";
  const Signature& signature = record.recording.signatures[record.call->detail];
  const auto cost = operator_cost(record.of_call(&Event::name), signature);
  const std::string sizes = cost && !cost->parameters.empty()
                                ? cost->parameters
                                : "T=" + replace_all(join(describe_shapes(signature), ","), " ", "");
  return signature.empty() || signature.front().type.empty() ? sizes : str_cat(sizes, ",type=", signature.front().type);
}

std::string tensor_cores(Record record) {
  const TensorCoreUse use = record.tensor_core_names.tensor_core_use(record.recording.name_of(record.kernel));
  if (use == TensorCoreUse::kYes) return "1";
  const bool could_use = record.kernel.work != kNoIndex && record.recording.works[record.kernel.work].is_matrix;
  return could_use && use == TensorCoreUse::kNo ? "0" : "";
}

template <auto kMember>
std::string launch_size(Record record) {
  return record.kernel.detail == kNoIndex ? ""
                                          : join(record.recording.launch_shapes[record.kernel.detail].*kMember, ",");
}

template <auto kMember>
std::string work_figure(Record record) {
  return record.kernel.work == kNoIndex ? "" : std::to_string(record.recording.works[record.kernel.work].*kMember);
}

std::string track_name(Record record, const Event* event) {
  if (event == nullptr) return "";
  const std::vector<std::string_view> words = split(record.recording.tracks[event->track].name, ' ');
  return std::string(words[words.size() > 1 ? 1 : 0]);
}

struct Column {
  std::string_view option;
  std::string_view header;
  std::string (*cell)(Record);
};

constexpr auto kColumns = std::to_array<Column>({
    {"idx", "Idx", [](Record r) { return std::to_string(r.position + 1); }},
    {"seq", "SeqId", [](Record r) { return number_or_blank(r.call == nullptr ? kNoIndex : r.call->sequence); }},
    {"altseq", "AltSeqId", [](Record r) { return number_or_blank(r.kernel.sequence); }},
    {"tid", "TId", [](Record r) { return track_name(r, r.call); }},
    {"layer", "Layer", layers},
    {"trace", "Trace", [](Record r) { return r.of_call(&Event::stack); }},
    {"dir", "Direction", [](Record r) { return std::string(r.kernel.stage == Stage::kBackward ? "bprop" : "fprop"); }},
    {"sub", "Sub", [](Record r) { return std::to_string(r.position_in_call); }},
    {"mod", "Module", [](Record r) { return r.of_call(&Event::label); }},
    {"op", "Op", op_name},
    {"kernel", "Kernel", [](Record r) { return short_kernel_name(r.recording.name_of(r.kernel)); }},
    {"params", "Params", parameters},
    {"sil", "Sil(ns)", [](Record r) { return std::to_string(r.kernel.duration); }},
    {"tc", "TC", tensor_cores},
    {"device", "Device",
     [](Record r) { return std::to_string(r.recording.tracks[r.kernel.track].device.value_or(0)); }},
    {"stream", "Stream", [](Record r) { return track_name(r, &r.kernel); }},
    {"grid", "Grid", launch_size<&LaunchShape::grid>},
    {"block", "Block", launch_size<&LaunchShape::block>},
    {"flops", "FLOPs", work_figure<&CallWork::flops>},
    {"bytes", "Bytes", work_figure<&CallWork::bytes>},
});

const Column& find_column(const std::string& option) {
  const auto* column = std::ranges::find(kColumns, to_lower(trim(option)), &Column::option);
  if (column != kColumns.end()) return *column;
  std::vector<std::string> options;
  for (const Column& known : kColumns) options.emplace_back(known.option);
  throw InputError({.what = "there is no column " + quote(option), .fix = suggest(option, options)});
}

const Event* call_of(const Recording& recording, const Event& kernel) {
  const Event* call = nullptr;
  for (Index at = kernel.parent; at != kNoIndex; at = recording.events[at].parent) {
    const Event& event = recording.events[at];
    if (event.kind != EventKind::kOperator) continue;
    if (call == nullptr || (event.work != kNoIndex && recording.works[event.work].is_known)) call = &event;
  }
  return call;
}

}  // namespace

std::vector<std::vector<std::string>> pyprof_table(const Recording& recording,
                                                   const std::vector<std::string>& columns) {
  std::vector<const Column*> chosen;
  std::vector<std::vector<std::string>> rows(1);
  for (const std::string& option : columns) {
    chosen.push_back(&find_column(option));
    rows.front().emplace_back(chosen.back()->header);
  }
  std::vector<const Event*> kernels;
  for (const Event& event : recording.events) {
    if (event.kind == EventKind::kKernel) kernels.push_back(&event);
  }
  std::ranges::stable_sort(kernels, {}, &Event::start);

  const KernelNames names = KernelNames::current();
  std::map<const Event*, std::int64_t> launched;
  for (const Event* kernel : kernels) {
    const Event* call = call_of(recording, *kernel);
    const KernelRecord record = {recording, names,           *kernel,
                                 call,      rows.size() - 1, call == nullptr ? 0 : launched[call]++};
    rows.emplace_back();
    for (const Column* column : chosen) {
      const std::string cell = column->cell(record);
      rows.back().push_back(cell.empty() ? "-" : cell);
    }
  }
  return rows;
}

}  // namespace tilecheck::profile
