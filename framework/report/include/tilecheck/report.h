// Everything that produces figures writes a Report, and everything that judges figures reads one.
#pragma once

#include <tilecheck/error.h>
#include <tilecheck/report_data.h>

#include <string_view>

#pragma GCC visibility push(default)
namespace tilecheck {

/// A part of a metric's value: an op, a buffer, a kernel.
struct Contribution {
  std::string name{};
  double value = 0;
  std::string kind{};      ///< An op's type or a buffer's category.
  std::string op{};        ///< The op responsible, if any.
  std::string module{};    ///< That op's module path.
  std::string note{};      ///< Such as "always live".
  std::string location{};  ///< That op's source file and line.
};

/// A metric's value, and what accounts for it.
struct Measurement {
  MetricInfo metric{};
  double value = 0;
  std::string place{};                ///< Such as "on tile 212".
  std::string context{};              ///< Such as "The peak is at step 3, ff1 (MatMul)".
  std::vector<Contribution> parts{};  ///< Largest first.
  std::vector<double> samples{};      ///< Of a measured time.
  bool at_most = false;               ///< It was planned for the largest of sizes that depend on data.
};

/// An immutable report that is cheap to copy and always valid.
class Report {
 public:
  /// Throws InputError, with the path of the field, if the data breaks an invariant. `origin` names it in errors.
  explicit Report(ReportData data, const std::string& origin = "report");

  /// From JSON or CBOR, told apart by content.
  static Report decode(std::string_view bytes, const std::string& origin = "report");
  static Report load(const std::string& path);
  std::string to_json() const;
  std::string to_cbor() const;
  /// As CBOR if the path ends in ".cbor", else as JSON.
  void save(const std::string& path) const;
  std::string summary() const;

  /// A metric with optional filters, such as "cycles.total[op=ff1]", in base units. Throws InputError if the report
  /// lacks the metric, its total is incomplete, or a filter matches nothing (except in a count).
  double metric(std::string_view query) const;
  Measurement measure(std::string_view query) const;
  /// Every complete metric that the report has.
  MetricValues metrics() const;

  const ReportData& data() const { return *data_; }
  /// Throws InputError if there is none.
  const Compilation& compilation() const;
  const std::vector<RunRecord>& runs() const;
  /// The one op that has this name or came from an op of this name. Throws InputError if none or several do.
  const OpRecord& op(std::string_view name) const;
  bool fits() const { return !data_->compilation || data_->compilation->fits; }
  /// For verdicts: "ipu-model, simulated".
  std::string label() const;

 private:
  std::shared_ptr<const ReportData> data_;
};

std::ostream& operator<<(std::ostream& out, const Report& report);

}  // namespace tilecheck
#pragma GCC visibility pop
