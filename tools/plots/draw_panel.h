#pragma once

#include <cairo.h>

#include "figure.h"

namespace tilecheck::plots {

// Draws title, legend, axes, lines and marks into the rectangle from the origin to (width, height).
void draw_panel(cairo_t* cairo, const Panel& panel, double width, double height);

}  // namespace tilecheck::plots
