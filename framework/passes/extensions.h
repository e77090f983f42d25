// The patterns and custom ops of one compile. They are not global, so a test can compile with and without a plug-in.
#pragma once

#include <tilecheck/plugin.h>

#include <deque>

#include "passes/rewrite.h"

namespace tilecheck {

class Extensions final : public plugin::Registry {
 public:
  Extensions(const std::vector<std::string>& libraries,
             const std::vector<std::function<void(plugin::Registry&)>>& linked);
  Extensions(const Extensions&) = delete;
  Extensions& operator=(const Extensions&) = delete;

  void add_pattern(plugin::PatternSpec pattern) override;
  void add_op(plugin::CustomOpSpec op) override;

  const std::vector<plugin::PatternSpec>& patterns() const { return patterns_; }
  std::vector<const OpDef*> ops() const;  // Valid while this lives.
  Changes apply(const plugin::PatternSpec& pattern, Graph& graph) const;

 private:
  void load(const std::string& path);

  std::vector<plugin::PatternSpec> patterns_;
  std::deque<OpDef> ops_;
};

}  // namespace tilecheck
