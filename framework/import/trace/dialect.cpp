#include "import/trace/dialect.h"

#include <algorithm>

#include "core/text.h"
#include "import/trace/collector.h"
#include "import/trace/lost_events.h"
#include "import/trace/ranks.h"
#include "import/trace/trace_reader.h"
#include "report/codec.h"

namespace tilecheck::trace {
namespace {

// Written only while the library loads.
std::vector<Dialect>& registered_dialects() {
  static std::vector<Dialect> all;
  return all;
}

const Dialect& likeliest_dialect(const Draft& draft, const Literal& entries) {
  const auto evidence = [&](const Dialect& dialect) { return dialect.evidence(draft, entries); };
  return *std::ranges::max_element(registered_dialects(), {}, evidence);
}

void read_shared_entries(const Literal& entries, Recording& recording) {
  recording.rank = entries["distributedInfo"]["rank"].whole();
  recording.world_size = entries["distributedInfo"]["world_size"].whole();
  recording.origin = std::clamp(entries["baseTimeNanoseconds"].whole().value_or(0), -kLatestTime, kLatestTime);
  for (const std::string_view key : {"deviceProperties", "computeProperties"}) {
    const bool is_old = key == "computeProperties";
    for (const Literal& device : entries[key].items) {
      recording.devices.push_back({.id = device["id"].whole().value_or(0),
                                   .name = device["name"].text,
                                   .memory = device["totalGlobalMem"].whole().value_or(0),
                                   .compute_capability = str_cat(device[is_old ? "major" : "computeMajor"].text, '.',
                                                                 device[is_old ? "minor" : "computeMinor"].text)});
    }
  }
}

Draft read_event_file(const std::string& path, const Dialect* forced) {
  Draft draft;
  Collector collector(draft);
  const Literal entries = read_trace_events(path, [&](const EventText& event) { collector.add(event); }, draft.notes);
  collector.finish();
  const Dialect& dialect = forced != nullptr ? *forced : likeliest_dialect(draft, entries);
  draft.recording.format = dialect.format;
  read_shared_entries(entries, draft.recording);
  dialect.apply(draft, entries);
  if (dialect.format != TraceFormat::kChrome) {
    // The format lets a list stay open, but these profilers always close theirs.
    if (draft.notes.has(Flaw::kUnclosed) && !draft.notes.has(Flaw::kCutShort)) draft.notes.add(Flaw::kCutShort);
    find_lost_times(draft);
  }
  return draft;
}

}  // namespace

DialectRegistration::DialectRegistration(FormatImporter importer, Dialect dialect) {
  registered_dialects().push_back(dialect);
  importer.combines_files = true;
  importer.inflates = true;
  importer.read = [dialect](const SourceFiles& files, const OpenOptions& options) {
    const Dialect* forced = options.format.empty() ? nullptr : &dialect;
    return read_ranks(files, [&](const std::string& path) { return read_event_file(path, forced); });
  };
  const ImporterRegistration registration(std::move(importer));
}

bool starts_like_trace_events(const FileStart& file) {
  if (file.has_json_string(kReportFormat)) return false;
  if (file.text.starts_with('[')) return file.has_json_string("ph");
  // A long header may come before the events.
  const auto has = [&](std::string_view key) { return file.has_json_string(key); };
  return has("traceEvents") || has("systemTraceEvents") || has("stackFrames") ||
         (has("schemaVersion") && (has("distributedInfo") || has("deviceProperties") || has("span_indx")));
}

bool starts_like_paddle(const FileStart& file) {
  return starts_like_trace_events(file) && (file.has_json_string("span_indx") || file.has_json_string("ExtraInfo") ||
                                            file.has_json_string("ProfileStep"));
}

void apply_categories(Draft& draft, std::span<const Category> known, EventKind otherwise) {
  std::vector<Category> meanings;
  for (const std::string& category : draft.categories) {
    const auto found = std::ranges::find(known, to_lower(category), &Category::name);
    meanings.push_back(found == known.end() ? Category{"", otherwise} : *found);
  }
  for (DraftEvent& slice : draft.events) {
    slice.event.kind = slice.is_async ? EventKind::kHostOther : meanings[slice.category].kind;
    slice.event.stage = meanings[slice.category].stage;
  }
}

bool has_category(const Draft& draft, std::initializer_list<std::string_view> names) {
  return std::ranges::find_first_of(draft.categories, names) != draft.categories.end();
}

}  // namespace tilecheck::trace
