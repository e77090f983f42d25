// Answers the viewer's questions ahead of time. A question is its route and its report's name, with a space between.
#include <tilecheck/routes.h>

#include <array>

#include "check/diff_files.h"
#include "core/text.h"
#include "views/jobs.h"
#include "views/routes.h"
#include "views/viewer/comparison.h"

namespace tilecheck {
namespace {

constexpr std::array kRoutesOfAReport = {"overview", "report", "figures",  "passes", "operators",
                                         "kernels",  "memory", "timeline", "idle"};

SavedAnswers answers_for(views::Catalog& catalog) {
  SavedAnswers answers{{"catalog", views::answer(catalog, "viewer/catalog", {}).json}};
  const auto save = [&](const char* route, const std::string& report) {
    answers[str_cat(route, " ", report)] = views::answer(catalog, str_cat("viewer/", route), {{"report", report}}).json;
  };
  const views::Contents contents = catalog.contents();
  for (const views::Profile& profile : contents.profiles)
    for (const char* route : kRoutesOfAReport) save(route, profile.name);
  for (const views::Job& job : views::find_jobs(contents)) save("ranks", job.ranks.front().profile->name);
  return answers;
}

}  // namespace

SavedAnswers saved_answers(const std::string& name, const Report& report) {
  views::Catalog catalog(std::vector{std::pair(name, report)});
  return answers_for(catalog);
}

SavedAnswers saved_answers(const std::string& before, const std::string& after, const DiffOptions& options) {
  DiffOptions advised = options;
  advised.open.options.suggest_fixes = true;
  const FileDiff opened = open_and_diff(before, after, advised);
  views::ComparedNames names{views::name_of_path(before), views::name_of_path(after)};
  if (names.before == names.after) names.after += " (2)";
  std::vector<std::pair<std::string, Report>> reports;
  if (opened.before) reports.emplace_back(names.before, *opened.before);
  if (opened.after) reports.emplace_back(names.after, *opened.after);
  views::Catalog catalog(reports);
  SavedAnswers answers = answers_for(catalog);
  answers["compare"] = views::in_envelope(
      [&](TreeWriter& out) { views::write_comparison(opened.diff, names, !options.metrics.empty(), out); });
  return answers;
}

}  // namespace tilecheck
