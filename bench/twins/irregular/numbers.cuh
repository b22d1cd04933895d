#include <cuda_fp16.h>

#include <cfloat>
#include <climits>

#include "data.cuh"

namespace irregular {

__global__ void four_bit_product(const uint32_t* __restrict__ weights, const float4* __restrict__ x,
                                 int rows, int words, float* __restrict__ y) {
  int row = global_rank() / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  float sum = 0;
  for (int w = lane; w < words; w += 32) {
    uint32_t packed = weights[row * words + w];
    float4 a = x[2 * w], b = x[2 * w + 1];
    float xs[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
    for (int k = 0; k < 8; k++) sum += (float(packed >> 4 * k & 15) - 8) * xs[k];
  }
  sum = warp_sum(sum);
  if (lane == 0) y[row] = sum;
}

// A row has `quads` times 16 bytes.
__global__ void byte_dot_products(const int4* __restrict__ a, const int4* __restrict__ b, int rows,
                                  int others, int quads, int* __restrict__ best) {
  int i = global_rank(), most = INT_MIN;
  if (i >= rows) return;
  for (int other = 0; other < others; other++) {
    int sum = 0;
    for (int q = 0; q < quads; q++) {
      int4 p = a[i * quads + q], r = b[other * quads + q];
      sum = __dp4a(p.w, r.w, __dp4a(p.z, r.z, __dp4a(p.y, r.y, __dp4a(p.x, r.x, sum))));
    }
    most = max(most, sum);
  }
  best[i] = most;
}

__global__ void half_softmax(const half* __restrict__ input, int rows, int width, half* __restrict__ out) {
  int row = global_rank() / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  input += row * width, out += row * width;
  float most = -FLT_MAX, sum = 0;
  for (int i = lane; i < width; i += 32) most = fmaxf(most, input[i]);
  most = warp_reduce(most, [](float a, float b) { return fmaxf(a, b); });
  for (int i = lane; i < width; i += 32) sum += expf(float(input[i]) - most);
  float scale = 1 / warp_sum(sum);
  for (int i = lane; i < width; i += 32) out[i] = expf(float(input[i]) - most) * scale;
}

struct alignas(16) EightHalves {
  half2 pairs[4];
};

__global__ void half_polynomial(const EightHalves* __restrict__ input, half2 c, int len,
                                EightHalves* __restrict__ out) {
  int i = global_rank();
  if (i >= len) return;
  EightHalves values = input[i];
  for (half2& x : values.pairs) {
    half2 sum = c;
    for (int k = 0; k < 15; k++) sum = sum * x + c;
    x = sum;
  }
  out[i] = values;
}

__host__ __device__ float nearest_distance(float2 from, const float2* towns, int count) {
  float least = FLT_MAX;
  for (int k = 0; k < count; k++) {
    float2 to = towns[k];
    float a = sinf((to.x - from.x) / 2), b = sinf((to.y - from.y) / 2);
    least = fminf(least, 2 * asinf(sqrtf(a * a + cosf(from.x) * cosf(to.x) * b * b)));
  }
  return least;
}

__global__ void nearest_town(const float2* __restrict__ places, const float2* __restrict__ towns,
                             int len, int count, float* __restrict__ distances) {
  int i = global_rank();
  if (i < len) distances[i] = nearest_distance(places[i], towns, count);
}

void four_bit_row() {
  constexpr int kRows = 1 << 15, kWidth = 4096;
  auto weights = words(kRows * kWidth / 8, 1);
  auto x = fractions(kWidth, 2);
  auto w = uploaded(weights);
  auto in = uploaded(cast<float4>(x));
  auto y = on_device<float>(kRows);
  measure("irregular_four_bit_product", y.get(), kRows, 1e-3, [&] {
    four_bit_product<<<blocks(32 * kRows), kBlock>>>(w.get(), in.get(), kRows, kWidth / 8, y.get());
  }, [&](size_t row) {
    double sum = 0;
    for (int i = 0; i < kWidth; i++) sum += ((weights[(row * kWidth + i) / 8] >> i % 8 * 4 & 15) - 8.0) * x[i];
    return sum;
  });
}

void byte_row() {
  constexpr int kRows = 1 << 18, kOthers = 16, kWidth = 128;
  auto a = cast<int8_t>(words(kRows * kWidth / 4, 1)), b = cast<int8_t>(words(kOthers * kWidth / 4, 2));
  auto first = uploaded(cast<int4>(a)), second = uploaded(cast<int4>(b));
  auto best = on_device<int>(kRows);
  measure("irregular_byte_dot_products", best.get(), kRows, 0, [&] {
    byte_dot_products<<<blocks(kRows), kBlock>>>(first.get(), second.get(), kRows, kOthers, kWidth / 16, best.get());
  }, [&](size_t i) {
    int most = INT_MIN;
    for (int other = 0; other < kOthers; other++) {
      int sum = 0;
      for (int k = 0; k < kWidth; k++) sum += a[i * kWidth + k] * b[other * kWidth + k];
      most = std::max(most, sum);
    }
    return most;
  });
}

void half_rows() {
  constexpr int kRows = 1 << 15, kWidth = 1024, kLen = kRows * kWidth;
  auto values = tabulate(kLen, [](size_t i) { return half(fraction(i, 1)); });
  auto input = uploaded(values), out = on_device<half>(kLen);
  measure("irregular_half_softmax", out.get(), kLen, 2e-3, [&] {
    half_softmax<<<blocks(32 * kRows), kBlock>>>(input.get(), kRows, kWidth, out.get());
  }, [&](size_t i) {
    double sum = 0;
    for (int k = 0; k < kWidth; k++) sum += std::exp(float(values[i / kWidth * kWidth + k]));
    return std::exp(float(values[i])) / sum;
  });

  auto eights = [](half* values) { return reinterpret_cast<EightHalves*>(values); };
  measure("irregular_half_polynomial", out.get(), kLen, 1e-2, [&] {
    half_polynomial<<<blocks(kLen / 8), kBlock>>>(eights(input.get()), __float2half2_rn(0.25f), kLen / 8,
                                                  eights(out.get()));
  }, [&](size_t i) {
    double sum = 0.25;
    for (int k = 0; k < 15; k++) sum = sum * float(values[i]) + 0.25;
    return sum;
  });
}

void town_row() {
  constexpr int kLen = 1 << 20, kTowns = 32;
  auto places = cast<float2>(fractions(2 * kLen, 1)), towns = cast<float2>(fractions(2 * kTowns, 2));
  auto p = uploaded(places), t = uploaded(towns);
  auto out = on_device<float>(kLen);
  measure("irregular_nearest_town", out.get(), kLen, 1e-4,
          [&] { nearest_town<<<blocks(kLen), kBlock>>>(p.get(), t.get(), kLen, kTowns, out.get()); },
          [&](size_t i) { return nearest_distance(places[i], towns.data(), kTowns); });
}

void number_rows() {
  four_bit_row();
  byte_row();
  half_rows();
  town_row();
}

}  // namespace irregular
