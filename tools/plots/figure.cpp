#include "figure.h"

#include <tilecheck/error.h>

#include "core/files.h"

namespace tilecheck::plots {

ImageFormat image_format_of(const std::string& path) {
  const std::string extension = file_extension(path);
  if (extension == ".jpg" || extension == ".jpeg") return ImageFormat::kJpeg;
  if (extension == ".png") return ImageFormat::kPng;
  if (extension == ".svg") return ImageFormat::kSvg;
  throw InputError({.where = path, .what = "is not the name of an image", .fix = "end it in .svg, .png or .jpg"});
}

}  // namespace tilecheck::plots
