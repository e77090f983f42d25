#include "device/driver/connection.h"

#include <tilecheck/interrupt.h>

#include <algorithm>
#include <cstdio>

#include "core/text.h"
#include "device/driver/board_lock.h"
#include "device/driver/settings.h"

namespace tilecheck::driver {
namespace {

constexpr Seconds kDefaultTimeout{600}, kTimeToExit{5};
constexpr std::size_t kMostLogged = 2000;

std::size_t index_of(const Field& word, const std::vector<std::string>& known, const char* noun) {
  const auto found = std::ranges::find(known, word.as_string());
  if (found == known.end())
    word.fail(str_cat("unknown ", noun, " ", quote(word.as_string())), suggest(word.as_string(), known));
  return found - known.begin();
}

Description read_description(const Field& reply) {
  if (const Field version = reply["protocol"]; version.as_integer() != kProtocolVersion)
    version.fail(str_cat("this tilecheck speaks protocol ", kProtocolVersion, ", not ", version.as_integer()),
                 "answer in the protocol that the request names, or upgrade tilecheck");
  Description description{{.name = std::string(reply["name"].as_string())}};
  if (description.info.name.empty()) reply["name"].fail("the name is empty");
  if (const auto words = reply.find("capabilities"))
    for (const Field& word : words->items())
      description.info.capabilities |= 1U << index_of(word, capability_words(kOwnPasses - 1), "capability");
  if (const auto ipus = reply.find("ipus")) {
    if (ipus->as_integer() < 1 || ipus->as_integer() > INT32_MAX) ipus->fail("must be at least 1");
    description.info.ipus = static_cast<int>(ipus->as_integer());
  }
  if (const auto options = reply.find("options")) description.info.options = options->as_strings();
  if (const auto folder = reply.find("folder")) description.folder = folder->as_string();
  if (const auto sample = reply.find("sample")) description.sample = sample->as_string();
  if (const auto writes = reply.find("writesSample")) description.writes_sample = writes->as_bool();
  if (const auto passes = reply.find("passes")) description.passes = passes->as_strings();
  if (const auto script = reply.find("script")) description.script = script->as_string();
  for (const auto& [key, texts] :
       {std::pair("unoptimised", &description.unoptimised), std::pair("versions", &description.versions)})
    if (const auto members = reply.find(key))
      for (const auto& [name, text] : members->members()) texts->emplace(name, text.as_string());
  return description;
}

void log_line(const char* arrow, std::string_view line) {
  if (!parse_bool(environment("TILECHECK_DRIVER_LOG")).value_or(false)) return;
  std::fputs(str_cat(arrow, line.substr(0, kMostLogged), line.size() > kMostLogged ? "...\n" : "\n").c_str(), stderr);
}

// The reply is an error that leaves the driver fit for more. It passes through the handler for wrong replies.
struct Refusal {
  Problem problem;
  bool by_compiler;
};

}  // namespace

std::vector<std::string> capability_words(unsigned capabilities) {
  std::vector<std::string> words;
  unsigned bit = 1;
  for (const char* word : {"tileModel", "cycles", "measuredTime", "execution", "hardware", "ownPasses"}) {
    if ((capabilities & bit) != 0) words.emplace_back(word);
    bit <<= 1U;
  }
  return words;
}

Request::Request(std::string request_name) : name(std::move(request_name)) {
  fields.begin_object().field("request", name);
}

Connection::Connection(const Launch& launch)
    : label_(launch.board.empty() ? launch.label : str_cat(launch.label, " (board ", launch.board, ")")),
      lock_(launch.board.empty() ? nullptr : lock_board(launch.board)) {
  const std::vector<std::string> words = launch.words(folder_.path());
  try {
    process_.emplace(words, folder_.path(), launch.board, lock_ ? lock_->get() : -1);
  } catch (const ProcessFailure& failure) {
    fail(str_cat(quote(words[0]), " ", failure.what),
         failure.not_found ? "name an executable program, by its path or on PATH" : "", failure.not_found);
  }
  Request request("describe");
  request.fields.field("protocol", kProtocolVersion);
  ask(std::move(request), [&](const Field& reply) { description_ = read_description(reply); });
}

Connection::~Connection() { close(); }

bool Connection::close() {
  const bool left = !process_ || process_->finish(kTimeToExit);
  if (!left) process_->terminate();
  process_.reset();
  return left;
}

Problem Connection::end_process(const std::string& what, const std::string& fix) {
  const std::string words = process_ ? process_->last_words() : "";
  if (process_) process_->terminate();
  process_.reset();
  return {label_, words.empty() ? what : str_cat(what, "\n  its last words:", words), fix};
}

void Connection::fail(const std::string& what, const std::string& fix, bool unavailable) {
  const Problem problem = end_process(what, fix);
  if (unavailable) throw DeviceUnavailableError(problem);
  throw DeviceError(problem);
}

void Connection::throw_if_error(const std::string& request, const Field& reply) {
  const auto error = reply.find("error");
  if (!error) return;
  const std::string message(trim(error->as_string()));
  const std::string fix(reply.find("fix") ? reply["fix"].as_string() : "");
  const std::vector<std::string> kinds{"compile", "input", "unavailable", "device"};
  const std::string kind = reply.find("kind") ? kinds[index_of(reply["kind"], kinds, "kind of error")] : "device";
  if (kind == "compile" || kind == "input") throw Refusal{{label_, message, fix}, kind == "compile"};
  // A device that goes away in the middle of a test has failed. Skipping would hide that.
  if (kind == "unavailable" && request == "describe") fail(message, fix, true);
  fail(str_cat("the driver failed during ", request, ": ", message), fix);
}

void Connection::ask(Request request, const std::function<void(const Field&)>& read) {
  const Seconds limit = request.limit.value_or(seconds_from_environment("TILECHECK_DRIVER_TIMEOUT", kDefaultTimeout));
  if (!process_) fail("the driver has ended");
  try {
    std::string line = request.fields.end().take();
    log_line("> ", line);
    line = process_->exchange(std::move(line), limit);
    log_line("< ", line);
    const Tree reply = Tree::from_json(line, "the reply to " + request.name);
    throw_if_error(request.name, reply.root());
    if (read) read(reply.root());
  } catch (const ProcessFailure& failure) {
    const std::string what = str_cat("the driver ", failure.what, " during ", request.name);
    if (failure.not_found && request.name == "describe") fail(what, failure.fix, true);
    throw DriverLost(end_process(what, failure.fix), failure.timed_out);
  } catch (const Interrupted&) {
    // Its reply would otherwise be taken for that to the next request.
    process_->terminate();
    process_.reset();
    throw;
  } catch (const Refusal& refusal) {
    if (refusal.by_compiler) throw CompileError(refusal.problem);
    throw InputError(refusal.problem);
  } catch (const InputError& error) {
    const Problem& problem = error.problem();
    fail(str_cat(problem.where, problem.where.empty() ? "" : ": ", problem.what), problem.fix);
  }
}

}  // namespace tilecheck::driver
