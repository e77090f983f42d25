// A shape cut into equal boxes, one for each of a run of tiles. It describes both an op's work and a tensor's layout.
#pragma once

#include <tilecheck/report_data.h>

#include "graph/iteration.h"

namespace tilecheck::sim {

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
constexpr std::int64_t round_up(std::int64_t a, std::int64_t multiple) { return divide_up(a, multiple) * multiple; }

struct Grid {
  int first_tile = 0;
  Shape shape{};
  Shape piece{};        // The last along a dimension may be smaller.
  Shape tile_stride{};  // How many tiles on the next piece along a dimension is.

  // With tiles numbered in row-major order.
  static Grid of(int first_tile, Shape shape, Shape piece);

  std::int64_t parts(std::size_t dim) const { return divide_up(shape[dim], piece[dim]); }
  TileRange tiles() const;
  Box box_on(int tile) const;

  // The same layout seen through a view. A reshape can cut across boxes, and then no grid describes it.
  Grid permuted(const std::vector<int>& dims) const;
  std::optional<Grid> reshaped(const Shape& target) const;
};

// Finds the smallest piece into which at most a given number of tiles can cut a shape.
class Splitter {
 public:
  // A piece also reads `halos[i]` more indices along dimension i, which makes thin pieces less attractive.
  explicit Splitter(Shape extents, std::vector<double> halos = {})
      : extents_(std::move(extents)), halos_(std::move(halos)) {}
  Shape piece_for(std::int64_t tiles);

 private:
  struct Choice {
    double cost;
    std::int64_t piece;
  };
  Choice best_from(std::size_t dim, std::int64_t tiles);

  Shape extents_;
  std::vector<double> halos_;
  std::map<std::pair<std::size_t, std::int64_t>, Choice> known_;
};

// The numbers of parts worth trying: the largest for each share of the tiles that it leaves. About 2 sqrt(tiles).
Shape part_counts(std::int64_t tiles);

}  // namespace tilecheck::sim
