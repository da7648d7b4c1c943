// Batch normalisation and its activation, in two passes each way. Macros: WIDTH, ELU (0 or 1).
// `present` marks the rows that enter the statistics; null means all.
#include "common.h"

using Row = Stored[WIDTH];

inline float negative_part(float x) { return 0.5f * (x - __builtin_fabsf(x)); }

inline float slope(float x) { return ELU ? exp_of_negative(negative_part(x)) : x > 0 ? 1 : 0; }

inline float activation(float x) { return x - negative_part(x) + (ELU ? slope(x) - 1 : 0); }

struct Statistics {
  float mean[WIDTH], inverse_spread[WIDTH], count;
};

extern "C" void forward(int64_t rows, const Row* x, const bool* present, const float* weight,
                        const float* bias, float* running_mean, float* running_variance,
                        double momentum, double epsilon, Statistics* batch, Row* out) {
  // Sums about one real row, so that a large mean does not cancel in the variance.
  int64_t origin = 0;
  while (present && origin < rows - 1 && !present[origin]) origin++;
  float totals[2 * WIDTH + 1];
  sum_over<2 * WIDTH + 1>(rows, totals, [=](int64_t row, float* sums) {
    if (present && !present[row]) return;
    VECTORIZED for (int c = 0; c < WIDTH; c++) {
      float offset = x[row][c] - x[origin][c];
      sums[c] += offset;
      sums[WIDTH + c] += offset * offset;
    }
    sums[2 * WIDTH] += 1;
  });
  float count = batch->count = totals[2 * WIDTH];
  for (int c = 0; c < WIDTH; c++) {
    double offset = totals[c] / count;
    double variance = totals[WIDTH + c] / count - offset * offset;
    variance = variance < 0 ? 0 : variance;
    batch->mean[c] = x[origin][c] + offset;
    batch->inverse_spread[c] = 1 / __builtin_sqrt(variance + epsilon);
    running_mean[c] += momentum * (batch->mean[c] - running_mean[c]);
    running_variance[c] += momentum * (variance * count / (count - 1) - running_variance[c]);
  }
#pragma omp parallel for schedule(static)
  for (int64_t row = 0; row < rows; row++) {
    VECTORIZED for (int c = 0; c < WIDTH; c++) {
      float standard = (x[row][c] - batch->mean[c]) * batch->inverse_spread[c];
      out[row][c] = activation(standard * weight[c] + bias[c]);
    }
  }
}

// `d_affine` is (2, WIDTH): the gradients of weight and bias.
extern "C" void backward(int64_t rows, const Row* x, const bool* present, const float* weight,
                         const float* bias, const Statistics* batch, const Row* d_out, Row* d_x,
                         float* d_affine) {
  sum_over<2 * WIDTH>(rows, d_affine, [=](int64_t row, float* sums) {
    VECTORIZED for (int c = 0; c < WIDTH; c++) {
      float standard = (x[row][c] - batch->mean[c]) * batch->inverse_spread[c];
      float d_normalized = d_out[row][c] * slope(standard * weight[c] + bias[c]);
      sums[c] += d_normalized * standard;
      sums[WIDTH + c] += d_normalized;
    }
  });
#pragma omp parallel for schedule(static)
  for (int64_t row = 0; row < rows; row++) {
    float share = present && !present[row] ? 0 : 1 / batch->count;
    VECTORIZED for (int c = 0; c < WIDTH; c++) {
      float standard = (x[row][c] - batch->mean[c]) * batch->inverse_spread[c];
      float d_normalized = d_out[row][c] * slope(standard * weight[c] + bias[c]);
      float through_statistics = share * (standard * d_affine[c] + d_affine[WIDTH + c]);
      d_x[row][c] = (d_normalized - through_statistics) * weight[c] * batch->inverse_spread[c];
    }
  }
}
