// Makes small valid models that aim at what optimisers get wrong.
#pragma once

#include "faults/generator/grower.h"
#include "graph/pattern.h"

namespace tilecheck::faults {

class Generator {
 public:
  // With `like`, every model starts as a piece of that one.
  Generator(const Loader& loader, bool is_own_device, std::optional<Case> like = std::nullopt);

  // It depends on nothing but the two numbers, and what this generator was given.
  Case generate(std::int64_t seed, std::int64_t number);

 private:
  const std::vector<Candidate>& candidates(int opset);
  Case from_nothing(Dice& dice);
  Case from_a_piece(const Case& whole, Dice& dice);

  const Loader& loader_;
  bool is_own_device_;
  std::optional<Case> like_;
  TrueValues like_values_;
  std::vector<Pattern> plugin_patterns_;
  std::map<int, std::vector<Candidate>> candidates_;
};

}  // namespace tilecheck::faults
