// Folds what a model's repeated layers have alike into one row, so that thirty-two of them do not fill a list.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tilecheck {

// The kind of the parts that are an input's or an output's way between the host and the device.
inline constexpr const char* kHostStreamKind = "host stream";
// The name of the part that no op and no stream accounts for.
inline constexpr const char* kOutsideOps = "(host streams and other work outside ops)";

// A part's module or, for a stream, its name.
inline std::string_view place_to_fold(std::string_view name, std::string_view kind, std::string_view module) {
  return kind == kHostStreamKind ? name : module;
}

struct LayerPart {
  std::string_view place;  // A path such as "layers.3.mlp". If it is empty, the part stands alone.
  std::string_view kind;
  double value = 0;
};

struct LayerRow {
  std::size_t first = 0;  // The index of its first part.
  std::size_t count = 1;
  double sum = 0;
  std::string places{};  // "layers.{0-2,5}.mlp", if it has several parts.

  std::string name_with(const std::string& first_name) const;  // "fc1 and 31 like it"
};

// Parts are alike if their places differ only in numbers, their kinds are the same, and their values are within a
// tenth. So a layer that stands out keeps a row of its own. The parts come largest first, and so do the rows, those
// of the first part's sign before the others.
std::vector<LayerRow> fold_layers(const std::vector<LayerPart>& parts);

}  // namespace tilecheck
