// GATv2 attention, one event at a time while it lies in the first-level cache.
// Macros: SLOTS, HEADS, CHANNELS (per head), NEGATIVE_SLOPE, MASKED_SCORE.
#include "common.h"

using Nodes = Stored[SLOTS][HEADS][CHANNELS];
using Weights = float[HEADS][SLOTS][SLOTS];  // target, source
using Direction = float[CHANNELS];

inline float slope(float x) { return x > 0 ? 1 : float(NEGATIVE_SLOPE); }

inline void softmax(float (&scores)[SLOTS][SLOTS], const bool* present) {
  for (auto& row : scores) {
    float largest = MASKED_SCORE;
    for (int j = 0; j < SLOTS; j++) {
      if (present && !present[j]) row[j] = MASKED_SCORE;
      largest = row[j] > largest ? row[j] : largest;
    }
    for (float& score : row) score -= largest;
  }
  float* all = scores[0];
  VECTORIZED for (int k = 0; k < SLOTS * SLOTS; k++) all[k] = exp_of_negative(all[k]);
  for (auto& row : scores) {
    float sum = 0;
    for (float score : row) sum += score;
    for (float& score : row) score *= 1 / sum;
  }
}

extern "C" void forward(int64_t events, const Nodes* values, const Direction* direction,
                        const bool* present, const Nodes* residual, Weights* weights, Nodes* out) {
#pragma omp parallel for schedule(static)
  for (int64_t event = 0; event < events; event++)
    for (int h = 0; h < HEADS; h++) {
      auto& z = values[event];
      auto& weight = weights[event][h];
      // Source and target share their weights, so the scores are symmetric.
      for (int i = 0; i < SLOTS; i++)
        for (int j = 0; j <= i; j++) {
          float score = 0;
#pragma omp simd reduction(+ : score)
          for (int c = 0; c < CHANNELS; c++) {
            float pair = z[i][h][c] + z[j][h][c], leak = float(NEGATIVE_SLOPE) * pair;
            score += direction[h][c] * (pair > leak ? pair : leak);
          }
          weight[i][j] = weight[j][i] = score;
        }
      softmax(weight, present ? present + event * SLOTS : nullptr);
      for (int i = 0; i < SLOTS; i++) {
        VECTORIZED for (int c = 0; c < CHANNELS; c++) {
          float sum = residual[event][i][h][c];
          UNROLLED for (int j = 0; j < SLOTS; j++) sum += weight[i][j] * z[j][h][c];
          out[event][i][h][c] = sum;
        }
      }
    }
}

extern "C" void backward(int64_t events, const Nodes* values, const Direction* direction,
                         const Weights* weights, const Nodes* d_out, Nodes* d_values,
                         float* d_direction) {
  sum_over<HEADS * CHANNELS>(events, d_direction, [=](int64_t event, float* sums) {
    for (int h = 0; h < HEADS; h++) {
      auto& z = values[event];
      auto& weight = weights[event][h];
      float d_score[SLOTS][SLOTS];
      for (int i = 0; i < SLOTS; i++) {
        for (int j = 0; j < SLOTS; j++) d_score[i][j] = dot<CHANNELS>(d_out[event][i][h], z[j][h]);
        float mean = 0;
        for (int j = 0; j < SLOTS; j++) mean += weight[i][j] * d_score[i][j];
        for (int j = 0; j < SLOTS; j++) d_score[i][j] = weight[i][j] * (d_score[i][j] - mean);
      }
      for (int i = 0; i < SLOTS; i++) {
        float both_ways[SLOTS], as_source[SLOTS];
        for (int j = 0; j < SLOTS; j++) {
          both_ways[j] = d_score[i][j] + d_score[j][i];
          as_source[j] = weight[j][i];
        }
        VECTORIZED for (int c = 0; c < CHANNELS; c++) {
          float own = z[i][h][c], through_scores = 0, through_messages = 0;
          UNROLLED for (int j = 0; j < SLOTS; j++) {
            through_scores += both_ways[j] * slope(own + z[j][h][c]);
            through_messages += as_source[j] * d_out[event][j][h][c];
          }
          d_values[event][i][h][c] = through_messages + direction[h][c] * through_scores;
          // leaky_relu(x) = x slope(x), so the same sum serves the direction.
          sums[h * CHANNELS + c] += own * through_scores;
        }
      }
    }
  });
}
