// How labels, series and reports stand in the tables, and the digests by which runs and reports are known.
#pragma once

#include <tilecheck/report.h>

#include "history/series.h"
#include "history/store/connection.h"

namespace tilecheck::history {

// With "\xNN" for the bytes that PostgreSQL's text cannot hold. Text that is already so stays the same.
std::string storable(std::string_view text);

std::string encode_labels(const Labels& labels);
Labels decode_labels(const std::string& json, const std::string& origin);

// The hash is part of the format: stored runs are known by it, and what went into it is not all stored.
std::string digest_of(std::string_view text);
std::string digest_of(const Run& run);

inline constexpr const char* kSeriesColumns =
    "id, model, device, config, tags, metric, unit, figures, better, exact, minor";
Series series_at(const Row& row, const std::string& origin);
SqlValues series_row(const Series& series);

PackedReport pack_report(const Report& report, const std::string& origin);
Report unpack_report(const PackedReport& packed, const std::string& origin);

}  // namespace tilecheck::history
