// What is wrong with a model, gathered while it is imported so that one error can list it all.
#pragma once

#include <tilecheck/error.h>

#include <map>
#include <vector>

namespace tilecheck {

class Findings {
 public:
  enum class Kind {
    kMistake,
    kInvalidOp,  // An op cannot work on what it is given.
    kUnsupported,
  };

  void add(const Problem& problem, Kind kind = Kind::kMistake);
  // The error's type gives its kind. `path` says which body or function it is in.
  void add(const InputError& error, const std::string& path);
  // An op that has no definition. Those with the same description are listed together.
  void add_unknown_op(const std::string& description, const std::string& name);
  void warn(std::string warning) { warnings_.push_back(std::move(warning)); }
  void adopt(const Findings& other);

  std::size_t problem_count() const { return problem_count_; }  // Repeats included; unknown ops not.
  // Whether all that is wrong is that some ops cannot work on what they are given.
  bool has_only_invalid_ops() const;
  bool has_unsupported() const;
  const Problem& first_problem() const { return listed_.front().problem; }

  // Gives the warnings, unless there is a problem: then it throws CompileError, or UnsupportedError if anything is
  // unsupported. Unknown ops are a warning if they are tolerated.
  std::vector<std::string> conclude(const std::string& origin, bool tolerate_unknown_ops) const;

 private:
  struct Listed {
    Problem problem;
    Kind kind;
  };
  struct UnknownOps {
    std::string first;
    std::size_t count = 0;
  };

  void list(const Listed& entry);

  std::vector<Listed> listed_;
  bool left_some_out_ = false;
  std::size_t problem_count_ = 0, invalid_op_count_ = 0;
  std::map<std::string, UnknownOps> unknown_ops_;
  std::vector<std::string> warnings_;
};

}  // namespace tilecheck
