// Sizes and STORAGE (float or bfloat16) arrive as macros, so that every loop has a known length.
// Arithmetic is in float32 whatever the storage.
#include <omp.h>
#include <stdint.h>

template <class To, class From>
inline To bit_cast(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

struct bfloat16 {
  uint16_t bits;
  operator float() const { return bit_cast<float>(uint32_t(bits) << 16); }
  void operator=(float value) {
    uint32_t all = bit_cast<uint32_t>(value);
    bits = (all + 0x7fff + (all >> 16 & 1)) >> 16;  // to nearest, ties to even
  }
};

using Stored = STORAGE;

#define VECTORIZED _Pragma("omp simd")
#define UNROLLED _Pragma("GCC unroll 16")

// exp(x) for x <= 0, to 3e-7. Unlike the C library's, it vectorises.
inline float exp_of_negative(float x) {
  // Stops at -80. Compared as floats, the compiler would branch here.
  uint32_t bits = bit_cast<uint32_t>(x), limit = bit_cast<uint32_t>(-80.f);
  x = bit_cast<float>(bits < limit ? bits : limit);
  int power = int(x * 1.44269504f - 0.5f);
  float r = x - power * 0.693359375f + power * 2.12194440e-4f;  // ln 2, in two parts
  float series = 1 / 24.f + r * (1 / 120.f + r * (1 / 720.f));
  series = 1 + r * (1 + r * (1 / 2.f + r * (1 / 6.f + r * series)));
  return series * bit_cast<float>((power + 127) << 23);
}

template <int Size, class A, class B>
inline float dot(const A* a, const B* b) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int c = 0; c < Size; c++) sum += a[c] * b[c];
  return sum;
}

// Calls add(item, sums) for every item, on torch's own threads. Their sums meet in a fixed
// order, so the result is the same in every run.
template <int Size, class Add>
inline void sum_over(int64_t items, float* total, Add add) {
  for (int c = 0; c < Size; c++) total[c] = 0;
#pragma omp parallel
  {
    alignas(64) float sums[Size] = {};
#pragma omp for schedule(static) nowait
    for (int64_t item = 0; item < items; item++) add(item, sums);
#pragma omp for ordered schedule(static, 1) nowait
    for (int thread = 0; thread < omp_get_num_threads(); thread++)
#pragma omp ordered
      for (int c = 0; c < Size; c++) total[c] += sums[c];
  }
}
