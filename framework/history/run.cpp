#include "history/run.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/text.h"
#include "history/levels.h"

namespace tilecheck::history {

std::string format_labels(const Labels& labels) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : labels) entries.push_back(str_cat(name, "=", value));
  return join(entries, ", ");
}

std::string to_string(const Subject& subject) {
  std::vector<std::string> details{subject.device, subject.config, format_labels(subject.tags)};
  std::erase(details, "");
  return details.empty() ? subject.model : str_cat(subject.model, " [", join(details, ", "), "]");
}

Result& Run::add(Subject subject, std::string metric, double value, std::string_view unit) {
  BaseValue base = in_base_unit(metric, value, trim(unit));
  if (!std::isfinite(base.value))
    throw InputError({.where = source, .what = str_cat(metric, " of ", subject.model, " is not a finite number")});
  results.push_back({std::move(subject),
                     std::move(metric),
                     {.unit = std::move(base.unit), .former_unit = std::move(base.former_unit)},
                     base.value});
  return results.back();
}

void Run::add_failure(Subject subject, std::string reason) {
  results.push_back({.subject = std::move(subject), .failure = std::move(reason)});
}

void Run::note(std::string text) {
  constexpr std::size_t kMostNotes = 50;
  if (notes.size() < kMostNotes && std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

void Run::tell_apart(Result& result, int ordinal) {
  if (ordinal == 1) return;
  note(str_cat(source, ": several benchmarks are called ", quote(result.subject.model),
               "; they are kept apart by their order, as #2, #3 and so on"));
  result.metric += str_cat(" #", ordinal);
}

std::size_t Run::count_series() const {
  std::set<std::pair<Subject, std::string>> keys;
  for (const Result& result : results)
    if (result.value) keys.emplace(result.subject, result.metric);
  return keys.size();
}

void Run::combine_repeats() {
  const auto key = [](const Result& result) { return std::tie(result.subject, result.metric); };
  std::ranges::stable_sort(results, {}, key);
  std::vector<Result> combined;
  for (auto first = results.begin(), next = first; first != results.end(); first = next) {
    std::vector<double> values;
    for (; next != results.end() && key(*next) == key(*first); ++next) {
      if (next->traits.unit != first->traits.unit)
        throw InputError({.where = source,
                          .what = str_cat(first->metric, " of ", first->subject.model, " is given in ",
                                          quote(first->traits.unit), " and in ", quote(next->traits.unit)),
                          .fix = "give each quantity a metric of its own"});
      if (next->value) values.push_back(*next->value);
    }
    combined.push_back(std::move(*first));
    if (!values.empty()) combined.back().value = median(values);
  }
  results = std::move(combined);
}

}  // namespace tilecheck::history
