// A whole stack of narrow layers in one call, from the output of its first linear layer on.
// At these widths the weights stay in the first-level cache, and a general matrix product spends
// much of its time on packing. Macros: WIDTH (a multiple of 32), ELU. float32 only.
#include "normalization.cpp"

#ifdef __AVX512F__
constexpr int LANES = 16;
#else
constexpr int LANES = 8;
#endif
constexpr int ROWS_PER_TILE = 48;

typedef float Vector __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

// c[m] = (or +=) the sum over k < depth of a[m * PerRow + k * PerStep] b[k], for m < Rows.
template <int Rows, int PerRow, int PerStep, bool Adds>
inline void multiply_rows(const float* a, const Row* b, int depth, Row* c) {
  for (int column = 0; column < WIDTH; column += 2 * LANES) {
    Vector sums[Rows][2];
    UNROLLED for (int m = 0; m < Rows; m++) {
      UNROLLED for (int v = 0; v < 2; v++)
        sums[m][v] = Adds ? ((Vector*)&c[m][column])[v] : Vector{};
    }
    for (int k = 0; k < depth; k++) {
      Vector left = *(const Vector*)&b[k][column], right = *(const Vector*)&b[k][column + LANES];
      UNROLLED for (int m = 0; m < Rows; m++) {
        sums[m][0] += a[m * PerRow + k * PerStep] * left;
        sums[m][1] += a[m * PerRow + k * PerStep] * right;
      }
    }
    UNROLLED for (int m = 0; m < Rows; m++) {
      UNROLLED for (int v = 0; v < 2; v++) ((Vector*)&c[m][column])[v] = sums[m][v];
    }
  }
}

// Six rows of two vectors fill the sixteen registers of AVX2.
template <int PerRow, int PerStep, bool Adds>
inline void multiply(int rows, const float* a, const Row* b, int depth, Row* c) {
  int m = 0;
  for (; m + 6 <= rows; m += 6)
    multiply_rows<6, PerRow, PerStep, Adds>(a + m * PerRow, b, depth, c + m);
  for (; m + 4 <= rows; m += 4)
    multiply_rows<4, PerRow, PerStep, Adds>(a + m * PerRow, b, depth, c + m);
  for (; m < rows; m++)
    multiply_rows<1, PerRow, PerStep, Adds>(a + m * PerRow, b, depth, c + m);
}

inline int tile_rows(int64_t start, int64_t rows) {
  return rows - start < ROWS_PER_TILE ? rows - start : ROWS_PER_TILE;
}

// Each layer normalises and activates its input, and all but the last multiply by a matrix.
// `hidden` is (layers - 1, 2, rows, WIDTH): each layer's activation and product.
extern "C" void stack_forward(int64_t layers, int64_t rows, const Row* x, float** weights,
                              float** biases, Row** matrices, float** running_means,
                              float** running_variances, double momentum, double epsilon,
                              Statistics* batch, Row* hidden, Row* out) {
  for (int layer = 0; layer < layers; layer++) {
    Row* activated = layer < layers - 1 ? hidden + 2 * layer * rows : out;
    forward(rows, x, nullptr, weights[layer], biases[layer], running_means[layer],
            running_variances[layer], momentum, epsilon, batch + layer, activated);
    if (layer == layers - 1) break;
    alignas(64) Row transposed[WIDTH];
    for (int i = 0; i < WIDTH; i++)
      for (int j = 0; j < WIDTH; j++) transposed[i][j] = matrices[layer][j][i];
    Row* product = activated + rows;
#pragma omp parallel for schedule(static)
    for (int64_t start = 0; start < rows; start += ROWS_PER_TILE)
      multiply<WIDTH, 1, false>(tile_rows(start, rows), activated[start], transposed, WIDTH,
                                product + start);
    x = product;
  }
}

// `d_affine` is (layers, 2, WIDTH), and `d_matrices` is (layers - 1, WIDTH, WIDTH).
extern "C" void stack_backward(int64_t layers, int64_t rows, const Row* x, float** weights,
                               float** biases, Row** matrices, const Statistics* batch,
                               const Row* hidden, const Row* d_out, Row* d_x, float* d_affine,
                               float* d_matrices) {
  for (int layer = layers - 1; layer >= 0; layer--) {
    const Row* input = layer ? hidden + (2 * layer - 1) * rows : x;
    // d_x carries the gradient from layer to layer, in place, and so stays in the cache.
    backward(rows, input, nullptr, weights[layer], biases[layer], batch + layer,
             layer == layers - 1 ? d_out : d_x, d_x, d_affine + layer * 2 * WIDTH);
    if (layer == 0) break;
    const Row* activated = input - rows;
    int64_t tiles = (rows + ROWS_PER_TILE - 1) / ROWS_PER_TILE;
    float* d_matrix = d_matrices + (layer - 1) * WIDTH * WIDTH;
    sum_over<WIDTH * WIDTH>(tiles, d_matrix, [=](int64_t tile, float* sums) {
      int64_t start = tile * ROWS_PER_TILE;
      int count = tile_rows(start, rows);
      alignas(64) Row d_product[ROWS_PER_TILE];
      __builtin_memcpy(d_product, d_x + start, count * sizeof(Row));
      multiply<1, WIDTH, true>(WIDTH, d_product[0], activated + start, count, (Row*)sums);
      multiply<WIDTH, 1, false>(count, d_product[0], matrices[layer - 1], WIDTH, d_x + start);
    });
  }
}
