#include <tilecheck/report_builder.h>

namespace tilecheck {

ReportBuilder::ReportBuilder(std::string device, Figures figures) {
  data_.device = {.name = std::move(device), .figures = figures};
}

Compilation& ReportBuilder::compilation() {
  if (!data_.compilation) data_.compilation = Compilation{};
  return *data_.compilation;
}

ReportBuilder& ReportBuilder::declare_op_type(std::string type) {
  data_.op_types.push_back(std::move(type));
  return *this;
}

ReportBuilder& ReportBuilder::declare_metric(MetricInfo metric) {
  data_.declared_metrics.push_back(std::move(metric));
  return *this;
}

ReportBuilder& ReportBuilder::set_metric(const std::string& name, double value) {
  data_.metrics[name] = value;
  return *this;
}

ReportBuilder& ReportBuilder::add_op(OpRecord op) {
  compilation().ops.push_back(std::move(op));
  return *this;
}

ReportBuilder& ReportBuilder::add_pass(PassRecord pass) {
  compilation().passes.push_back(std::move(pass));
  return *this;
}

ReportBuilder& ReportBuilder::add_memory_space(MemorySpace space) {
  compilation().memory_spaces.push_back(std::move(space));
  return *this;
}

ReportBuilder& ReportBuilder::add_buffer(BufferRecord buffer) {
  compilation().buffers.push_back(std::move(buffer));
  return *this;
}

ReportBuilder& ReportBuilder::add_run(RunRecord run) {
  if (!data_.execution) data_.execution = Execution{};
  data_.execution->runs.push_back(std::move(run));
  return *this;
}

}  // namespace tilecheck
