#include "draw_panel.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace tilecheck::plots {
namespace {

constexpr double kFontSize = 11;
constexpr double kRowHeight = 15;
constexpr double kMargin = 12;
constexpr std::size_t kLegendColumns = 4;
constexpr std::size_t kLabelRows = 3;  // Of marks, above the data.

using Rgb = std::uint32_t;
constexpr Rgb kInk = 0x222222;
constexpr Rgb kGrid = 0xe4e4e4;
constexpr Rgb kMarkColour = 0xc0392b;
constexpr std::array<Rgb, 10> kPalette{0x1f77b4, 0xff7f0e, 0x2ca02c, 0xd62728, 0x9467bd,
                                       0x8c564b, 0xe377c2, 0x7f7f7f, 0xbcbd22, 0x17becf};

struct Point {
  double x = 0;
  double y = 0;
};

// The plotting area and the data range that it shows.
struct Frame {
  double left = 0;
  double right = 0;
  double top = 0;
  double bottom = 0;
  std::size_t positions = 0;
  double low = 0;
  double high = 1;

  double pitch() const { return (right - left) / static_cast<double>(std::max<std::size_t>(positions, 1)); }
  double x(std::size_t position) const { return left + ((static_cast<double>(position) + 0.5) * pitch()); }
  double y(double value) const { return bottom - ((value - low) / (high - low) * (bottom - top)); }
};

void set_colour(cairo_t* cairo, Rgb rgb) {
  cairo_set_source_rgb(cairo, (rgb >> 16U) / 255.0, ((rgb >> 8U) & 0xffU) / 255.0, (rgb & 0xffU) / 255.0);
}

double text_width(cairo_t* cairo, const std::string& text) {
  cairo_text_extents_t extents;
  cairo_text_extents(cairo, text.c_str(), &extents);
  return extents.x_advance;
}

std::string shortened(cairo_t* cairo, std::string text, double room) {
  if (text_width(cairo, text) <= room) return text;
  while (!text.empty() && text_width(cairo, text + "…") > room) {
    while (text.size() > 1 && (static_cast<unsigned char>(text.back()) & 0xc0U) == 0x80U) text.pop_back();
    text.pop_back();
  }
  return text + "…";
}

void draw_text(cairo_t* cairo, Point at, const std::string& text, Rgb colour = kInk) {
  set_colour(cairo, colour);
  cairo_move_to(cairo, at.x, at.y);
  cairo_show_text(cairo, text.c_str());
  cairo_new_path(cairo);
}

void draw_segment(cairo_t* cairo, Point from, Point to, Rgb colour) {
  set_colour(cairo, colour);
  cairo_move_to(cairo, from.x, from.y);
  cairo_line_to(cairo, to.x, to.y);
  cairo_stroke(cairo);
}

// Once the colours run out, the shape tells lines apart.
void draw_marker(cairo_t* cairo, Point at, std::size_t line, double radius) {
  constexpr std::array<int, 4> kCorners{16, 4, 3, 5};
  const int corners = kCorners.at(line / kPalette.size() % kCorners.size());
  for (int corner = 0; corner < corners; ++corner) {
    const double angle = 2 * std::numbers::pi * corner / corners;
    cairo_line_to(cairo, at.x + (radius * std::sin(angle)), at.y - (radius * std::cos(angle)));
  }
  cairo_fill(cairo);
}

Rgb colour_of(std::size_t line) { return kPalette.at(line % kPalette.size()); }

// Returns the height used, at most `room`.
double draw_legend(cairo_t* cairo, const Panel& panel, const Frame& frame, double room) {
  const double column_width = (frame.right - frame.left) / kLegendColumns;
  const std::size_t slots = kLegendColumns * static_cast<std::size_t>(std::max(1.0, room / kRowHeight));
  const auto named =
      static_cast<std::size_t>(std::ranges::count_if(panel.lines, [](const Line& line) { return !line.name.empty(); }));
  std::size_t slot = 0;
  for (std::size_t i = 0; i < panel.lines.size() && slot < slots; ++i) {
    if (panel.lines[i].name.empty()) continue;
    const std::size_t row = slot / kLegendColumns;
    const Point at{.x = frame.left + (static_cast<double>(slot % kLegendColumns) * column_width),
                   .y = frame.top + ((static_cast<double>(row) + 0.5) * kRowHeight)};
    if (++slot == slots && named > slots) {
      draw_text(cairo, {.x = at.x, .y = at.y + 4}, fmt::format("and {} more", named - slots + 1));
      break;
    }
    draw_segment(cairo, at, {.x = at.x + 16, .y = at.y}, colour_of(i));
    if (panel.lines[i].dashed_with_markers) draw_marker(cairo, {.x = at.x + 8, .y = at.y}, i, 3);
    draw_text(cairo, {.x = at.x + 20, .y = at.y + 4}, shortened(cairo, panel.lines[i].name, column_width - 24));
  }
  const std::size_t rows = (slot + kLegendColumns - 1) / kLegendColumns;
  return static_cast<double>(rows) * kRowHeight;
}

void fit_range(const Panel& panel, Frame& frame) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const Line& line : panel.lines)
    for (const auto& value : line.values)
      if (value) {
        low = std::min(low, *value);
        high = std::max(high, *value);
      }
  if (low > high) return;
  const double padding = std::max(0.08 * (high - low), high == 0 && low == 0 ? 1 : 1e-4 * std::abs(high));
  frame.low = low - padding;
  frame.high = high + (padding * (1 + static_cast<double>(std::min(panel.marks.size(), kLabelRows))));
}

void draw_y_axis(cairo_t* cairo, const Frame& frame) {
  constexpr int kMostTicks = 8;
  const double rough = (frame.high - frame.low) / kMostTicks;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * decade;
  for (const double multiple : {5.0, 2.0, 1.0})
    if (multiple * decade >= rough) step = multiple * decade;
  const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step) + 1e-9)));
  for (int tick = 0; tick <= kMostTicks; ++tick) {
    const double value = (std::ceil(frame.low / step) + tick) * step;
    if (value > frame.high) break;
    const double y = frame.y(value);
    draw_segment(cairo, {.x = frame.left, .y = y}, {.x = frame.right, .y = y}, kGrid);
    const std::string label = fmt::format("{:.{}f}", value, decimals);
    draw_text(cairo, {.x = frame.left - 6 - text_width(cairo, label), .y = y + 4}, label);
  }
}

constexpr double kLongestXLabel = 120;

void draw_x_axis(cairo_t* cairo, const Panel& panel, const Frame& frame) {
  const auto stride = static_cast<std::size_t>(std::ceil(1.4 * kRowHeight / frame.pitch()));
  for (std::size_t i = 0; i < panel.x_labels.size(); i += stride) {
    draw_segment(cairo, {.x = frame.x(i), .y = frame.bottom}, {.x = frame.x(i), .y = frame.bottom + 4}, kInk);
    const std::string label = shortened(cairo, panel.x_labels[i], kLongestXLabel);
    const double width = text_width(cairo, label);
    cairo_save(cairo);
    cairo_translate(cairo, frame.x(i) + 3, frame.bottom + 12);
    cairo_rotate(cairo, -std::numbers::pi / 4);
    draw_text(cairo, {.x = -width, .y = 0}, label);
    cairo_restore(cairo);
  }
}

void draw_line(cairo_t* cairo, const Line& line, std::size_t index, const Frame& frame) {
  constexpr std::array<double, 2> kDashes{5, 3};
  cairo_save(cairo);
  set_colour(cairo, colour_of(index));
  cairo_set_line_width(cairo, line.dashed_with_markers ? 1.2 : 2);
  if (line.dashed_with_markers) cairo_set_dash(cairo, kDashes.data(), kDashes.size(), 0);
  for (std::size_t i = 0; i < line.values.size(); ++i) {
    if (const auto& value = line.values[i])
      cairo_line_to(cairo, frame.x(i), frame.y(*value));
    else
      cairo_new_sub_path(cairo);
  }
  cairo_stroke(cairo);
  const double radius = std::clamp(frame.pitch() / 2, 1.0, 3.0);
  for (std::size_t i = 0; line.dashed_with_markers && i < line.values.size(); ++i)
    if (const auto& value = line.values[i]) draw_marker(cairo, {.x = frame.x(i), .y = frame.y(*value)}, index, radius);
  cairo_restore(cairo);
}

void draw_marks(cairo_t* cairo, const Panel& panel, const Frame& frame) {
  for (std::size_t i = 0; i < panel.marks.size(); ++i) {
    const Mark& mark = panel.marks[i];
    const double x = frame.x(mark.position) - (frame.pitch() / 2);
    draw_segment(cairo, {.x = x, .y = frame.top}, {.x = x, .y = frame.bottom}, kMarkColour);
    const double width = text_width(cairo, mark.label);
    draw_text(cairo,
              {.x = x + 4 + width < frame.right ? x + 4 : x - 4 - width,
               .y = frame.top + (static_cast<double>(1 + (i % kLabelRows)) * kRowHeight)},
              mark.label, kMarkColour);
  }
}

}  // namespace

void draw_panel(cairo_t* cairo, const Panel& panel, double width, double height) {
  cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(cairo, kFontSize);
  cairo_set_line_width(cairo, 1);

  double longest_label = 0;
  for (const std::string& label : panel.x_labels) longest_label = std::max(longest_label, text_width(cairo, label));
  Frame frame{.left = 80,
              .right = width - (2 * kMargin),
              .top = kMargin,
              .bottom = height - (2 * kMargin) - (std::min(longest_label, kLongestXLabel) / std::numbers::sqrt2),
              .positions = panel.x_labels.size()};
  if (!panel.title.empty()) {
    draw_text(cairo, {.x = frame.left, .y = frame.top + kFontSize},
              shortened(cairo, panel.title, frame.right - frame.left));
    frame.top += kRowHeight;
  }
  frame.top += draw_legend(cairo, panel, frame, height / 3) + 4;
  fit_range(panel, frame);

  if (!panel.lines.empty()) draw_y_axis(cairo, frame);
  draw_x_axis(cairo, panel, frame);
  for (std::size_t i = 0; i < panel.lines.size(); ++i) draw_line(cairo, panel.lines[i], i, frame);
  draw_marks(cairo, panel, frame);
  set_colour(cairo, kInk);
  cairo_rectangle(cairo, frame.left, frame.top, frame.right - frame.left, frame.bottom - frame.top);
  cairo_stroke(cairo);
}

}  // namespace tilecheck::plots
