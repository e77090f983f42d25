#include "history/store/rows.h"

#include <tilecheck/error.h>
#include <zlib.h>

#include "core/random.h"
#include "core/text.h"
#include "core/tree.h"
#include "core/tree_writer.h"
#include "report/codec.h"

namespace tilecheck::history {
namespace {

constexpr uLongf kLargestPackedReport = 400 << 20;  // Both databases stop at a gigabyte, some of it in transit.

}  // namespace

std::string storable(std::string_view text) { return replace_all(clean_utf8(text), {"\0", 1}, "\\x00"); }

std::string encode_labels(const Labels& labels) {
  TreeWriter out(TreeFormat::kJsonLine);
  out.begin_object();
  for (const auto& [name, value] : labels) out.field(name, value);
  return std::string(trim(out.end().take()));
}

Labels decode_labels(const std::string& json, const std::string& origin) {
  Labels labels;
  if (json == "{}") return labels;
  const Tree tree = Tree::from_json(json, origin);
  for (const auto& [name, value] : tree.root().members()) labels[std::string(name)] = value.as_string();
  return labels;
}

std::string digest_of(std::string_view text) { return fmt::format("{:016x}-{}", stable_hash(text), text.size()); }

// The file's name is left out: the same run from another folder is the same run.
std::string digest_of(const Run& run) {
  std::string text = str_cat(run.commit, '\0', run.branch, '\0', run.time ? to_iso(*run.time) : "", '\0', run.sequence,
                             '\0', encode_labels(run.versions));
  for (const Result& result : run.results) {
    if (result.metric == kRanksMetric) continue;  // The first release did not store it, and its runs stay known.
    const std::string& unit = result.traits.former_unit.empty() ? result.traits.unit : result.traits.former_unit;
    text += str_cat('\0', to_string(result.subject), '\0', result.metric, '\0', unit, '\0',
                    result.value ? str_cat(*result.value) : "failed");
  }
  return digest_of(text);
}

Series series_at(const Row& row, const std::string& origin) {
  Series series{row.integer(0),
                {row.text(1), row.text(2), row.text(3), decode_labels(row.text(4), origin)},
                row.text(5),
                {.unit = row.text(6), .figures = row.text(7), .minor = row.integer(10) != 0}};
  if (!row.is_null(8)) series.traits.better = parse_better(row.text(8), origin);
  if (!row.is_null(9)) series.traits.exact = row.integer(9) != 0;
  return series;
}

SqlValues series_row(const Series& series) {
  const Subject& subject = series.subject;
  const MetricTraits& traits = series.traits;
  return {series.id,
          subject.model,
          subject.device,
          subject.config,
          encode_labels(subject.tags),
          series.metric,
          traits.unit,
          traits.figures,
          traits.better ? SqlValue(direction_word(*traits.better)) : Null(),
          traits.exact ? SqlValue(std::int64_t{*traits.exact}) : Null(),
          std::int64_t{traits.minor}};
}

PackedReport pack_report(const Report& report, const std::string& origin) {
  const std::string cbor = report.to_cbor();
  uLongf size = compressBound(cbor.size());
  PackedReport packed{digest_of(cbor), std::ssize(cbor), std::string(size, '\0')};
  const int status = compress(reinterpret_cast<Bytef*>(packed.deflated.data()), &size,
                              reinterpret_cast<const Bytef*>(cbor.data()), cbor.size());
  if (status != Z_OK || packed.size > kMaxReportBytes || size > kLargestPackedReport)
    throw InputError({.where = origin,
                      .what = "is too large to keep: the limit is 1 GiB as CBOR, and 400 MiB compressed",
                      .fix = "add it without --keep-reports"});
  packed.deflated.resize(size);
  packed.deflated.shrink_to_fit();
  return packed;
}

Report unpack_report(const PackedReport& packed, const std::string& origin) {
  std::string cbor(static_cast<std::size_t>(std::clamp<std::int64_t>(packed.size, 0, kMaxReportBytes)), '\0');
  uLongf size = cbor.size();
  if (uncompress(reinterpret_cast<Bytef*>(cbor.data()), &size, reinterpret_cast<const Bytef*>(packed.deflated.data()),
                 packed.deflated.size()) != Z_OK)
    throw InputError({.where = origin, .what = "the kept report is damaged", .fix = "restore the history's backup"});
  return Report::decode(cbor, origin);
}

}  // namespace tilecheck::history
