#include "faults/outcome.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <tilecheck/interrupt.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "core/format.h"
#include "core/npy.h"
#include "core/text.h"
#include "kernels/interpreter.h"

namespace tilecheck::faults {
namespace {

// The child's answer is a list of texts, each after its length. The first says what the others are.
constexpr std::string_view kRanAnswer = "ran", kRefusedAnswer = "refused", kBrokeAnswer = "broke";

std::string joined_with_lengths(const std::vector<std::string>& parts) {
  std::string bytes;
  for (const std::string& part : parts) bytes += str_cat(part.size(), ":", part);
  return bytes;
}

std::vector<std::string_view> split_by_lengths(std::string_view bytes) {
  std::vector<std::string_view> parts;
  for (std::size_t colon = bytes.find(':'); colon != std::string_view::npos; colon = bytes.find(':')) {
    parts.push_back(bytes.substr(colon + 1, parse_integer(bytes.substr(0, colon)).value_or(0)));
    bytes.remove_prefix(colon + 1 + parts.back().size());
  }
  return parts;
}

std::vector<std::string> answer_of(const std::function<Tensors()>& work) {
  try {
    std::vector<std::string> parts{std::string(kRanAnswer)};
    for (const auto& [name, tensor] : work()) parts.insert(parts.end(), {name, encode_npy(tensor)});
    return parts;
  } catch (const InputError& error) {
    return {std::string(kRefusedAnswer), error.what()};
  } catch (const std::exception& error) {
    return {std::string(kBrokeAnswer), error.what()};
  }
}

[[noreturn]] void be_the_child(const std::function<Tensors()>& work, int pipe) noexcept {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  // The parent's handlers would report a crash as their own, and its scope may need a lock that nobody here holds.
  for (const int signal : {SIGINT, SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL}) std::signal(signal, SIG_DFL);
  const InterruptScope never([] { return false; });
  const ThreadCount alone(1);
  const std::string answer = joined_with_lengths(answer_of(work));
  for (std::string_view unsent = answer; !unsent.empty();) {
    const ssize_t count = ::write(pipe, unsent.data(), unsent.size());
    if (count < 0 && errno != EINTR) ::_exit(1);
    unsent.remove_prefix(std::max<ssize_t>(count, 0));
  }
  ::_exit(0);
}

class Child {
 public:
  explicit Child(const std::function<Tensors()>& work) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start();
    answers_.reset(ends[0]);
    driver::Descriptor childs_end;
    childs_end.reset(ends[1]);
    id_ = ::fork();
    if (id_ < 0) fail_to_start();
    if (id_ == 0) be_the_child(work, childs_end.get());
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (id_ > 0 && ::kill(id_, SIGKILL) == 0) wait();
  }

  // Nothing if it takes too long.
  std::optional<std::string> read_answer(Seconds limit) {
    constexpr int kPollMilliseconds = 50;
    std::string answer;
    std::array<char, 1 << 16> buffer;
    for (const auto start = std::chrono::steady_clock::now(); std::chrono::steady_clock::now() - start < limit;) {
      InterruptScope::stop_if_asked();
      pollfd stream{answers_.get(), POLLIN, 0};
      if (::poll(&stream, 1, kPollMilliseconds) <= 0) continue;
      const ssize_t count = ::read(answers_.get(), buffer.data(), buffer.size());
      if (count == 0) return answer;
      answer.append(buffer.data(), std::max<ssize_t>(count, 0));
    }
    return std::nullopt;
  }

  int wait() {
    int status = 0;
    while (::waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
    id_ = 0;
    return status;
  }

 private:
  [[noreturn]] static void fail_to_start() {
    throw DeviceError({.what = str_cat("a process cannot be started: ", std::strerror(errno))});
  }

  driver::Descriptor answers_;
  pid_t id_ = 0;
};

}  // namespace

Outcome run_in_child(const std::function<Tensors()>& work, Seconds limit) {
  Child child(work);
  const std::optional<std::string> answer = child.read_answer(limit);
  if (!answer) return {FaultKind::kHang, str_cat("it gave no answer in ", format_number(limit.count()), " s")};
  const int status = child.wait();
  const std::vector<std::string_view> parts = split_by_lengths(*answer);
  if (WIFSIGNALED(status))
    return {FaultKind::kCrash,
            str_cat("it was killed by signal ", WTERMSIG(status), " (", ::strsignal(WTERMSIG(status)), ")")};
  if (WEXITSTATUS(status) != 0 || parts.empty())
    return {FaultKind::kCrash, str_cat("it exited with status ", WEXITSTATUS(status))};
  if (parts[0] != kRanAnswer)
    return {parts[0] == kRefusedAnswer ? FaultKind::kError : FaultKind::kCrash, std::string(parts.back())};
  Outcome outcome;
  for (std::size_t i = 1; i + 1 < parts.size(); i += 2)
    outcome.outputs[std::string(parts[i])] = decode_npy(parts[i + 1], "an output");
  return outcome;
}

std::string gist_of(std::string_view message, const std::set<std::string>& names) {
  constexpr std::size_t kMostWords = 40;
  constexpr std::string_view kBetweenWords = " \t\n()[]{}<>,:;=\"'`";
  std::vector<std::string_view> words;
  while (!message.empty() && words.size() < kMostWords) {
    const std::string_view word = message.substr(0, message.find_first_of(kBetweenWords));
    message.remove_prefix(std::min(word.size() + 1, message.size()));
    const bool is_particular = word.find_first_of("0123456789/_") != std::string_view::npos ||
                               names.contains(std::string(word.substr(0, word.find_last_not_of('.') + 1)));
    if (word.size() > 1 && !is_particular) words.push_back(word);
  }
  return join(words, " ");
}

}  // namespace tilecheck::faults
