// Options whose dimensions or shapes are lists stand for several variants of a model.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace tilecheck {

inline constexpr std::size_t kMostVariants = 1024;

using OptionTexts = std::map<std::string, std::string>;  // As Options::set() takes them.

struct ModelVariant {
  std::vector<std::string> labels{};            // "sequence=16", for each list.
  OptionTexts options{};                        // With a plain number for each dimension.
  std::map<std::string, std::int64_t> sizes{};  // Also of the dimensions that only feed others.
};

// The dimensions that the options' formulas read.
std::set<std::string> dimensions_in_formulas(const OptionTexts& options);

// Every combination of the listed dimensions. Lists of shapes go in step, as those of one model's inputs belong
// together. The dimensions in `ignored` are left out, and count only as far as another is worked out from them.
std::vector<ModelVariant> sweep(const OptionTexts& options, const std::set<std::string>& ignored);

}  // namespace tilecheck
