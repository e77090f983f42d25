#include <filesystem>
#include <utility>

#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "faults/finding/folder.h"
#include "faults/reducer.h"
#include "faults/search.h"

namespace tilecheck {
namespace faults {
namespace {

std::string size_of(const Case& source) {
  std::int64_t elements = 0;
  for (const Tensors* tensors : {&source.inputs, &source.weights})
    for (const auto& entry : *tensors) elements += entry.second.elements();
  return str_cat(plural(std::ssize(source.ops), "op"), " and ", plural(elements, "number"));
}

class Reduction {
 public:
  Reduction(const ReduceRequest& request, const Suspect& suspect)
      : request_(request), suspect_(suspect), limit_(time_limit(suspect, kReduceLimit)), loader_(suspect.options) {
    if (request.out.empty()) throw InputError({.what = "no folder is named for the finding", .fix = "give --out"});
    if (file_exists(request.out) && !(is_folder(request.out) && std::filesystem::is_empty(request.out)))
      throw InputError({request.out, "is not an empty folder, and a finding would replace it", "name a new one"});
    if (request.check.empty()) {
      device_.emplace(suspect, limit_, margin_for(suspect, {}));
    } else {
      command_.emplace(request.check, limit_);
    }
  }

  FaultSearch run(const Model& model) {
    const Specimen whole = loader_.load(loader_.read(model, request_.inputs));
    say(suspect_, "Trying the whole model: " + size_of(whole.source));
    Ruling ruling = judge().rule(whole);
    if (!ruling.failure) return nothing_fails(ruling);
    Failure failure = plainest_form(whole, *std::move(ruling.failure));
    if (failure.kind != FaultKind::kHang && !is_repeatable(judge(), whole, failure))
      result_.warnings.emplace_back("it does not fail in the same way every time, so the finding may not either");

    reducer_.emplace(judge(), loader_, whole, failure, Reducer::Settings{.on_smaller = [this] { save_progress(); }});
    save_progress();
    reducer_->shrink_graph();
    reducer_->shrink_tensors();
    const Specimen& best = reducer_->best();
    if (device_ && may_be_refusal(failure) && !device_->takes_each_op(best.source, loader_))
      refuse_as_unsupported(*reducer_);

    Record record = record_for(*reducer_);
    if (device_) record.finding.pass = device_->blame(best, reducer_->failure());
    record.is_cured_without_pass =
        device_ && !record.finding.pass.empty() && device_->is_cured_without(record.finding.pass, best);
    write_finding(record, best, reducer_->failure(), runner());
    result_.findings.push_back(record.finding);
    result_.summary = str_cat("Reduced from ", size_of(whole.source), " to ", size_of(best.source), ", in ",
                              format_count(reducer_->models_tried()), " tries.");
    return std::move(result_);
  }

 private:
  Judge& judge() { return device_ ? static_cast<Judge&>(*device_) : command_.value(); }
  std::string runner() { return runner_for(device_ ? &device_->bench() : nullptr); }

  FaultSearch nothing_fails(const Ruling& ruling) {
    if (ruling.is_undecided)
      throw InputError({.what = "it cannot be told whether the device is right: " + join(ruling.doubts, "; "),
                        .fix = "give inputs for which the model computes numbers, or use --check"});
    result_.warnings = ruling.doubts;
    result_.summary =
        !device_ ? "Nothing fails: the check passes on the model."
        : device_->bench().info().has(kExecution)
            ? str_cat("Nothing fails: the outputs of ", suspect_.device,
                      " are right, as far as rounding lets one tell.")
            : str_cat("Nothing fails: ", suspect_.device, " compiles the model, and does not run models.");
    return std::move(result_);
  }

  // A difference that is plain to see must not shrink into one that only just counts.
  Failure plainest_form(const Specimen& whole, Failure failure) {
    if (!device_ || failure.kind != FaultKind::kWrong || suspect_.tolerance) return failure;
    const Margin fine = device_->margin();
    device_->set_margin(kPlainToSee);
    if (Ruling plain = device_->rule(whole); plain.failure) return *std::move(plain.failure);
    device_->set_margin(fine);
    return failure;
  }

  Record record_for(const Reducer& reducer) {
    Record record = record_of(reducer.best(), reducer.failure(), limit_);
    record.finding.folder = request_.out;
    record.check = request_.check;
    if (device_) describe_device(suspect_, device_->bench(), reducer.best().source, record);
    return record;
  }

  void save_progress() {
    const Reducer& reducer = reducer_.value();
    Record record = record_for(reducer);
    record.is_finished = false;
    write_finding(record, reducer.best(), reducer.failure(), runner());
    if (const std::string size = size_of(reducer.best().source); size != std::exchange(last_size_, size))
      say(suspect_, str_cat(size, ": ", to_string(record.finding.kind)));
  }

  [[noreturn]] void refuse_as_unsupported(const Reducer& reducer) {
    std::filesystem::remove_all(request_.out);
    const Op& op = reducer.best().source.ops.back();
    throw UnsupportedError({op.name.empty() ? op.type : str_cat("op ", quote(op.name), " (", op.type, ")"),
                            str_cat(suspect_.device, " refuses it even alone: ", reducer.failure().detail),
                            "write the model without this op, type or attribute"});
  }

  const ReduceRequest& request_;
  const Suspect& suspect_;
  Seconds limit_;
  Loader loader_;
  std::optional<DeviceJudge> device_;
  std::optional<CommandJudge> command_;
  std::optional<Reducer> reducer_;
  std::string last_size_;
  FaultSearch result_;
};

}  // namespace
}  // namespace faults

FaultSearch reduce(const Model& model, const ReduceRequest& request, const Suspect& suspect) {
  return faults::Reduction(request, suspect).run(model);
}

}  // namespace tilecheck
