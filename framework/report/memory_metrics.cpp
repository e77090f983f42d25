// Metrics of memory, with the buffers that account for them.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/text.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

using TileColumn = std::vector<Bytes> TileRecords::*;

double number(Bytes bytes) { return static_cast<double>(bytes.count()); }
bool has_tiles(const ReportData& report) { return report.compilation && report.compilation->tiles; }

std::string describe_peak(const Compilation& compilation, int step) {
  if (step >= std::ssize(compilation.steps)) return "";
  const StepRecord& record = compilation.steps[step];
  const auto op = std::ranges::find(compilation.ops, record.op, &OpRecord::name);
  return str_cat("The peak is at step ", step, ", ",
                 op == compilation.ops.end() ? record.name : str_cat(op->name, " (", op->type, ")"));
}

// Adds a part for each buffer to which `share` gives some bytes.
void add_buffers(const MetricRequest& request, const std::function<double(const BufferRecord&)>& share,
                 Measurement& result) {
  if (request.detail != Detail::kParts) return;
  const Compilation& compilation = *request.report.compilation;
  std::unordered_map<std::string_view, std::string_view> modules;
  for (const OpRecord& op : compilation.ops) modules[op.name] = op.module;
  for (const BufferRecord& buffer : compilation.buffers) {
    const auto is_its = [&](const std::string& category) { return buffer.category == category; };
    const double bytes = request.query.admits("category", is_its) ? share(buffer) : 0;
    if (bytes == 0) continue;
    std::vector<std::string> notes;
    if (!buffer.type.empty()) notes.push_back(buffer.type);
    if (buffer.always_live) notes.emplace_back("always live");
    if (!buffer.op.empty() && !buffer.name.starts_with(buffer.op))
      notes.push_back((buffer.always_live ? "for " : "from ") + buffer.op);
    result.parts.push_back(
        {buffer.name, bytes, buffer.category, buffer.op, std::string(modules[buffer.op]), join(notes, ", ")});
  }
}

// Of each tile: the column's bytes, or those of the categories that the filters admit.
std::vector<Bytes> admitted_bytes(const MetricRequest& request, TileColumn column) {
  const TileRecords& tiles = *request.report.compilation->tiles;
  if (!request.query.mentions("category")) return tiles.*column;
  std::vector<std::string> known;
  for (const auto& entry : tiles.categories) known.push_back(entry.first);
  for (const Filter& filter : request.query.filters)
    if (filter.key == "category" && !tiles.categories.contains(filter.value))
      request.fail("there is no memory category " + quote(filter.value), suggest(filter.value, known));
  std::vector<Bytes> sums(tiles.with_gaps.size());
  for (const auto& entry : tiles.categories)
    if (request.query.admits("category", [&](const std::string& name) { return name == entry.first; }))
      std::ranges::transform(sums, entry.second, sums.begin(), std::plus());
  return sums;
}

// With `ipu=`, tiles count from the first of that IPU.
std::vector<bool> admitted_tiles(const MetricRequest& request) {
  const TargetRecord& target = *request.report.compilation->target;
  const int all = target.ipus * target.tiles_per_ipu,
            counted = request.query.filter("ipu") ? target.tiles_per_ipu : all;
  const std::vector<bool> ipus = request.admitted_indexes("ipu", target.ipus),
                          tiles = request.admitted_indexes("tile", counted);
  std::vector<bool> admitted(all);
  for (int tile = 0; tile < all; ++tile) admitted[tile] = ipus[tile / target.tiles_per_ipu] && tiles[tile % counted];
  if (std::ranges::count(admitted, true) == 0) request.fail("no tile passes the filters");
  return admitted;
}

// The tiles and the figure that a request's filters pick.
struct TileSelection {
  TileSelection(const MetricRequest& request, TileColumn column)
      : tiles(*request.report.compilation->tiles),
        admitted(admitted_tiles(request)),
        bytes(admitted_bytes(request, column)) {}

  TileRange all() const { return {0, static_cast<int>(admitted.size())}; }

  // The bytes of a buffer that count towards the peaks of the admitted tiles among these.
  double share(const BufferRecord& buffer, TileRange of, bool always_live_only) const {
    if (!buffer.tiles || (!buffer.always_live && (always_live_only || tiles.peak_step.empty()))) return 0;
    const int begin = std::max(of.first, buffer.tiles->first);
    const int end = std::min(of.first + of.count, buffer.tiles->first + buffer.tiles->count);
    int counted = 0;
    for (int tile = begin; tile < end; ++tile)
      counted += admitted[tile] && (buffer.always_live || buffer.live_at(tiles.peak_step[tile])) ? 1 : 0;
    return number(buffer.bytes) * counted / buffer.tiles->count;
  }

  const TileRecords& tiles;
  std::vector<bool> admitted;
  std::vector<Bytes> bytes;
};

MetricSource tile_sum(const char* name, TileColumn column, const char* description) {
  const bool always_live = column == &TileRecords::always_live;
  MetricSource source{
      {.name = name, .unit = Unit::kBytes, .description = description},
      {"ipu", "tile"},
      [=](const ReportData& report) { return has_tiles(report) && !((*report.compilation->tiles).*column).empty(); },
      [=](const MetricRequest& request, Measurement& result) {
        const TileSelection selection(request, column);
        for (std::size_t tile = 0; tile < selection.admitted.size(); ++tile)
          if (selection.admitted[tile]) result.value += number(selection.bytes[tile]);
        add_buffers(
            request, [&](const BufferRecord& b) { return selection.share(b, selection.all(), always_live); }, result);
      }};
  if (!always_live) source.filters.emplace_back("category");
  return source;
}

void measure_fullest_tile(const MetricRequest& request, TileColumn column, Measurement& result) {
  const TileSelection selection(request, column);
  int tile = -1;
  for (int each = 0; each < std::ssize(selection.admitted); ++each)
    if (selection.admitted[each] && (tile < 0 || selection.bytes[each] > selection.bytes[tile])) tile = each;
  result.value = number(selection.bytes[tile]);
  result.place = str_cat("on tile ", tile);
  if (!selection.tiles.peak_step.empty())
    result.context = describe_peak(*request.report.compilation, selection.tiles.peak_step[tile]);
  add_buffers(request, [&](const BufferRecord& buffer) { return selection.share(buffer, {tile, 1}, false); }, result);
  const Bytes gaps = selection.bytes[tile] - selection.tiles.without_gaps[tile];
  if (gaps > Bytes{} && !result.parts.empty())
    result.parts.push_back({"(gaps)", number(gaps), "", "", "", "alignment and fragmentation"});
}

MetricSource fullest_tile(const char* name, TileColumn column, const char* description) {
  return {{.name = name, .unit = Unit::kBytes, .description = description},
          {"ipu", "tile", "category"},
          has_tiles,
          [=](const MetricRequest& request, Measurement& result) { measure_fullest_tile(request, column, result); }};
}

bool has_liveness(const ReportData& report) {
  return report.compilation && (std::ranges::any_of(report.compilation->steps,
                                                    [](const StepRecord& step) { return step.live.has_value(); }) ||
                                !report.compilation->memory_spaces.empty());
}

// Of the named memory space; else of the steps; else of the fullest space.
void measure_peak(const MetricRequest& request, Measurement& result) {
  const Compilation& compilation = *request.report.compilation;
  const auto name = request.query.filter("space");
  const auto step = std::ranges::max_element(compilation.steps, {}, &StepRecord::live);
  MemorySpace space;
  if (name) {
    std::vector<std::string> known;
    for (const MemorySpace& each : compilation.memory_spaces) known.push_back(each.name);
    const auto found = std::ranges::find(compilation.memory_spaces, *name, &MemorySpace::name);
    if (found == compilation.memory_spaces.end())
      request.fail("there is no memory space " + quote(*name), suggest(*name, known));
    space = *found;
  } else if (step != compilation.steps.end() && step->live) {
    space = {.peak = *step->live, .peak_step = static_cast<int>(step - compilation.steps.begin())};
  } else {
    space = *std::ranges::max_element(compilation.memory_spaces, {}, &MemorySpace::peak);
  }
  result.value = number(space.peak);
  if (!space.name.empty()) result.place = "in " + space.name;
  if (space.peak_step) result.context = describe_peak(compilation, *space.peak_step);
  add_buffers(
      request,
      [&](const BufferRecord& buffer) {
        const bool counts = (space.name.empty() || buffer.space == space.name) &&
                            (!space.peak_step || buffer.live_at(*space.peak_step));
        return counts ? number(buffer.bytes) : 0;
      },
      result);
}

// With other categories, or none, it is unknown which buffers are weights.
bool uses_our_categories(const ReportData& report) {
  return report.compilation && std::ranges::any_of(report.compilation->buffers, [](const BufferRecord& buffer) {
           return buffer.category == "weights" || buffer.category == "activations";
         });
}

// With filters, the weights that the selected ops read. One that two modules share counts for each.
void measure_weights(const MetricRequest& request, Measurement& result) {
  const Compilation& compilation = *request.report.compilation;
  const bool by_op = selects_ops(request.query);
  std::unordered_set<std::string_view> owners, read;
  for (const OpRecord* op : by_op ? select_ops(request, compilation.ops, IfNone::kFail) : OpSelection{}) {
    owners.insert(op->name);
    read.insert(op->inputs.begin(), op->inputs.end());
  }
  const auto share = [&](const BufferRecord& buffer) {
    const bool is_selected = !by_op || owners.contains(buffer.op) || read.contains(buffer.name);
    return buffer.category == "weights" && is_selected ? number(buffer.bytes) : 0;
  };
  for (const BufferRecord& buffer : compilation.buffers) result.value += share(buffer);
  add_buffers(request, share, result);
}

MetricSource weight_bytes() {
  return {{.name = "memory.weights", .unit = Unit::kBytes, .description = "bytes of the weights after passes"},
          op_filter_keys(),
          uses_our_categories,
          measure_weights};
}

// The peak over steps, less what is always live.
MetricSource transient_bytes() {
  const auto present = [](const ReportData& report) {
    return has_liveness(report) && report.compilation->memory_spaces.empty() && !report.compilation->buffers.empty();
  };
  const auto measure = [](const MetricRequest& request, Measurement& result) {
    measure_peak(request, result);
    for (const BufferRecord& buffer : request.report.compilation->buffers)
      if (buffer.always_live) result.value -= number(buffer.bytes);
    std::erase_if(result.parts,
                  [](const Contribution& part) { return part.note.find("always live") != std::string::npos; });
  };
  return {{.name = "memory.transient",
           .unit = Unit::kBytes,
           .description = "the most bytes live at one time, apart from weights and code"},
          {},
          present,
          measure};
}

// For a total that a compiler gives outright, beside buffers that take turns in memory and so add up to more.
MetricSource listed_buffers(const char* name, bool temporaries_only) {
  const auto present = [name](const ReportData& report) {
    return report.metrics.contains(name) && report.compilation && !report.compilation->buffers.empty();
  };
  const auto measure = [temporaries_only](const MetricRequest& request, Measurement& result) {
    const auto share = [&](const BufferRecord& buffer) {
      return temporaries_only && buffer.always_live ? 0 : number(buffer.bytes);
    };
    add_buffers(request, share, result);
    result.context = temporaries_only ? "The largest temporaries are" : "The largest buffers are";
  };
  return {{.name = name, .unit = Unit::kBytes}, {}, present, measure};
}

}  // namespace

void add_memory_metrics(MetricSources& sources) {
  sources.push_back(tile_sum("memory.total", &TileRecords::without_gaps,
                             "bytes over all tiles: always-live plus each tile's own peak"));
  sources.push_back(tile_sum("memory.always_live", &TileRecords::always_live,
                             "bytes over all tiles that are held for the whole run"));
  sources.push_back(
      fullest_tile("memory.max_tile", &TileRecords::with_gaps, "the fullest tile as placed, which decides fit"));
  sources.push_back(fullest_tile("memory.max_tile_no_gaps", &TileRecords::without_gaps,
                                 "the fullest tile without alignment and fragmentation"));
  sources.push_back({{.name = "memory.peak", .unit = Unit::kBytes, .description = "the most bytes live at one time"},
                     {"space"},
                     has_liveness,
                     measure_peak});
  sources.push_back(weight_bytes());
  sources.push_back(transient_bytes());
  sources.push_back(listed_buffers("memory.peak", false));
  sources.push_back(listed_buffers("memory.transient", true));
}

}  // namespace tilecheck
