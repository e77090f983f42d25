// A compile-only driver in C++. Its models have one op a line, "NAME Blit BYTES", and must fit in 1 KiB of SRAM.
#include <tilecheck/report_builder.h>

#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

using nlohmann::json;
using namespace tilecheck;

namespace {

Report compile(const std::string& path) {
  ReportBuilder report("counting", Figures::kSimulated);
  report.declare_op_type("Blit");
  report.declare_metric({.name = "dma.bursts", .per_op = true, .description = "transfers of up to 64 bytes"});
  MemorySpace sram{.name = "sram", .capacity = 1_KiB};
  std::ifstream model(path);
  int number = 1;
  for (std::string line; std::getline(model, line); ++number) {
    std::string name, type;
    int bytes = 0;
    if (!(std::istringstream(line) >> name >> type >> bytes) || type != "Blit" || bytes < 1)
      throw CompileError({.where = "line " + std::to_string(number), .what = "expected NAME Blit BYTES"});
    const int bursts = (bytes - 1) / 64 + 1;
    report.add_op({.name = name, .type = type, .cycles = Cycles{8} * bursts, .metrics = {{"dma.bursts", bursts}}});
    report.add_buffer({.name = name + "/data", .op = name, .space = "sram", .bytes = Bytes{bytes}});
    sram.peak += Bytes{bytes};
  }
  report.add_memory_space(sram).compilation().fits = sram.peak <= sram.capacity;
  return report.build();
}

json answer(const json& request, std::optional<Report>& compiled) {
  if (request["request"] == "describe")
    return {{"protocol", 1}, {"name", "counting"}, {"capabilities", {"cycles"}}, {"sample", "load Blit 100\n"}};
  if (request["request"] == "report") return {{"report", json::parse(compiled.value().to_json())}};
  if (request["request"] != "compile") return {{"error", "unknown request"}, {"kind", "input"}};
  try {
    compiled = compile(request["model"]);
    return json::object();
  } catch (const InputError& error) {
    return {{"error", error.what()}, {"kind", "compile"}};
  }
}

}  // namespace

int main() {
  std::optional<Report> compiled;
  for (std::string line; std::getline(std::cin, line);)
    std::cout << answer(json::parse(line), compiled) << '\n' << std::flush;
}
