#include "report/timeline/kernel_names.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <optional>

#include "core/text.h"
#include "core/text_file.h"

namespace tilecheck {
namespace {

using KernelLines = std::vector<KernelNames::Line>;
using KernelSection = KernelNames::Section;

constexpr std::string_view kBuiltInKernelNames =
#include "kernel_names.inc"
    ;

KernelSection parse_kernel_section(std::string_view heading, const std::string& where) {
  // In the order of KernelNames::Section.
  const std::vector<std::string> names = {"communication",        "computation",     "tensor cores",
                                          "classic tensor cores", "no tensor cores", "unknown"};
  const auto found = std::ranges::find(names, heading);
  if (found == names.end())
    throw InputError({.where = where, .what = "unknown section " + quote(heading), .fix = suggest(heading, names)});
  return static_cast<KernelSection>(found - names.begin());
}

KernelNames::Line parse_kernel_line(KernelSection section, std::string_view text, const std::string& where) {
  const bool is_word = text.starts_with("word:"), is_short = is_word || text.starts_with("short:");
  const std::string_view prefix = text.substr(0, is_short ? text.find(':') + 1 : 0);
  const std::string part(trim(text.substr(prefix.size())));
  if (part.empty()) throw InputError({.where = where, .what = "there is no name after " + quote(prefix)});
  if (is_word && part.find_first_of("*?") != std::string::npos)
    throw InputError({.where = where, .what = "a name after 'word:' cannot hold * or ?", .fix = "use 'short:'"});
  return {.section = section, .part = part, .in_short_name = is_short, .starts_word = is_word};
}

KernelLines parse_kernel_names(std::string_view text, const std::string& origin) {
  KernelLines lines;
  std::optional<KernelSection> section;
  int number = 0;
  for (const std::string_view raw : split(text, '\n')) {
    const std::string where = str_cat(origin, ":", ++number);
    const std::string line = to_lower(trim(raw.substr(0, raw.find('#'))));
    if (line.empty()) continue;
    require_utf8(line, where);
    if (line.starts_with('[') && line.ends_with(']')) {
      section = parse_kernel_section(trim(std::string_view(line).substr(1, line.size() - 2)), where);
    } else if (section) {
      lines.push_back(parse_kernel_line(*section, line, where));
    } else if (replace_all(line, " ", "") != "version=1") {
      throw InputError({.where = where,
                        .what = "expected a section or 'version = 1', found " + quote(line),
                        .fix = "put names below a heading such as [communication] or [tensor cores]"});
    }
  }
  return lines;
}

const KernelLines& built_in_kernel_lines() {
  static const KernelLines kLines = parse_kernel_names(kBuiltInKernelNames, "the built-in kernel names");
  return kLines;
}

KernelLines users_kernel_lines() {
  KernelLines lines;
  if (const char* path = std::getenv("TILECHECK_KERNEL_NAMES"); path != nullptr && *path != '\0')
    lines = parse_kernel_names(read_text_file(path), path);
  if (const char* parts = std::getenv("TILECHECK_TENSOR_CORE_KERNELS"))
    for (const std::string_view part : split(parts, ','))
      if (!trim(part).empty()) lines.push_back({KernelSection::kTensorCores, to_lower(trim(part))});
  return lines;
}

// A word starts after anything but a letter, and at a capital as in "oneShotAllReduce" or "CUDAAllReduce".
bool is_word_start(std::string_view name, std::size_t at) {
  const auto letter = [&](std::size_t i) { return static_cast<unsigned char>(i < name.size() ? name[i] : ' '); };
  if (at == 0 || std::isalpha(letter(at - 1)) == 0) return true;
  return std::isupper(letter(at)) != 0 && (std::islower(letter(at - 1)) != 0 || std::islower(letter(at + 1)) != 0);
}

bool has_word_starting(std::string_view name, std::string_view lower_name, std::string_view part) {
  for (auto at = lower_name.find(part); at != std::string_view::npos; at = lower_name.find(part, at + 1))
    if (is_word_start(name, at)) return true;
  return false;
}

std::optional<KernelSection> first_matching_section(const KernelLines& lines, std::string_view kernel) {
  const std::string short_name = short_kernel_name(kernel), whole = to_lower(kernel), brief = to_lower(short_name);
  for (const KernelNames::Line& line : lines) {
    if (line.starts_word) {
      if (has_word_starting(short_name, brief, line.part)) return line.section;
      continue;
    }
    const std::string& name = line.in_short_name ? brief : whole;
    const bool is_glob = line.part.find_first_of("*?") != std::string::npos;
    if (is_glob ? glob_matches(str_cat("*", line.part, "*"), name) : name.find(line.part) != std::string::npos)
      return line.section;
  }
  return std::nullopt;
}

}  // namespace

KernelNames KernelNames::current() {
  KernelNames names;
  for (const KernelLines& lines : {users_kernel_lines(), built_in_kernel_lines()}) {
    for (const Line& line : lines) {
      const bool is_of_communication = line.section == Section::kCommunication || line.section == Section::kComputation;
      if (is_of_communication)
        names.communication_.push_back(line);
      else
        names.tensor_cores_.push_back(line);
    }
  }
  return names;
}

KernelNames KernelNames::classic() {
  KernelNames names;
  for (const Line& line : built_in_kernel_lines())
    if (line.section == Section::kClassicTensorCores) names.tensor_cores_.push_back(line);
  return names;
}

bool KernelNames::is_communication(std::string_view kernel) const {
  return first_matching_section(communication_, kernel) == Section::kCommunication;
}

std::vector<bool> communication_kernels(const Recording& recording) {
  const KernelNames names = KernelNames::current();
  std::vector<bool> flags(recording.strings.size()), is_seen(flags.size());
  for (const Event& event : recording.from_device_start()) {
    if (event.kind != EventKind::kKernel || is_seen[event.name]) continue;
    is_seen[event.name] = true;
    flags[event.name] = names.is_communication(recording.name_of(event));
  }
  return flags;
}

TensorCoreUse KernelNames::tensor_core_use(std::string_view kernel) const {
  const Section section = first_matching_section(tensor_cores_, kernel).value_or(Section::kNoTensorCores);
  if (section == Section::kNoTensorCores) return TensorCoreUse::kNo;
  return section == Section::kUnknown ? TensorCoreUse::kUnknown : TensorCoreUse::kYes;
}

}  // namespace tilecheck
