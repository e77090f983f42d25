#include "cli/load.h"

#include "check/snapshot.h"
#include "core/files.h"
#include "core/text.h"
#include "core/text_file.h"
#include "model/onnx_import.h"
#include "profile/import.h"
#include "report/codec.h"
#include "session/executable_file.h"

namespace tilecheck::cli {
namespace {

constexpr std::size_t kBytesSniffed = 256;

bool looks_like_json(const std::string& start) {
  const std::string text = normalise_text(start);
  return trim(text).empty() || std::string_view("{[/").find(trim(text)[0]) != std::string_view::npos;
}

Report compile_for_report(const std::string& path, const CompileFlags& flags) {
  Session session = open_session(path, flags, flags.to_options());
  if (!prepare(session) && flags.repeat) session.run(random_inputs(session));
  return session.report();
}

}  // namespace

Session open_session(const std::string& path, const CompileFlags& flags, const Options& options) {
  const std::string start = read_file_start(path, kBytesSniffed);
  const bool named_as_executable = file_extension(path) == ".popef" && !flags.device_name().starts_with("driver:");
  if (!looks_like_executable(start) && !(named_as_executable && !looks_like_onnx(start)))
    return Session(Model::load(path), flags.device_name(), options);
  Session session = Session::load_executable(path, options);
  if (!flags.device.empty() && flags.device != session.device().name)
    throw InputError({.where = path,
                      .what = str_cat("was compiled for ", session.device().name, ", not ", flags.device),
                      .fix = "compile the model for that device"});
  return session;
}

Report load_report(const std::string& path, const CompileFlags& flags) {
  if (is_folder(path)) return profile::import_trace(path);
  const std::string start = read_file_start(path, kBytesSniffed);
  if (looks_like_executable(start) && flags.device.empty() && flags.to_options().changed().empty())
    return executable_report(path);
  if (looks_like_executable(start) || looks_like_onnx(start)) return compile_for_report(path, flags);
  if (profile::is_trace(path)) return profile::import_trace(path);
  if (!looks_like_cbor(start) && !looks_like_json(start)) return compile_for_report(path, flags);
  // A driver's own format may be JSON too.
  if (flags.device_name().starts_with("driver:") &&
      read_file(path, kMaxReportBytes).find(kReportFormat) == std::string::npos)
    return compile_for_report(path, flags);
  if (is_snapshot_file(path))
    throw InputError({.where = path,
                      .what = "is a snapshot, not a whole report",
                      .fix = "give it to `tilecheck diff`, or to --baseline"});
  return Report::load(path);
}

Options options_with_advice(const CompileFlags& flags) {
  CompileFlags advised = flags;
  advised.options.insert(advised.options.begin(), "suggestFixes=true");
  return advised.to_options();
}

std::optional<OutOfMemoryError> prepare(Session& session) {
  std::optional<OutOfMemoryError> overflow;
  try {
    session.prepare();
  } catch (const OutOfMemoryError& error) {
    overflow = error;
  }
  if (session.options().compile_engine)
    for (const std::string& warning : std::vector(session.report().data().warnings)) note("warning: " + warning);
  return overflow;
}

}  // namespace tilecheck::cli
