#pragma once

#include <tilecheck/report_data.h>

#include <string_view>

namespace tilecheck {

// Whether it takes a run that records its outputs.
bool is_output_metric(std::string_view name);
// Whether it also takes a reference.
bool is_accuracy_metric(std::string_view name);

inline constexpr const char* kCosineMetric = "accuracy.cosine";
// How far it may fall by rounding on another machine. What counts is its distance from 1, and not its own size.
double noise_of_cosine(double cosine);

std::string describe_error(const Parting& parting);  // "off by 48%, while what the op reads is off by 1%"

}  // namespace tilecheck
