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

// For LeakSanitizer: Fontconfig keeps its configuration for the life of the process, behind pointers that it disguises.
// The sanitizer looks for this when the command starts, so it cannot be in the library that draws.
extern "C" const char* __lsan_default_suppressions() { return "leak:libfontconfig"; }
