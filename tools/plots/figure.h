// Line charts as data, and their rendering to an image. No window is ever opened.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tilecheck::plots {

struct Line {
  std::string name;                           // A line without a name stays out of the legend.
  std::vector<std::optional<double>> values;  // One for each x label; an absent one leaves a gap.
  bool dashed_with_markers = true;
};

// A vertical rule just before a point.
struct Mark {
  std::size_t position = 0;
  std::string label;
};

struct Panel {
  std::string title;
  std::vector<std::string> x_labels;
  std::vector<Line> lines;
  std::vector<Mark> marks;
};

// Panels fill a grid row by row. Sizes are in points; a raster image has `pixels_per_point` times as many pixels.
struct Figure {
  std::vector<Panel> panels;
  std::size_t columns = 1;
  int panel_width = 800;
  int panel_height = 600;
  int pixels_per_point = 2;
};

enum class ImageFormat : std::uint8_t { kJpeg, kPng, kSvg };

// By the file's extension. Throws InputError for any other.
ImageFormat image_format_of(const std::string& path);

// The bytes of the image file. It is the entry of the late library "plots".
std::string render(const Figure& figure, ImageFormat format);

}  // namespace tilecheck::plots
