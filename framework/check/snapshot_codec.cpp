// Snapshots to and from their JSON file.
#include <algorithm>
#include <array>

#include "check/snapshot.h"
#include "core/files.h"
#include "core/text.h"
#include "core/tree.h"
#include "core/tree_writer.h"
#include "import/importer.h"
#include "import/input_file.h"
#include "model/python_entry.h"
#include "report/fields.h"

namespace tilecheck {
namespace {

constexpr std::string_view kFormat = "tilecheck-snapshot";
constexpr int kSnapshotVersion = 1;
constexpr const char* kSnapshotImporter = "snapshot";

const ImporterRegistration kSnapshotFormat({
    .name = kSnapshotImporter,
    .recognises = [](const FileStart& file) { return file.has_json_string(kFormat); },
    .refusal = {.what = "is a snapshot, not a whole report", .fix = "give it to `tilecheck diff`, or to --baseline"},
});

template <class Enum>
std::string_view word_of(Enum value) {
  return words_of(value).at(static_cast<std::size_t>(value));
}

template <class Enum>
void read_word(const Field& object, std::string_view key, Enum& value) {
  const auto field = object.find(key);
  if (!field) return;
  const auto words = words_of(value);
  const auto found = std::find(words.begin(), words.end(), field->as_string());
  if (found == words.end()) field->fail("unknown " + std::string(key), "use one of " + join(words, ", "));
  value = static_cast<Enum>(found - words.begin());
}

void write_text(TreeWriter& out, std::string_view key, const std::string& text) {
  if (!text.empty()) out.field(key, text);
}

std::string read_text(const Field& object, std::string_view key) {
  const auto field = object.find(key);
  return field ? std::string(field->as_string()) : "";
}

std::string device_line(const Snapshot& snapshot) {
  TreeWriter out(TreeFormat::kJsonLine);
  out.begin_object().field("name", snapshot.device.name).field("figures", word_of(snapshot.device.figures));
  write_text(out, "target", snapshot.target);
  if (!snapshot.sizes.empty()) {
    out.key("sizes").begin_object();
    for (const auto& [option, shape] : snapshot.sizes) out.key(option).list(shape);
    out.end();
  }
  if (snapshot.ranks > 0) out.field("ranks", snapshot.ranks);
  if (snapshot.losses > 0) out.field("skipped", snapshot.losses);
  if (std::ranges::any_of(snapshot.metrics, [](const SnapshotMetric& metric) { return !metric.info.exact; }))
    write_text(out, "hardware", snapshot.device.hardware);
  if (!snapshot.fits) out.field("fits", false);
  if (snapshot.has_origins) out.field("origins", true);
  if (const auto versions = compiler_versions(snapshot.device); !versions.empty()) {
    out.key("versions").begin_object();
    for (const auto& [tool, version] : versions) out.field(tool, version);
    out.end();
  }
  return out.end().take();
}

std::string line_of(const SnapshotMetric& metric) {
  TreeWriter out(TreeFormat::kJsonLine);
  out.begin_object().field("name", metric.info.name);
  out.field("value", metric.value);
  if (metric.info.unit != Unit::kCount) out.field("unit", word_of(metric.info.unit));
  write_text(out, "unitLabel", metric.info.unit_label);
  if (metric.info.better != Better::kLower) out.field("better", word_of(metric.info.better));
  if (!metric.info.exact) out.field("exact", false);
  if (!metric.samples.empty()) out.key("samples").list(metric.samples);
  return out.end().take();
}

std::string line_of(const SnapshotRow& row) {
  TreeWriter out(TreeFormat::kJsonLine);
  out.begin_object().field(row.is_op ? "op" : "part", row.name);
  write_text(out, "type", row.type);
  write_text(out, "module", row.module);
  write_text(out, "result", row.result);
  write_text(out, "dtype", row.dtype);
  if (!row.sources.empty()) out.key("sources").list(row.sources);
  out.key("shares").begin_object();
  for (const auto& [query, share] : row.shares) out.field(query, share);
  return out.end().end().take();
}

template <class Item>
std::string array_of(const std::vector<Item>& items) {
  std::string text = "[";
  for (const Item& item : items) text += str_cat(&item == items.data() ? "" : ",", "\n    ", trim(line_of(item)));
  return text + "\n  ]";
}

SnapshotMetric read_metric(const Field& field) {
  SnapshotMetric metric{{.name = std::string(field["name"].as_string()), .unit_label = read_text(field, "unitLabel")},
                        field["value"].as_number()};
  read_word(field, "unit", metric.info.unit);
  read_word(field, "better", metric.info.better);
  if (const auto exact = field.find("exact")) metric.info.exact = exact->as_bool();
  if (const auto samples = field.find("samples")) metric.samples = samples->as_numbers();
  return metric;
}

SnapshotRow read_row(const Field& field) {
  const bool is_op = !field.find("part");
  SnapshotRow row{std::string(field[is_op ? "op" : "part"].as_string()), read_text(field, "type"),
                  read_text(field, "module"), read_text(field, "result"), is_op};
  row.dtype = read_text(field, "dtype");
  if (const auto sources = field.find("sources")) row.sources = sources->as_strings();
  for (const auto& [query, share] : field["shares"].members()) row.shares[std::string(query)] = share.as_number();
  return row;
}

}  // namespace

std::string encode_snapshot(const Snapshot& snapshot) {
  return fmt::format(
      "{{\n  \"format\": \"{}\",\n  \"version\": {},\n  \"device\": {},\n  \"metrics\": {},\n  \"rows\": {}\n}}\n",
      kFormat, kSnapshotVersion, trim(device_line(snapshot)), array_of(snapshot.metrics), array_of(snapshot.rows));
}

Snapshot decode_snapshot(std::string_view text, const std::string& origin) {
  if (text.find("\n<<<<<<< ") != std::string_view::npos)
    throw InputError({.where = origin, .what = "holds a merge conflict", .fix = "write the snapshot again"});
  const Tree tree = Tree::from_json(text, origin);
  const Field root = tree.root();
  if (read_text(root, "format") != kFormat) root.fail("is not a tilecheck snapshot");
  if (const std::int64_t version = root["version"].as_integer(); version < 1 || version > kSnapshotVersion)
    root["version"].fail(str_cat("this tilecheck reads snapshots of version ", kSnapshotVersion), "upgrade tilecheck");
  const Field device = root["device"];
  Snapshot snapshot{{.name = read_text(device, "name"), .hardware = read_text(device, "hardware")},
                    read_text(device, "target")};
  read_word(device, "figures", snapshot.device.figures);
  if (const auto sizes = device.find("sizes"))
    for (const auto& [option, shape] : sizes->members())
      for (const Field& size : shape.items()) snapshot.sizes[std::string(option)].push_back(size.as_integer());
  if (const auto ranks = device.find("ranks")) snapshot.ranks = ranks->as_integer();
  if (const auto losses = device.find("skipped")) snapshot.losses = losses->as_number();
  if (const auto fits = device.find("fits")) snapshot.fits = fits->as_bool();
  if (const auto origins = device.find("origins")) snapshot.has_origins = origins->as_bool();
  if (const auto versions = device.find("versions"))
    for (const auto& [tool, version] : versions->members())
      snapshot.device.versions[std::string(tool)] = version.as_string();
  for (const Field& metric : root["metrics"].items()) snapshot.metrics.push_back(read_metric(metric));
  for (const Field& row : root["rows"].items()) snapshot.rows.push_back(read_row(row));
  return snapshot;
}

bool is_snapshot_file(const std::string& path) { return format_of(path) == kSnapshotImporter; }

std::variant<Snapshot, Report> open_snapshot_or_report(const std::string& path, const OpenOptions& options) {
  if (is_folder(path) || !python_entry(path).empty()) return open(path, options);
  InputFile file(path);
  if (!is_snapshot_file(file.stored_path())) return open(file.stored_path(), options);
  return decode_snapshot(read_file(file.inflated_path()), path);
}

}  // namespace tilecheck
