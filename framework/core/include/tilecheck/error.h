// The errors that tilecheck throws. Its own bugs and its user's mistakes are different types.
#pragma once

#include <stdexcept>
#include <string>

#pragma GCC visibility push(default)
namespace tilecheck {

/// What went wrong, where, and what to do about it. `where` and `fix` may be empty.
struct Problem {
  std::string where{};
  std::string what{};
  std::string fix{};
};

/// The base of every error of ours.
class Error : public std::runtime_error {
 public:
  explicit Error(Problem problem);
  const Problem& problem() const { return problem_; }

 private:
  Problem problem_;
};

/// The user's mistake: a file, option, rule or call that is wrong. The command exits with status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A compiler refused the model. The message holds its diagnostics.
class CompileError : public InputError {
 public:
  using InputError::InputError;
};

/// Something valid that tilecheck cannot do, such as an op that it lacks. The command exits with status 2.
class UnsupportedError : public CompileError {
 public:
  using CompileError::CompileError;
};

/// A report was asked of a session that has none yet.
class NotPreparedError : public InputError {
 public:
  using InputError::InputError;
};

/// A device crashed, hung or answered nonsense. The command exits with status 3.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// A device cannot be opened on this machine.
class DeviceUnavailableError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// A bug in tilecheck itself. The command exits with status 4.
class InternalError : public Error {
 public:
  explicit InternalError(std::string what);
};

}  // namespace tilecheck
#pragma GCC visibility pop
