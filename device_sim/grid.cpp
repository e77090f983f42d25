#include "device_sim/grid.h"

#include <algorithm>
#include <cmath>

#include "core/elements.h"

namespace tilecheck::sim {

Grid Grid::of(int first_tile, Shape shape, Shape piece) {
  Grid grid{first_tile, std::move(shape), std::move(piece)};
  grid.tile_stride.resize(grid.shape.size());
  std::int64_t stride = 1;
  for (std::size_t dim = grid.shape.size(); dim-- > 0; stride *= grid.parts(dim)) grid.tile_stride[dim] = stride;
  return grid;
}

TileRange Grid::tiles() const {
  std::int64_t count = 1;
  for (std::size_t dim = 0; dim < shape.size(); ++dim) count *= parts(dim);
  return {first_tile, static_cast<int>(count)};
}

Box Grid::box_on(int tile) const {
  Box box(shape.size());
  for (std::size_t dim = 0; dim < shape.size(); ++dim) {
    const std::int64_t begin = (tile - first_tile) / tile_stride[dim] % parts(dim) * piece[dim];
    box[dim] = {begin, std::min(shape[dim], begin + piece[dim])};
  }
  return box;
}

Grid Grid::permuted(const std::vector<int>& dims) const {
  Grid view = *this;
  for (std::size_t i = 0; i < dims.size(); ++i) {
    view.shape[i] = shape[dims[i]];
    view.piece[i] = piece[dims[i]];
    view.tile_stride[i] = tile_stride[dims[i]];
  }
  return view;
}

// A dimension that is cut must start where one of the target's does, and its pieces must be whole rows of that one.
std::optional<Grid> Grid::reshaped(const Shape& target) const {
  Grid view{first_tile, target, target, Shape(target.size(), 1)};
  const auto inside = [](const Shape& dims, std::size_t dim) { return product(std::span(dims).subspan(dim)); };
  for (std::size_t dim = 0, to = 0; dim < shape.size(); ++dim) {
    if (parts(dim) == 1) continue;
    while (to < target.size() && inside(target, to + 1) >= inside(shape, dim)) ++to;
    const std::int64_t elements = piece[dim] * inside(shape, dim + 1);
    if (to == target.size() || inside(target, to) != inside(shape, dim) || elements % inside(target, to + 1) != 0)
      return std::nullopt;
    view.piece[to] = elements / inside(target, to + 1);
    view.tile_stride[to] = tile_stride[dim];
  }
  return view;
}

Shape part_counts(std::int64_t tiles) {
  Shape counts;
  for (std::int64_t parts = 1; parts <= tiles; parts = counts.back() + 1) counts.push_back(tiles / (tiles / parts));
  return counts;
}

Splitter::Choice Splitter::best_from(std::size_t dim, std::int64_t tiles) {
  if (dim == extents_.size()) return {1, 1};
  const std::int64_t extent = extents_[dim];
  const auto cost_of = [&](std::int64_t piece) {
    return static_cast<double>(piece) + (halos_.empty() ? 0 : halos_[dim]);
  };
  if (dim + 1 == extents_.size()) return {cost_of(divide_up(extent, tiles)), divide_up(extent, tiles)};
  if (const auto found = known_.find({dim, tiles}); found != known_.end()) return found->second;
  Choice best{INFINITY, extent};
  for (std::int64_t parts = 1, piece = 0; parts <= tiles && piece != 1; ++parts) {
    parts = tiles / (tiles / parts);
    if (divide_up(extent, parts) == piece) continue;
    piece = divide_up(extent, parts);
    // Ties go to cutting outer dimensions, which keeps pieces contiguous.
    const double cost = cost_of(piece) * best_from(dim + 1, tiles / divide_up(extent, piece)).cost;
    if (cost <= best.cost) best = {cost, piece};
  }
  return known_[{dim, tiles}] = best;
}

Shape Splitter::piece_for(std::int64_t tiles) {
  Shape piece;
  for (std::size_t dim = 0; dim < extents_.size(); ++dim)
    tiles /= divide_up(extents_[dim], piece.emplace_back(best_from(dim, tiles).piece));
  return piece;
}

}  // namespace tilecheck::sim
