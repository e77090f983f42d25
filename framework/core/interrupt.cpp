#include <tilecheck/interrupt.h>

#include <utility>

namespace tilecheck {
namespace {

// Asking can be dear: Python must take its lock to answer.
constexpr std::chrono::milliseconds kTimeBetweenQuestions{50};

InterruptScope*& innermost_scope() {
  thread_local InterruptScope* scope = nullptr;
  return scope;
}

}  // namespace

InterruptScope::InterruptScope(std::function<bool()> should_stop)
    : should_stop_(std::move(should_stop)),
      next_question_(std::chrono::steady_clock::now() + kTimeBetweenQuestions),
      outer_(std::exchange(innermost_scope(), this)) {}

InterruptScope::~InterruptScope() { innermost_scope() = outer_; }

void InterruptScope::stop_if_asked() {
  InterruptScope* scope = innermost_scope();
  if (scope == nullptr || std::chrono::steady_clock::now() < scope->next_question_) return;
  if (scope->should_stop_()) throw Interrupted{};
  scope->next_question_ = std::chrono::steady_clock::now() + kTimeBetweenQuestions;
}

}  // namespace tilecheck
