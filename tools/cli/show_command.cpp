#include <tilecheck/views.h>

#include <algorithm>

#include "cli/compile_flags.h"
#include "core/files.h"
#include "server/page.h"

namespace tilecheck::cli {
namespace {

struct Format {
  std::string name;
  std::function<std::string(const Report&)> render;
};

std::string as_html(const Report& report) {
  const auto& model = report.data().model;
  const std::string name = model && !model->name.empty() ? model->name : report.data().device.name;
  return server::standalone_page(name, saved_answers(name, report));
}

const std::vector<Format>& formats() {
  static const std::vector<Format> kFormats{
      {"text", &Report::summary}, {"json", &Report::to_json}, {"cbor", &Report::to_cbor},
      {"csv", ops_csv},           {"html", as_html},          {"trace", chrome_trace},
  };
  return kFormats;
}

class Show : public Command {
 public:
  std::vector<Flag> flags() override {
    std::vector<std::string> names;
    for (const Format& format : formats()) names.push_back(format.name);
    return compile_.with_run_flags_after(
        {{"FILE", &file_, "A model, executable, report or trace", "", true},
         {"--format", &format_, "By default the one that the output's extension names, or text", "", false, names},
         written({"-o,--output", &output_, "Write here, not to standard output", "FILE"})});
  }

  Status run() override {
    const Report report = open(file_, compile_.to_open_options());
    auto format = std::ranges::find_if(formats(), [&](const Format& each) {
      return format_.empty() ? "." + each.name == file_extension(output_) : each.name == format_;
    });
    if (format == formats().end()) format = formats().begin();
    print_or_write(output_, format->render(report),
                   format->name == "text" ? Content::kForPeople : Content::kForPrograms);
    return Status::kPassed;
  }

 private:
  std::string file_, format_, output_;
  CompileFlags compile_;
};

const Registration kShow({"show", "Print or convert a report", "tilecheck show report.cbor --format csv -o ops.csv",
                          make_command<Show>});

}  // namespace
}  // namespace tilecheck::cli
