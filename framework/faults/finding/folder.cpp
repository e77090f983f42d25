#include "faults/finding/folder.h"

#include <tilecheck/version.h>
#include <unistd.h>

#include <filesystem>

#include "core/files.h"
#include "core/npy.h"
#include "core/text.h"
#include "faults/scripts.h"

namespace tilecheck::faults {
namespace {

namespace fs = std::filesystem;

void write_tensors(const Tensors& tensors, const std::string& folder) {
  for (const auto& [name, tensor] : tensors) save_npy(str_cat(folder, "/", npy_file_name(name)), tensor);
}

}  // namespace

Record record_of(const Specimen& specimen, const Failure& failure, Seconds limit) {
  return {.finding = {.kind = failure.kind, .op_types = op_types_of(specimen.source), .detail = failure.detail},
          .gist = failure.gist,
          .only_when_optimised = failure.only_when_optimised,
          .versions = {{"tilecheck", std::string(version())}},
          .timeout_seconds = limit.count(),
          .outputs = specimen.source.outputs};
}

void describe_device(const Suspect& suspect, const Bench& bench, const Case& source, Record& record) {
  record.device = suspect.device;
  record.against = suspect.against;
  record.options = options_for(source, suspect.options).changed();
  for (const std::string& plugin : suspect.options.plugins) record.plugins.push_back(fs::absolute(plugin));
  if (bench.driver() != nullptr)
    record.versions.insert(bench.driver()->versions.begin(), bench.driver()->versions.end());
}

std::string runner_for(const Bench* bench) {
  if (bench == nullptr) return std::string(script("run_check.py"));
  if (bench->driver() == nullptr) return std::string(script("run_tilecheck.py"));
  return bench->driver()->script.empty() ? std::string(script("run_driver.py")) : bench->driver()->script;
}

void write_model_and_inputs(const Specimen& specimen, const std::string& folder) {
  specimen.model.save(str_cat(folder, "/", kModelFile));
  make_folders(str_cat(folder, "/", kInputsFolder));
  write_tensors(specimen.source.inputs, str_cat(folder, "/", kInputsFolder));
}

void write_finding(const Record& record, const Specimen& specimen, const Failure& failure, const std::string& runner) {
  make_folders(record.finding.folder);
  const fs::path folder = fs::canonical(record.finding.folder);
  const std::string hidden = folder.parent_path() / str_cat(".", folder.filename().string(), ".", ::getpid());
  const std::string fresh = hidden + ".new", stale = hidden + ".old";
  write_model_and_inputs(specimen, fresh);
  write_tensors(failure.difference.expected, fresh + "/expected");
  write_tensors(failure.difference.allowed, fresh + "/allowed");
  write_file(str_cat(fresh, "/", kRecordFile), encode_record(record));
  write_file(fresh + "/README.md", bug_report(record, specimen, failure));
  write_file(fresh + "/repro.py",
             str_cat("\"\"\"Exits with an error for as long as the fault in README.md lasts.\"\"\"\n\n", runner, "\n\n",
                     script("compare.py"), "\n\nsys.exit(main(run))\n"));
  std::error_code error;
  fs::rename(folder, stale, error);
  if (!error) fs::rename(fresh, folder, error);
  if (error)
    throw InputError({record.finding.folder, "cannot be replaced: " + error.message(), "name a new folder in it"});
  fs::remove_all(stale, error);
}

}  // namespace tilecheck::faults
