// The dialects of Chrome's trace-event JSON. Each is a file that defines a DialectRegistration.
#pragma once

#include <span>

#include "import/importer.h"
#include "import/trace/draft.h"
#include "import/trace/literal.h"

namespace tilecheck::trace {

// What a whole file shows of a dialect, weakest first.
enum class Evidence : std::uint8_t {
  kNone,
  kEventFormat,       // It is a list of trace events.
  kSharedCategories,  // Its events have categories that other profilers use too.
  kOwnEvents,
  kSharedHeader,  // It has entries beside its events that another profiler copied.
  kOwnHeader,
};

// `entries` are the members of the file's object beside its events; kNone for a bare array.
struct Dialect {
  TraceFormat format = TraceFormat::kChrome;
  Evidence (*evidence)(const Draft& draft, const Literal& entries) = nullptr;
  // Gives each event its kind, and reads the entries that only this dialect has.
  void (*apply)(Draft& draft, const Literal& entries) = nullptr;
};

// Registers an importer that reads the files as ranks. A trimmed trace may show its dialect only far from its start, so
// unless --format-in names one, the dialect with the strongest evidence in the whole file reads it.
struct DialectRegistration {
  DialectRegistration(FormatImporter importer, Dialect dialect);
};

// Whether it starts as a list of trace events does, or as an object that holds one.
bool starts_like_trace_events(const FileStart& file);
bool starts_like_paddle(const FileStart& file);  // Whose header and categories are much like PyTorch's.

struct Category {
  std::string_view name;  // In lower case.
  EventKind kind;
  Stage stage = Stage::kOther;
};

void apply_categories(Draft& draft, std::span<const Category> known, EventKind otherwise);
bool has_category(const Draft& draft, std::initializer_list<std::string_view> names);

}  // namespace tilecheck::trace
