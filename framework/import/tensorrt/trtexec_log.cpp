#include "import/tensorrt/trtexec_log.h"

#include "core/files.h"
#include "core/text.h"

namespace tilecheck {
namespace {

class TrtexecReader {
 public:
  explicit TrtexecReader(const TextFile& file) : file_(file) {}

  TrtexecLog read() {
    const std::vector<std::string_view>& lines = file_.lines();
    for (std::size_t i = 0; i < lines.size(); ++i)
      if (contains(lines[i], "&&&& RUNNING TensorRT")) {
        line_ = i;
        ++log_.runs;
      }
    bool has_passed = false;
    for (; line_ < lines.size(); ++line_) {
      if (contains(lines[line_], "&&&& FAILED TensorRT"))
        throw InputError({file_.where(line_), "says that trtexec failed", "fix what the lines above report"});
      has_passed |= contains(lines[line_], "&&&& PASSED TensorRT");
      read_line(message());
    }
    const bool has_figures = !log_.times.empty() || !log_.layers.empty();
    if (!has_passed && !has_figures) refuse_cut_file(file_.path(), "the performance summary");
    return std::move(log_);
  }

 private:
  std::string_view message() const {
    const std::string_view line = file_.lines()[line_];
    return trim(after(line, "[I]").value_or(line));
  }

  void read_line(std::string_view text) {
    if (text.starts_with("Model: ")) log_.model = file_stem(std::string(text.substr(7)));
    if (const auto name = after(text, "Selected Device: ")) log_.hardware = *name;
    if (text.starts_with("TensorRT version: ")) log_.version = *after(text, ": ");
    take_bytes(text, "Total Activation Memory:", "memory.transient");
    take_bytes(text, "Total Weights Memory:", "memory.weights");
    if (text.starts_with("GPU Compute Time: min")) read_summary(text);
    if (text == "GPU Compute") read_old_summary();
    if (text.starts_with("=== Profile (")) read_profile(text);
  }

  void take_bytes(std::string_view text, std::string_view marker, const char* metric) {
    if (contains(text, marker))
      log_.memory[metric] = static_cast<double>(require_count(number_after(text, marker), file_.where(line_), marker));
  }

  // The unit comes last, so a figure that has it is whole.
  double seconds_after(std::string_view text, std::string_view marker) const {
    const std::vector<std::string_view> words = words_in(until(after(text, marker).value_or(""), ","));
    const auto milliseconds = words.size() > 1 && words[1] == "ms" ? parse_number(words[0]) : std::nullopt;
    if (!milliseconds || *milliseconds < 0) refuse_cut_file(file_.where(line_), "a time after " + quote(marker));
    return *milliseconds / 1e3;
  }

  void read_summary(std::string_view text) {
    log_.times["time.total"] = seconds_after(text, "median =");
    for (const std::string percent : {"90", "99"})
      if (const std::string marker = str_cat("percentile(", percent, "%) ="); contains(text, marker))
        log_.times["time.p" + percent] = seconds_after(text, marker);
  }

  // TensorRT 7 gives each figure a line.
  void read_old_summary() {
    for (; line_ < file_.lines().size() && !message().starts_with("total compute time"); ++line_) {
      const std::string_view text = message();
      if (text.starts_with("median:")) log_.times["time.total"] = seconds_after(text, "median:");
      if (text.starts_with("percentile:") && text.ends_with(" at 99%"))
        log_.times["time.p99"] = seconds_after(text, "percentile:");
    }
  }

  // A layer's name comes first before TensorRT 8.6, and last since. The first figure is its time in all iterations.
  void read_profile(std::string_view title) {
    const auto iterations =
        static_cast<double>(require_count(number_after(title, "("), file_.where(line_), "iterations"));
    const auto next_line = [&] {
      if (++line_ == file_.lines().size()) refuse_cut_file(file_.path(), "the end of the profile of layers");
      return message();
    };
    const std::string_view headings = next_line();
    const bool is_name_first = headings.starts_with("Layer");
    const std::size_t figures = contains(headings, "Median") ? 4 : 3;
    log_.layers.clear();
    for (;;) {
      const std::vector<std::string_view> words = words_in(next_line());
      const auto milliseconds =
          words.size() > figures ? parse_number(words[is_name_first ? words.size() - figures : 0]) : std::nullopt;
      if (!milliseconds || *milliseconds < 0 || iterations == 0) refuse_cut_file(file_.where(line_), "a layer's time");
      const std::size_t first = is_name_first ? 0 : figures, last = first + words.size() - figures - 1;
      const std::string name(words[first].begin(), words[last].end());
      if (name == "Total") return;
      log_.layers.push_back({name, *milliseconds / 1e3 / iterations});
    }
  }

  const TextFile& file_;
  std::size_t line_ = 0;
  TrtexecLog log_;
};

}  // namespace

bool is_trtexec_log(std::string_view text) {
  return contains(text, "&&&& RUNNING TensorRT.trtexec") || contains(text, "[I] GPU Compute Time: min");
}

TrtexecLog read_trtexec_log(const TextFile& file) { return TrtexecReader(file).read(); }

}  // namespace tilecheck
