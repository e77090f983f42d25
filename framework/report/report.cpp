#include <tilecheck/report.h>

#include <ostream>

#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "report/codec.h"
#include "report/metrics.h"
#include "report/ops.h"
#include "report/summary.h"
#include "report/timeline/rank_count.h"
#include "report/validate.h"

namespace tilecheck {

Report::Report(ReportData data, const std::string& origin) {
  validate(data, origin);
  data_ = std::make_shared<const ReportData>(std::move(data));
}

Report Report::decode(std::string_view bytes, const std::string& origin) {
  const Tree tree = looks_like_cbor(bytes) ? Tree::from_cbor(bytes, origin) : Tree::from_json(bytes, origin);
  return Report(decode_report(tree.root()), origin);
}

Report Report::load(const std::string& path) { return decode(read_file(path, kMaxReportBytes), path); }
std::string Report::to_json() const { return encode_report(*data_, TreeFormat::kJson); }
std::string Report::to_cbor() const { return encode_report(*data_, TreeFormat::kCbor); }

void Report::save(const std::string& path) const {
  write_file(path, file_extension(path) == ".cbor" ? to_cbor() : to_json());
}

std::string Report::summary() const { return summarise(*this); }
double Report::metric(std::string_view query) const {
  return evaluate(*data_, parse_query(query), Detail::kValue).value;
}
Measurement Report::measure(std::string_view query) const { return evaluate(*data_, parse_query(query)); }
MetricValues Report::metrics() const { return all_metrics(*data_); }

const Compilation& Report::compilation() const {
  if (!data_->compilation) throw InputError({.what = str_cat("the report (", label(), ") describes no compilation")});
  return *data_->compilation;
}

const std::vector<RunRecord>& Report::runs() const {
  static const std::vector<RunRecord> kNone;
  return data_->execution ? data_->execution->runs : kNone;
}

const OpRecord& Report::op(std::string_view name) const { return find_op(compilation().ops, name); }

std::string Report::label() const {
  const std::string ranks = data_->timeline ? describe_absent_ranks(*data_->timeline) : "";
  return device_label(data_->device) + (ranks.empty() ? "" : ", " + ranks);
}

std::ostream& operator<<(std::ostream& out, const Report& report) {
  out << "a report (" << report.label() << ")";
  if (report.data().compilation) out << " of " << plural(std::ssize(report.compilation().ops), "op");
  return out;
}

}  // namespace tilecheck
