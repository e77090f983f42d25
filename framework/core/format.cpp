#include "core/format.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.h"

namespace tilecheck {
namespace {

bool is_whole(double value) { return std::abs(value) < 9e15 && value == std::floor(value); }

std::string with_decimals(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  if (text.find('.') == std::string::npos) return text;
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

template <std::size_t N>
std::string scaled(double value, double base, const std::array<const char*, N>& units, int decimals) {
  std::size_t unit = 0;
  for (; unit + 1 < N && std::abs(value) >= base; ++unit) value /= base;
  return str_cat(with_decimals(value, decimals), " ", units[unit]);
}

std::size_t display_width(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string format_count(std::int64_t count) {
  std::string text = std::to_string(count);
  const int first_digit = count < 0 ? 1 : 0;
  for (int at = static_cast<int>(text.size()) - 3; at > first_digit; at -= 3) text.insert(at, ",");
  return text;
}

std::string format_number(double value) {
  const bool large = std::abs(value) >= 1000 && std::abs(value) < 9e15;
  return is_whole(value) || large ? format_count(std::llround(value)) : fmt::format("{:.4g}", value);
}

std::string format_bytes(double bytes) { return scaled(bytes, 1024, std::array{"B", "KiB", "MiB", "GiB", "TiB"}, 1); }

std::string format_seconds(double seconds) {
  return seconds == 0 ? "0 s" : scaled(seconds * 1e9, 1000, std::array{"ns", "us", "ms", "s"}, 2);
}

std::string format_flops(double flops) {
  return scaled(flops, 1000, std::array{"FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP"}, 2);
}

std::string format_percent(double fraction) {
  return with_decimals(100 * fraction, std::abs(fraction) < 0.01 ? 2 : 1) + "%";
}

std::string format_exact(double value) {
  return is_whole(value) ? std::to_string(static_cast<std::int64_t>(value)) : fmt::format("{}", value);
}

std::string plural(std::int64_t count, const char* noun) {
  return str_cat(format_count(count), " ", noun, count == 1 ? "" : "s");
}

std::string format_table(const std::vector<std::vector<std::string>>& rows, const std::string& alignment,
                         const std::string& indent) {
  std::vector<std::vector<std::string>> shown = rows;
  std::vector<std::size_t> widths;
  for (auto& row : shown) {
    for (std::string& cell : row) cell = replace_all(printable(cell), "\n", "\\x0A");
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(row[i]));
  }
  std::string text;
  for (const auto& row : shown) {
    std::string line = indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - display_width(row[i]), ' ');
      line += (i < alignment.size() && alignment[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + "\n";
  }
  return text;
}

}  // namespace tilecheck
