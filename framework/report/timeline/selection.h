// Which events of a timeline a metric's filters mean.
#pragma once

#include "report/metric_source.h"
#include "report/timeline/timeline.h"

namespace tilecheck {

// The part of one recording that passes a query's filters: name, op, range, stage, step and per.
class Selection {
 public:
  Selection(const MetricRequest& request, const Recording& recording);

  const Recording& recording() const { return *recording_; }
  const std::vector<Index>& steps() const { return steps_; }
  // What sums are divided by: the number of steps with per=step, else 1.
  double divisor() const { return is_per_step_ ? static_cast<double>(steps_.size()) : 1; }
  bool is_everything() const { return names_.empty() && passes_.empty() && !chosen_steps_; }

  // By the filters that say where or when, which is all but `name`.
  bool covers(Index event) const {
    if (event == kNoIndex) return passes_.empty() && !chosen_steps_;
    return (passes_.empty() || passes_[event]) && is_in_chosen_step(recording_->events[event]);
  }
  bool has(Index event) const { return covers(event) && (names_.empty() || names_[recording_->events[event].name]); }

 private:
  bool is_in_chosen_step(const Event& event) const {
    return !chosen_steps_ || (event.step != kNoIndex && (*chosen_steps_)[event.step]);
  }
  void choose_steps(const MetricRequest& request);
  void keep_names(const Filter& filter);
  void keep_beneath(const Filter& filter);
  template <class Test>
  void keep(Test test);

  const Recording* recording_;
  std::vector<bool> names_;                        // By string. Empty for all.
  std::vector<bool> passes_;                       // By event. Empty for all.
  std::optional<std::vector<bool>> chosen_steps_;  // By step. Absent if events outside any step count too.
  std::vector<Index> steps_;
  bool is_per_step_ = false;
};

// Whether any rank has the operator or range that an `op` or `range` filter names.
bool has_place(const Timeline& timeline, const Filter& filter);
// All that such a filter could name.
std::vector<std::string> place_names(const Timeline& timeline, const Filter& filter);

// One for each recording that has the rank and the steps asked for. Throws InputError if a rank lacks those steps.
std::vector<Selection> select(const MetricRequest& request);
// The same for a metric of one kind of event. Also throws if the trace does not record what a filter asks about.
std::vector<Selection> select(const MetricRequest& request, bool (*is_of_kind)(EventKind));

}  // namespace tilecheck
