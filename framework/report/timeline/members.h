// The members of a timeline's records, said once for the writer, the reader and the JSON Schema.
// A visitor is called with each key and member. A reader leaves a member that is absent as it was.
#pragma once

#include "report/fields.h"
#include "report/timeline/timeline.h"

namespace tilecheck {

constexpr auto words_of(TraceFormat) { return kTraceFormatNames; }
constexpr auto words_of(EventKind) { return kEventKindNames; }
constexpr auto words_of(Stage) { return kStageNames; }

// Lists of these are stored as an object with a list for each member, in which an enum is its position.
template <class T>
concept IsColumnar = std::is_same_v<T, std::vector<Event>> || std::is_same_v<T, std::vector<MemoryEvent>> ||
                     std::is_same_v<T, std::vector<CallWork>>;

void members(auto&& v, Is<Track> auto& r) {
  v("process", r.process);
  v("name", r.name);
  v("pid", r.pid);
  v("device", r.device);
}

void members(auto&& v, Is<Event> auto& r) {
  v("start", r.start);
  v("duration", r.duration);
  v("name", r.name);
  v("track", r.track);
  v("kind", r.kind);
  v("stage", r.stage);
  v("parent", r.parent);
  v("detail", r.detail);
  v("label", r.label);
  v("stack", r.stack);
  v("work", r.work);
  v("sequence", r.sequence);
}

void members(auto&& v, Is<Argument> auto& r) {
  v("name", r.name);
  v("type", r.type);
  v("shapes", r.shapes);
  v("value", r.value);
  v("isOutput", r.is_output);
}

void members(auto&& v, Is<LaunchShape> auto& r) {
  v("grid", r.grid);
  v("block", r.block);
  v("registersPerThread", r.registers_per_thread);
  v("sharedMemory", r.shared_memory);
  v("blocksPerSM", r.blocks_per_sm);
  v("occupancyPercent", r.occupancy_percent);
}

void members(auto&& v, Is<CallWork> auto& r) {
  v("flops", r.flops);
  v("bytes", r.bytes);
  v("isKnown", r.is_known);
  v("isMatrix", r.is_matrix);
}

void members(auto&& v, Is<MemoryEvent> auto& r) {
  v("time", r.time);
  v("device", r.device);
  v("owner", r.owner);
  v("address", r.address);
  v("bytes", r.bytes);
  v("allocated", r.allocated);
  v("reserved", r.reserved);
  v("peakAllocated", r.peak_allocated);
  v("peakReserved", r.peak_reserved);
  v("isReservation", r.is_reservation);
}

void members(auto&& v, Is<DeviceProperties> auto& r) {
  v("id", r.id);
  v("name", r.name);
  v("memory", r.memory);
  v("computeCapability", r.compute_capability);
}

void members(auto&& v, Is<ImportNote> auto& r) {
  v("id", r.id);
  v("text", r.text);
  v("count", r.count);
  v("firstPlace", r.first_place);
  v("isLoss", r.is_loss);
}

void members(auto&& v, Is<Recording> auto& r) {
  v("format", r.format);
  v("worker", r.worker);
  v("span", r.span);
  v("rank", r.rank);
  v("worldSize", r.world_size);
  v("processCpuUse", r.process_cpu_use);
  v("systemCpuUse", r.system_cpu_use);
  v("origin", r.origin);
  v("devices", r.devices);
  v("notes", r.notes);
  v("tracks", r.tracks);
  v("strings", r.strings);
  v("signatures", r.signatures);
  v("launchShapes", r.launch_shapes);
  v("works", r.works);
  v("events", r.events);
  v("memory", r.memory);
}

void members(auto&& v, Is<Timeline> auto& r) { v("recordings", r.recordings); }

}  // namespace tilecheck
