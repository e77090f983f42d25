// XLA's HLO, as text: computations with one instruction a line. The views point into the file.
#pragma once

#include <unordered_map>

#include "import/text/scan.h"

namespace tilecheck::hlo {

struct Instruction {
  std::string_view name;
  std::string_view shape;  // "f32[4,32]{1,0}", or a tuple of such.
  std::string_view opcode;
  std::string_view attributes;  // All that follows the operands.
  std::string_view operands{};  // Without their parentheses.

  std::vector<std::string_view> operand_names() const;
  // The computations that an attribute names, as in calls=%a or branch_computations={%a, %b}.
  std::vector<std::string_view> computations_in(std::string_view attribute) const;
};

struct Module {
  std::string_view name;
  std::string_view entry;
  std::unordered_map<std::string_view, std::vector<Instruction>> computations;
  std::unordered_map<std::int64_t, std::string> frames;  // "model.py:12", by stack_frame_id.

  std::string location_of(const Instruction& instruction) const;
};

// Throws InputError if it is cut short.
Module parse_module(const TextFile& file);
// Nothing if the line is no instruction.
std::optional<Instruction> parse_instruction(std::string_view line);
// Our name for the type of a shape's first array, such as "float32".
std::string element_type(std::string_view shape);

}  // namespace tilecheck::hlo
