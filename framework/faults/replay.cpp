#include <tilecheck/inputs.h>

#include "core/format.h"
#include "core/text.h"
#include "faults/finding/folder.h"
#include "faults/search.h"

namespace tilecheck {
namespace faults {
namespace {

// A finding's own options apply on its own device. Its device, plug-ins and check are programs, which only the user's
// own words may start.
Suspect suspect_for(const Record& record, Suspect suspect) {
  if (!record.check.empty())
    throw UnsupportedError({record.finding.folder, "was found with a check, not a device", "run its repro.py"});
  if (record.device != suspect.device) return suspect;
  if (record.plugins.size() > suspect.options.plugins.size())
    throw InputError({record.finding.folder, "was found with " + join(record.plugins, ", "), "give --plugin again"});
  if (!record.against.empty() && suspect.against.empty())
    throw InputError({record.finding.folder, "was found against " + quote(record.against), "give --against again"});
  const std::map<std::string, std::string> given = suspect.options.changed();
  for (const auto& [key, value] : record.options)
    if (!given.contains(key) && !key.starts_with("autoReport.") && key != "driver.flags")
      suspect.options.set(key, value);
  if (record.options.contains("driver.flags") && !given.contains("driver.flags"))
    throw InputError({record.finding.folder, "was found with driver.flags", "give that option again"});
  return suspect;
}

}  // namespace
}  // namespace faults

FaultSearch replay(const std::vector<std::string>& folders, const Suspect& suspect) {
  using namespace faults;
  FaultSearch result;
  std::int64_t count = 0;
  for (const std::string& folder : folders)
    for (Record& record : records_in(folder)) {
      Suspect own = suspect_for(record, suspect);
      const std::string path = str_cat(record.finding.folder, "/", kModelFile);
      const Tensors inputs = read_inputs({str_cat(record.finding.folder, "/", kInputsFolder)}, path, own.options);
      const Loader loader(own.options);
      DeviceJudge judge(own, time_limit(own, Seconds{record.timeout_seconds}), margin_for(own, {}));
      Case source = loader.read(Model::load(path), inputs);
      if (source.inputs.size() > inputs.size())
        throw InputError({record.finding.folder, "lacks some of its inputs", "restore the whole folder"});
      const Ruling ruling = judge.rule(loader.load(std::move(source)));
      const bool runs = judge.bench().info().has(kExecution);
      if (ruling.is_undecided || (!ruling.failure && record.finding.kind == FaultKind::kWrong && !runs))
        throw InputError({record.finding.folder,
                          "cannot be judged: " + (runs ? join(ruling.doubts, "; ") : "the device only compiles")});
      ++count;
      say(suspect, str_cat(record.finding.folder, ruling.failure ? " still fails" : " passes"));
      if (!ruling.failure) continue;
      if (record.device != suspect.device) record.finding.pass.clear();
      record.finding.kind = ruling.failure->kind;
      record.finding.detail = ruling.failure->detail;
      result.findings.push_back(record.finding);
    }
  if (count == 0)
    throw InputError({join(folders, ", "), "holds no finding", "name the folder that `hunt` or `reduce` wrote"});
  result.summary = str_cat(result.findings.size(), " of ", plural(count, "finding"),
                           result.findings.size() == 1 ? " still fails on " : " still fail on ", suspect.device, ".");
  return result;
}

}  // namespace tilecheck
