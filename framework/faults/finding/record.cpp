#include "faults/finding/record.h"

#include <algorithm>
#include <filesystem>

#include "core/files.h"
#include "core/text.h"
#include "core/tree.h"
#include "core/tree_writer.h"
#include "faults/edits.h"
#include "faults/finding/folder.h"

namespace tilecheck::faults {
namespace {

constexpr const char* kFindingFormat = "tilecheck-finding";
constexpr int kFindingVersion = 1;

FaultKind read_kind(const Field& field) {
  for (const FaultKind kind : {FaultKind::kWrong, FaultKind::kError, FaultKind::kCrash, FaultKind::kHang})
    if (to_string(kind) == field.as_string()) return kind;
  field.fail("unknown kind " + quote(field.as_string()), "use wrong, error, crash or hang");
}

std::set<std::string> telling_types(const Record& record) {
  std::set<std::string> types(record.finding.op_types.begin(), record.finding.op_types.end());
  if (types.size() > 1) types.erase(kFillerOp);
  return types;
}

}  // namespace

std::string encode_record(const Record& record) {
  TreeWriter out(TreeFormat::kJson);
  out.begin_object().field("format", kFindingFormat).field("version", kFindingVersion);
  out.field("kind", to_string(record.finding.kind));
  for (const auto& [key, text] : {std::pair("pass", record.finding.pass), std::pair("device", record.device),
                                  std::pair("against", record.against), std::pair("check", record.check)})
    if (!text.empty()) out.field(key, text);
  out.field("detail", record.finding.detail).field("gist", record.gist).key("opTypes").list(record.finding.op_types);
  out.field("onlyWhenOptimised", record.only_when_optimised).field("finished", record.is_finished);
  if (record.seed) out.field("seed", *record.seed);
  if (record.model_number) out.field("modelNumber", *record.model_number);
  for (const auto& [key, texts] : {std::pair("options", &record.options), std::pair("versions", &record.versions)}) {
    out.key(key).begin_object();
    for (const auto& [name, text] : *texts) out.field(name, text);
    out.end();
  }
  out.key("plugins").list(record.plugins).key("outputs").list(record.outputs);
  return out.field("timeoutSeconds", record.timeout_seconds).end().take();
}

Record read_record(const std::string& folder) {
  const std::string path = str_cat(folder, "/", kRecordFile);
  const Tree tree = Tree::from_json(read_file(path), path);
  const Field root = tree.root();
  if (root["format"].as_string() != kFindingFormat) root["format"].fail("is not " + quote(kFindingFormat));
  if (root["version"].as_integer() != kFindingVersion)
    root["version"].fail("is of a newer tilecheck", "upgrade tilecheck");
  const auto text = [&](const char* key) { return std::string(root.find(key) ? root[key].as_string() : ""); };
  Record record{
      .finding = {read_kind(root["kind"]), folder, text("pass"), root["opTypes"].as_strings(), text("detail")},
      .gist = text("gist"),
      .only_when_optimised = root["onlyWhenOptimised"].as_bool(),
      .device = text("device"),
      .against = text("against"),
      .check = text("check"),
      .plugins = root["plugins"].as_strings(),
      .timeout_seconds = root["timeoutSeconds"].as_number()};
  for (const auto& [key, value] : root["options"].members()) record.options.emplace(key, value.as_string());
  return record;
}

std::vector<Record> records_in(const std::string& folder) {
  if (!is_folder(folder)) throw InputError({folder, "is not a folder", "name a finding, or a folder of them"});
  if (file_exists(str_cat(folder, "/", kRecordFile))) return {read_record(folder)};
  std::set<std::string> below;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    if (entry.is_directory() && !entry.is_symlink() && !file_name(entry.path()).starts_with('.'))
      below.insert(entry.path());
  std::vector<Record> records;
  for (const std::string& each : below) std::ranges::move(records_in(each), std::back_inserter(records));
  return records;
}

bool is_same_fault(const Record& a, const Record& b) {
  if (a.finding.kind != b.finding.kind || a.finding.pass != b.finding.pass) return false;
  const std::set<std::string> first = telling_types(a), second = telling_types(b);
  if (a.finding.kind == FaultKind::kError) return a.gist == b.gist || (!a.finding.pass.empty() && first == second);
  // A pass may need another op round its pattern, and nearly any will do.
  const bool one_holds_the_other = std::ranges::includes(first, second) || std::ranges::includes(second, first);
  return a.finding.pass.empty() ? first == second : one_holds_the_other;
}

}  // namespace tilecheck::faults
