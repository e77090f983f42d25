// Writes a report for a compiler of your own.
//
//   ReportBuilder report("toy", Figures::kSimulated);
//   report.declare_metric({.name = "energy", .unit = Unit::kOther, .unit_label = "mJ", .per_op = true});
//   report.add_op({.name = "copy", .type = "Blit", .cycles = Cycles{120}, .metrics = {{"energy", 2}}});
//   report.build().save("toy.json");
#pragma once

#include <tilecheck/report.h>

#pragma GCC visibility push(default)
namespace tilecheck {

class ReportBuilder {
 public:
  ReportBuilder(std::string device, Figures figures);

  /// Lets rules name a type that no op of this report has, as in "ops.count[type=Spill] == 0".
  ReportBuilder& declare_op_type(std::string type);
  ReportBuilder& declare_metric(MetricInfo metric);
  /// Gives the total of a declared or built-in metric.
  ReportBuilder& set_metric(const std::string& name, double value);
  ReportBuilder& add_op(OpRecord op);
  ReportBuilder& add_pass(PassRecord pass);
  ReportBuilder& add_memory_space(MemorySpace space);
  ReportBuilder& add_buffer(BufferRecord buffer);
  ReportBuilder& add_run(RunRecord run);

  /// For everything else.
  ReportData& data() { return data_; }
  Compilation& compilation();

  /// Throws InputError, with the path of the field, if the report is not valid.
  Report build() const { return Report(data_); }

 private:
  ReportData data_;
};

}  // namespace tilecheck
#pragma GCC visibility pop
