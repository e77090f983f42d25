// The files that --xla_dump_to writes about one module.
#include <algorithm>
#include <set>

#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "core/text_file.h"
#include "import/xla/hlo_ops.h"
#include "import/xla/xla_buffers.h"

namespace tilecheck {
namespace {

bool is_hlo_module(std::string_view text) { return text.starts_with("HloModule "); }

bool is_xla_memory_report(std::string_view text) {
  return (text.starts_with("Memory Space:") || text.starts_with("Total bytes")) && contains(text, "cumulative_size;");
}

// "module_0004.jit_f", from the name that XLA gave a file. Empty if it was renamed.
std::string dumped_module(const std::string& path) {
  const std::string name = file_name(path);
  const std::vector<std::string_view> parts = split(name, '.');
  return name.starts_with("module_") && parts.size() > 2 ? str_cat(parts[0], ".", parts[1]) : "";
}

// "fusion", from module_0004.jit_f.0022.PIPELINE.after_fusion.before_fusion-wrapper.txt. Empty for any other file.
std::string pass_before_dump(const std::string& path) {
  const std::string name = file_name(path);
  const std::string_view pass = until(after(name, ".after_").value_or(""), ".");
  if (pass == "pipeline-start") return str_cat("before-", until(after(name, ".before_").value_or(""), "."));
  if (name.ends_with(".before_optimizations.txt")) return "input";
  return std::string(pass == "optimizations" ? "" : pass);
}

class XlaDump {
 public:
  explicit XlaDump(const SourceFiles& files) : name_(files.name) {
    require_one_module(files.paths);
    for (const std::string& path : files.paths) sort_file(path);
    // One stage alone is the file that was meant.
    if (optimised_.empty() && stages_.size() == 1) optimised_ = std::exchange(stages_, {}).front();
  }

  Report read() const {
    ReportData report{.device = {.name = "xla", .figures = Figures::kCounted}, .op_types = hlo::opcodes()};
    report.only_own_op_types = true;
    if (!optimised_.empty()) add_ops(report);
    if (!assignment_.empty()) {
      const auto live_ranges = live_ranges_.empty() ? nullptr : std::make_unique<TextFile>(live_ranges_);
      hlo::add_buffers(TextFile(assignment_), live_ranges.get(), report);
    }
    if (!memory_report_.empty()) add_memory_total(report);
    if (!report.compilation && report.metrics.empty())
      throw InputError({name_, "has no optimised HLO and no buffer assignment", "give *after_optimizations*.txt"});
    return Report(std::move(report), name_);
  }

 private:
  void require_one_module(const std::vector<std::string>& paths) const {
    std::set<std::string> modules;
    for (const std::string& path : paths) modules.insert(dumped_module(path));
    modules.erase("");
    if (modules.size() > 1)
      throw InputError({name_,
                        str_cat("holds ", plural(std::ssize(modules), "XLA module"), ", from ", *modules.begin(),
                                " to ", *modules.rbegin()),
                        "dump one with --xla_dump_hlo_module_re=NAME, or name its files"});
  }

  void sort_file(const std::string& path) {
    constexpr std::size_t kEnoughToTell = 4096;
    const std::string start(trim(normalise_text(read_file_start(path, kEnoughToTell))));
    if (is_hlo_module(start) && !pass_before_dump(path).empty()) return stages_.push_back(path);
    std::string& slot = hlo::is_buffer_assignment(start) ? assignment_
                        : hlo::is_live_ranges(start)     ? live_ranges_
                        : is_xla_memory_report(start)    ? memory_report_
                                                         : optimised_;
    if (!slot.empty())
      throw InputError({path, "is of another compilation than " + file_name(slot), "name the files of one"});
    slot = path;
  }

  void add_ops(ReportData& report) const {
    const TextFile file(optimised_);
    const hlo::Module module = hlo::parse_module(file);
    report.model = {.name = std::string(module.name)};
    Compilation& compilation = report.compilation.emplace();
    compilation.ops = hlo::ops_of(module, optimised_);
    if (compilation.ops.empty()) report.metrics["ops.count"] = 0;
    std::vector<std::string> stages = stages_;
    std::ranges::stable_partition(stages, [](const std::string& path) { return pass_before_dump(path) == "input"; });
    std::map<std::string, int> runs;
    for (const std::string& path : stages) {
      const TextFile stage(path);
      const std::string pass = pass_before_dump(path);
      const int run = ++runs[pass];
      compilation.passes.push_back(
          {.name = run == 1 ? pass : str_cat(pass, ".", run), .ops = hlo::ops_of(hlo::parse_module(stage), path)});
    }
  }

  // It gives the same total as the assignment, and so shows whether that is whole.
  void add_memory_total(ReportData& report) const {
    const TextFile file(memory_report_);
    double total = 0;
    for (std::size_t i = 0; i < file.lines().size(); ++i)
      if (file.lines()[i].starts_with("Total bytes"))
        total += static_cast<double>(require_count(number_after(file.lines()[i], ":"), file.where(i), "the total"));
    const auto [assigned, is_new] = report.metrics.emplace("memory.peak", total);
    if (assigned->second < total)
      refuse_cut_file(assignment_,
                      str_cat(format_bytes(total - assigned->second), " that ", file_name(memory_report_), " has"));
  }

  std::string name_, optimised_, assignment_, live_ranges_, memory_report_;
  std::vector<std::string> stages_;
};

const ImporterRegistration kXlaImporter({
    .name = "xla",
    .summary = "an XLA dump: HLO and its buffer assignment",
    .recognises =
        [](const FileStart& file) {
          return is_hlo_module(file.text) || hlo::is_buffer_assignment(file.text) || hlo::is_live_ranges(file.text) ||
                 is_xla_memory_report(file.text);
        },
    .read = [](const SourceFiles& files, const OpenOptions& /*options*/) { return XlaDump(files).read(); },
    .combines_files = true,
    .joins_parts = true,
});

}  // namespace
}  // namespace tilecheck
