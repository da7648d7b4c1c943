// weight · relu(first[i] + second[j]) for all pairs of nodes, without storing their hidden layer.
// Macros: SLOTS, WIDTH, CLASSES.
#include "common.h"

using Nodes = Stored[SLOTS][WIDTH];
using Logits = float[SLOTS][SLOTS][CLASSES];
using Weight = float[WIDTH];

extern "C" void forward(int64_t events, const Nodes* first, const Nodes* second,
                        const Weight* weight, Logits* out) {
#pragma omp parallel for schedule(static)
  for (int64_t event = 0; event < events; event++)
    for (int i = 0; i < SLOTS; i++)
      for (int j = 0; j < SLOTS; j++) {
        alignas(64) float hidden[WIDTH];
        VECTORIZED for (int c = 0; c < WIDTH; c++) {
          float pair = first[event][i][c] + second[event][j][c];
          hidden[c] = pair < 0 ? 0 : pair;
        }
        for (int k = 0; k < CLASSES; k++) out[event][i][j][k] = dot<WIDTH>(hidden, weight[k]);
      }
}

extern "C" void backward(int64_t events, const Nodes* first, const Nodes* second,
                         const Weight* weight, const Logits* d_out, Nodes* d_first,
                         Nodes* d_second, float* d_weight) {
  sum_over<CLASSES * WIDTH>(events, d_weight, [=](int64_t event, float* sums) {
    alignas(64) float of_first[SLOTS][WIDTH] = {}, of_second[SLOTS][WIDTH] = {};
    for (int i = 0; i < SLOTS; i++)
      for (int j = 0; j < SLOTS; j++) {
        float d_logit[CLASSES];
        for (int k = 0; k < CLASSES; k++) d_logit[k] = d_out[event][i][j][k];
        VECTORIZED for (int c = 0; c < WIDTH; c++) {
          float pair = first[event][i][c] + second[event][j][c];
          float active = pair > 0 ? 1 : 0, d_hidden = 0;
          UNROLLED for (int k = 0; k < CLASSES; k++) {
            d_hidden += d_logit[k] * weight[k][c];
            sums[k * WIDTH + c] += d_logit[k] * (active * pair);
          }
          of_first[i][c] += active * d_hidden;
          of_second[j][c] += active * d_hidden;
        }
      }
    for (int i = 0; i < SLOTS; i++) {
      VECTORIZED for (int c = 0; c < WIDTH; c++) {
        d_first[event][i][c] = of_first[i][c];
        d_second[event][i][c] = of_second[i][c];
      }
    }
  });
}
