// A product is made in blocks of a few rows by one panel, whose sums stay in registers from first line to last.
#include "kernels/simd/vectors.h"

namespace tilecheck::VECTOR_SET {
namespace {

constexpr int kMostBlockRows = kLanes == 16 ? 10 : 6;  // The widest vectors also have twice the registers.
constexpr int kLinesAtOnce = 4;
constexpr std::int64_t kWordsFetchedPerLine = 4;  // About what memory delivers in the time that a line takes.

// On x86 these name their instructions, so that each sum keeps its register. Left to itself, GCC interleaves the lines
// of a product and runs out of registers, which costs a tenth of the speed.
struct FloatSums {
  using Vector = Floats;
  using Scalar = float;
  static ALWAYS_INLINE Vector add_product(Vector sum, Vector a, Vector b) {
#ifdef __AVX2__
    asm volatile("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
#else
    return sum + a * b;
#endif
  }
  static ALWAYS_INLINE Vector finished(Vector sum, const Ramp& ramp) { return ramped(sum, ramp); }
};

struct PairSums {
  using Vector = Words;
  using Scalar = Word;
  static ALWAYS_INLINE Vector add_product(Vector sum, Vector a, Vector b) {
#if defined(__AVX512VNNI__)
    asm volatile("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
#elif defined(__AVX2__)
    Vector product;
    asm volatile("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0" : "+v"(sum), "=&v"(product) : "v"(a), "v"(b));
    return sum;
#else
    const auto upper = [](Words pair) { return bits_as<Words>(bits_as<Integers>(pair) >> 16); };
    return sum + upper(a) * upper(b) + upper(a << 16) * upper(b << 16);
#endif
  }
  static ALWAYS_INLINE Vector finished(Vector sum, const Ramp& /*ramp*/) { return sum; }
};

// One block of the result. Its rows are whole vectors.
struct Block {
  std::int64_t first_row;
  Word* result;
  std::int64_t result_stride;
  const Word* addend;
  std::int64_t addend_stride;
  const Word* to_fetch;
};

// A lone row is summed in several chains, so that each addition need not wait for the one before.
template <class Sums, int kRows, int kVectors, int kChains = 1>
void multiply_block(const PanelProduct& product, const Block& block) {
  using Vector = typename Sums::Vector;
  constexpr std::int64_t kWidth = kVectors * kLanes;
  const Word* rows[kRows];
  FOR_UNROLLED (r, kRows) {
    const std::int64_t row = block.first_row + r;
    rows[r] = product.left + (product.row_offsets != nullptr ? product.row_offsets[row] : row * product.row_stride);
    FOR_UNROLLED (v, kVectors) __builtin_prefetch(block.result + r * block.result_stride + v * kLanes);
  }

  Vector sums[kChains][kRows][kVectors] = {};
  const Word *line = product.lines, *to_fetch = block.to_fetch;
  const auto add_line = [&](std::int64_t at, int chain) __attribute__((always_inline)) {
    Vector weights[kVectors];
    FOR_UNROLLED (v, kVectors) weights[v] = load<Vector>(line + v * kLanes);
    FOR_UNROLLED (r, kRows) {
      const auto factor = splat<Vector>(load<typename Sums::Scalar>(rows[r] + at));
      FOR_UNROLLED (v, kVectors) sums[chain][r][v] = Sums::add_product(sums[chain][r][v], factor, weights[v]);
    }
    line += kWidth;
  };
  for (std::int64_t tap = 0; tap < product.taps; ++tap) {
    std::int64_t at = product.tap_offsets[tap];
    const std::int64_t end = at + product.depth;
    for (; at + kLinesAtOnce <= end; at += kLinesAtOnce, to_fetch += kLinesAtOnce * kWordsFetchedPerLine) {
      __builtin_prefetch(to_fetch, 0, 2);
      FOR_UNROLLED (i, kLinesAtOnce) add_line(at + i, i % kChains);
    }
    for (; at < end; ++at) add_line(at, 0);
  }

  const Ramp ramp = product.ramp;
  const Block to = block;
  FOR_UNROLLED (r, kRows) {
    FOR_UNROLLED (v, kVectors) {
      Vector sum = sums[0][r][v];
      FOR_UNROLLED (chain, kChains - 1) sum += sums[chain + 1][r][v];
      if (to.addend != nullptr) sum += load<Vector>(to.addend + r * to.addend_stride + v * kLanes);
      store(to.result + r * to.result_stride + v * kLanes, Sums::finished(sum, ramp));
    }
  }
}

template <class Sums, int kVectors, int kRows = kMostBlockRows>
ALWAYS_INLINE void multiply_rows(const PanelProduct& product, const Block& block, std::int64_t rows) {
  if constexpr (kRows == 1) {
    if (product.is_only_row) return multiply_block<Sums, 1, kVectors, kLinesAtOnce>(product, block);
  } else if (rows < kRows) {
    return multiply_rows<Sums, kVectors, kRows - 1>(product, block, rows);
  }
  multiply_block<Sums, kRows, kVectors>(product, block);
}

// Columns that do not fill their vectors go through a block that does.
template <class Sums, int kVectors>
void multiply_ragged_rows(const PanelProduct& product, const Block& block, std::int64_t rows) {
  constexpr std::int64_t kWidth = kVectors * kLanes;
  const std::size_t bytes = product.columns * sizeof(Word);
  Word whole[kMostBlockRows][kWidth] = {};
  for (std::int64_t r = 0; r < rows && block.addend != nullptr; ++r)
    std::memcpy(whole[r], block.addend + r * block.addend_stride, bytes);
  multiply_rows<Sums, kVectors>(product, {block.first_row, whole[0], kWidth, whole[0], kWidth, block.to_fetch}, rows);
  for (std::int64_t r = 0; r < rows; ++r) std::memcpy(block.result + r * block.result_stride, whole[r], bytes);
}

// The blocks are of nearly equal height, since a thin one would leave the processor waiting.
template <class Sums, int kVectors>
void multiply_panel(const PanelProduct& product) {
  const std::int64_t blocks = (product.rows + kMostBlockRows - 1) / kMostBlockRows;
  const std::int64_t least_rows = product.rows / blocks, taller_blocks = product.rows % blocks;
  const std::int64_t fetched_by_each = product.taps * product.depth * kWordsFetchedPerLine;
  for (std::int64_t i = 0, row = 0; i < blocks; ++i) {
    const std::int64_t rows = least_rows + (i < taller_blocks ? 1 : 0), fetched = i * fetched_by_each;
    const Block block{row,
                      product.result + row * product.result_stride,
                      product.result_stride,
                      product.addend != nullptr ? product.addend + row * product.addend_stride : nullptr,
                      product.addend_stride,
                      fetched < product.next_words ? product.next_lines + fetched : product.lines};
    if (product.columns == kVectors * kLanes)
      multiply_rows<Sums, kVectors>(product, block, rows);
    else
      multiply_ragged_rows<Sums, kVectors>(product, block, rows);
    row += rows;
  }
}

}  // namespace

void multiply_floats(const PanelProduct& product) {
  product.columns > kLanes ? multiply_panel<FloatSums, 2>(product) : multiply_panel<FloatSums, 1>(product);
}

void multiply_pairs(const PanelProduct& product) {
  product.columns > kLanes ? multiply_panel<PairSums, 2>(product) : multiply_panel<PairSums, 1>(product);
}

namespace {

template <int kBits>
void widen_codes_of(const CodedLines coded, Word* lines) {
  constexpr int kPerWord = 32 / kBits;
  const std::int64_t end = coded.first + coded.count;
  for (std::int64_t line = coded.first, block = line / coded.block; line < end; line += kPerWord) {
    if (line == (block + 1) * coded.block) ++block;
    for (std::int64_t lane = 0; lane < coded.width; lane += kLanes) {
      const auto scale = load<Floats>(coded.scales + block * coded.width + lane);
      const auto zero_point = load<Floats>(coded.zero_points + block * coded.width + lane);
      const auto codes = load<Integers>(coded.codes + line / kPerWord * coded.width + lane);
      FOR_UNROLLED (i, kPerWord) {
        const Floats code = __builtin_convertvector((codes >> (i * kBits)) & ((1 << kBits) - 1), Floats);
        store(lines + (line - coded.first + i) * coded.width + lane, (code - zero_point) * scale);
      }
    }
  }
}

}  // namespace

void widen_codes(const CodedLines& coded, Word* lines) {
  if (coded.bits == 2) return widen_codes_of<2>(coded, lines);
  if (coded.bits == 4) return widen_codes_of<4>(coded, lines);
  widen_codes_of<8>(coded, lines);
}

}  // namespace tilecheck::VECTOR_SET
