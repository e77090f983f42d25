// The late library "plots".
#include <cairo-svg.h>
#include <cairo.h>
#include <tilecheck/error.h>

#include <algorithm>
#include <cstdio>  // jpeglib.h needs FILE first.
#include <cstdlib>
#include <memory>

#include <jpeglib.h>

#include "core/text.h"
#include "draw_panel.h"

namespace tilecheck::plots {
namespace {

constexpr int kMostPixels = 32'000;  // A side of a Cairo image.
constexpr int kJpegQuality = 90;

using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

cairo_status_t append_bytes(void* text, const unsigned char* bytes, unsigned int count) {
  static_cast<std::string*>(text)->append(bytes, bytes + count);
  return CAIRO_STATUS_SUCCESS;
}

void require_success(cairo_status_t status) {
  if (status != CAIRO_STATUS_SUCCESS) throw InternalError(str_cat("cannot draw: ", cairo_status_to_string(status)));
}

void draw(const Figure& figure, cairo_surface_t* surface, int scale) {
  const std::unique_ptr<cairo_t, decltype(&cairo_destroy)> context(cairo_create(surface), cairo_destroy);
  cairo_t* cairo = context.get();
  cairo_set_source_rgb(cairo, 1, 1, 1);
  cairo_paint(cairo);
  cairo_scale(cairo, scale, scale);
  for (std::size_t i = 0; i < figure.panels.size(); ++i) {
    cairo_save(cairo);
    cairo_translate(cairo, static_cast<int>(i % figure.columns) * figure.panel_width,
                    static_cast<int>(i / figure.columns) * figure.panel_height);
    draw_panel(cairo, figure.panels[i], figure.panel_width, figure.panel_height);
    cairo_restore(cairo);
  }
  require_success(cairo_status(cairo));
}

std::string encode_jpeg(cairo_surface_t* surface) {
  cairo_surface_flush(surface);
  jpeg_error_mgr errors{};
  jpeg_compress_struct encoder{};
  encoder.err = jpeg_std_error(&errors);
  jpeg_create_compress(&encoder);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&encoder, &bytes, &size);
  encoder.image_width = cairo_image_surface_get_width(surface);
  encoder.image_height = cairo_image_surface_get_height(surface);
  encoder.input_components = 4;
  encoder.in_color_space = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? JCS_EXT_BGRX : JCS_EXT_XRGB;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, kJpegQuality, TRUE);
  jpeg_start_compress(&encoder, TRUE);
  for (JSAMPROW row = cairo_image_surface_get_data(surface); encoder.next_scanline < encoder.image_height;
       row += cairo_image_surface_get_stride(surface))
    jpeg_write_scanlines(&encoder, &row, 1);
  jpeg_finish_compress(&encoder);
  jpeg_destroy_compress(&encoder);
  const std::unique_ptr<unsigned char, decltype(&std::free)> owner(bytes, std::free);
  return {bytes, bytes + size};
}

}  // namespace

std::string render(const Figure& figure, ImageFormat format) {
  const std::size_t rows = std::max<std::size_t>(1, (figure.panels.size() + figure.columns - 1) / figure.columns);
  const int width = static_cast<int>(figure.columns) * figure.panel_width;
  const int height = static_cast<int>(rows) * figure.panel_height;
  std::string bytes;
  if (format == ImageFormat::kSvg) {
    const Surface surface(cairo_svg_surface_create_for_stream(append_bytes, &bytes, width, height),
                          cairo_surface_destroy);
    draw(figure, surface.get(), 1);
    cairo_surface_finish(surface.get());
    return bytes;
  }
  const int scale = figure.pixels_per_point;
  if (std::max(width, height) * scale > kMostPixels)
    throw InputError({.what = str_cat(figure.panels.size(), " panels are too many for one raster image"),
                      .fix = "draw fewer, or write an .svg file"});
  const Surface surface(cairo_image_surface_create(CAIRO_FORMAT_RGB24, width * scale, height * scale),
                        cairo_surface_destroy);
  draw(figure, surface.get(), scale);
  if (format == ImageFormat::kJpeg) return encode_jpeg(surface.get());
  require_success(cairo_surface_write_to_png_stream(surface.get(), append_bytes, &bytes));
  return bytes;
}

extern "C" [[gnu::visibility("default")]] const auto kTilecheckEntry = &render;

}  // namespace tilecheck::plots
