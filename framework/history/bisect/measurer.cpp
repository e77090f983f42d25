#include "history/bisect/measurer.h"

#include <cmath>
#include <cstdio>

#include "core/files.h"
#include "core/text.h"
#include "history/bisect/program.h"
#include "history/intake.h"

namespace tilecheck::history {
namespace {

constexpr int kCannotBeMeasured = 125;  // As for `git bisect run`.

double figure_in_output(std::string_view output, const std::string& commit) {
  output = trim(output);
  const std::string_view line = trim(output.substr(output.rfind('\n') + 1));
  const std::optional<double> value = parse_number(line);
  if (!value || !std::isfinite(*value))
    throw InputError({.where = commit,
                      .what = "the command's last line is not a number: " + quote(line),
                      .fix = "print the figure alone on the last line, or write a file and name it with --result"});
  return *value;
}

}  // namespace

Measurer::Measurer(const BisectOptions& options, const SoughtStep& step) : options_(options), step_(step) {
  if (options.command.empty()) throw InputError({.what = "no command was given", .fix = "put it last, after --"});
  if (!options.result_file.empty() && file_exists(options.result_file))
    throw InputError({options.result_file, "exists, and would be removed before each measurement",
                      "remove it, or choose another name"});
}

// So that one commit's figure cannot pass for the next one's.
void Measurer::remove_result() const {
  if (!options_.result_file.empty()) static_cast<void>(std::remove(options_.result_file.c_str()));
}

std::optional<double> Measurer::measure(const std::string& commit) {
  remove_result();
  const ProgramEnd end = run_to_end(options_.command, Errors::kShown);
  if (end.status == kCannotBeMeasured) return std::nullopt;
  if (end.status != 0)
    throw InputError({.where = commit,
                      .what = str_cat("the command ended with status ", end.status),
                      .fix = "have it exit with 125 for a commit that cannot be measured"});
  return options_.result_file.empty() ? figure_in_output(end.output, commit) : figure_in_result(commit);
}

double Measurer::figure_in_result(const std::string& commit) {
  const HistoryAddOptions as_they_are;
  Intake intake(as_they_are, Intake::Purpose::kStore);
  intake.take_files({options_.result_file});
  const auto fits = [](const std::string& wanted, const std::string& name) {
    return wanted.empty() || wanted == name || glob_matches(wanted, name);
  };
  std::vector<const Result*> found;
  for (const Run& run : intake.runs())
    for (const Result& result : run.results)
      if (result.value && fits(step_.metric, result.metric)) found.push_back(&result);
  // A lone result may have been stored under another model's name.
  if (found.size() > 1)
    std::erase_if(found, [&](const Result* each) { return !fits(step_.model, each->subject.model); });
  if (found.size() != 1)
    throw InputError(
        {.where = commit,
         .what = str_cat(options_.result_file, " has ", found.size(), " results that fit, and one is needed"),
         .fix = "choose with --model and --metric; `history add --dry-run` lists what a file holds"});
  const Result& result = *found.front();
  metric_ = Series{.metric = result.metric, .traits = result.traits}.info();
  figures_ = result.traits.figures;
  return result.value.value_or(0);
}

}  // namespace tilecheck::history
