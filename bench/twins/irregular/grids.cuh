#include <cfloat>
#include <complex>
#include <cub/cub.cuh>

#include "data.cuh"

namespace irregular {

constexpr int kWord = 128, kPoints = 512;

__global__ __launch_bounds__(kWord) void wavefront(const uint8_t* __restrict__ first,
                                                   const uint8_t* __restrict__ second,
                                                   uint32_t* __restrict__ distances) {
  __shared__ uint32_t diagonals[3][kWord + 1];
  int i = threadIdx.x + 1;
  const uint8_t *a = first + blockIdx.x * kWord, *b = second + blockIdx.x * kWord;
  auto at = [&](int i, int j) { return i == 0 || j == 0 ? i + j : diagonals[unsigned(i + j) % 3][i]; };
  for (int diagonal = 2; diagonal <= 2 * kWord; diagonal++) {
    int j = diagonal - i;
    if (j > 0 && j <= kWord) {
      uint32_t replace = at(i - 1, j - 1) + (a[i - 1] != b[j - 1]);
      diagonals[diagonal % 3][i] = min(replace, min(at(i - 1, j), at(i, j - 1)) + 1);
    }
    __syncthreads();
  }
  if (i == kWord) distances[blockIdx.x] = diagonals[2 * kWord % 3][kWord];
}

void wavefront_row() {
  constexpr int kPairs = 1 << 13;
  auto letters = [](int seed) {
    return tabulate(kPairs * kWord, [=](size_t i) { return uint8_t(scrambled(i, seed) % 4); });
  };
  auto a = letters(1), b = letters(2);
  auto first = uploaded(a), second = uploaded(b);
  auto out = on_device<uint32_t>(kPairs);
  measure("irregular_wavefront", out.get(), kPairs, 0,
          [&] { wavefront<<<kPairs, kWord>>>(first.get(), second.get(), out.get()); }, [&](size_t pair) {
    auto row = tabulate(kWord + 1, [](int j) { return j; });
    for (int i = 0; i < kWord; i++) {
      auto above = row;
      row[0]++;
      for (int j = 0; j < kWord; j++) {
        int replace = above[j] + (a[pair * kWord + i] != b[pair * kWord + j]);
        row[j + 1] = std::min({replace, above[j + 1] + 1, row[j] + 1});
      }
    }
    return row[kWord];
  });
}

__host__ __device__ int nearest_centre(const float* __restrict__ points, const float* __restrict__ centres,
                                       int len, int count, int dimensions, int i) {
  float least = FLT_MAX;
  int best = 0;
  for (int k = 0; k < count; k++) {
    float distance = 0;
    for (int d = 0; d < dimensions; d++) {
      float gap = points[d * len + i] - centres[k * dimensions + d];
      distance += gap * gap;
    }
    if (distance < least) least = distance, best = k;
  }
  return best;
}

__global__ void k_means(const float* __restrict__ points, const float* __restrict__ centres, int len,
                        int count, int dimensions, int* __restrict__ nearest) {
  int i = global_rank();
  if (i < len) nearest[i] = nearest_centre(points, centres, len, count, dimensions, i);
}

void k_means_row() {
  constexpr int kLen = 1 << 20, kCentres = 16, kDimensions = 16;
  auto points = fractions(kLen * kDimensions, 1), centres = fractions(kCentres * kDimensions, 2);
  auto p = uploaded(points), c = uploaded(centres);
  auto out = on_device<int>(kLen);
  measure("irregular_k_means", out.get(), kLen, 0, [&] {
    k_means<<<blocks(kLen), kBlock>>>(p.get(), c.get(), kLen, kCentres, kDimensions, out.get());
  }, [&](size_t i) { return nearest_centre(points.data(), centres.data(), kLen, kCentres, kDimensions, i); });
}

__host__ __device__ void relax(const float* __restrict__ fluid, int side, int x, int y, float (&here)[9]) {
  constexpr int kX[] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, kY[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  auto wrap = [=](int at) { return at < 0 ? side - 1 : at == side ? 0 : at; };
  float density = 0, u = 0, v = 0;
  for (int way = 0; way < 9; way++) {
    here[way] = fluid[(way * side + wrap(y - kY[way])) * side + wrap(x - kX[way])];
    density += here[way], u += here[way] * kX[way], v += here[way] * kY[way];
  }
  u /= density, v /= density;
  for (int way = 0; way < 9; way++) {
    float share = way == 0 ? 4.0f / 9 : way < 5 ? 1.0f / 9 : 1.0f / 36;
    float along = 3 * (u * kX[way] + v * kY[way]);
    float factor = 1 + along + 0.5f * along * along - 1.5f * (u * u + v * v);
    here[way] += 0.6f * (share * density * factor - here[way]);
  }
}

__global__ void lattice_boltzmann(const float* __restrict__ fluid, int side, float* __restrict__ next) {
  int x = global_rank(), y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= side || y >= side) return;
  float here[9];
  relax(fluid, side, x, y, here);
  for (int way = 0; way < 9; way++) next[(way * side + y) * side + x] = here[way];
}

struct Blur {
  float weights[49];

  __host__ __device__ float operator()(const float* __restrict__ picture, int side, int x, int y) const {
    auto near = [=](int at) { return min(max(at - 3, 0), side - 1); };
    float sum = 0;
    for (int dy = 0; dy < 7; dy++) {
      for (int dx = 0; dx < 7; dx++) sum += weights[dy * 7 + dx] * picture[near(y + dy) * side + near(x + dx)];
    }
    return sum;
  }
};

__global__ void wide_blur(const float* __restrict__ picture, Blur blur, int side, float* __restrict__ out) {
  int x = global_rank(), y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < side && y < side) out[y * side + x] = blur(picture, side, x, y);
}

void square_rows() {
  constexpr int kSide = 2048, kWide = 3 * kSide, kLen = 9 * kSide * kSide;
  auto values = fractions(kLen, 1);
  auto input = uploaded(values), out = on_device<float>(kLen);
  measure("irregular_lattice_boltzmann", out.get(), kLen, 1e-4, [&] {
    lattice_boltzmann<<<dim3(kSide / 32, kSide / 8), dim3(32, 8)>>>(input.get(), kSide, out.get());
  }, [&](int i) {
    float here[9];
    relax(values.data(), kSide, i % kSide, i / kSide % kSide, here);
    return here[i / kSide / kSide];
  });

  auto blur = cast<Blur>(fractions(49, 2))[0];
  measure("irregular_wide_blur", out.get(), kLen, 1e-5, [&] {
    wide_blur<<<dim3(kWide / 32, kWide / 8), dim3(32, 8)>>>(input.get(), blur, kWide, out.get());
  }, [&](int i) { return blur(values.data(), kWide, i % kWide, i / kWide); });
}

__global__ __launch_bounds__(kPoints / 2) void fourier(const float2* __restrict__ signals,
                                                       float2* __restrict__ spectra) {
  __shared__ float2 data[kPoints];
  unsigned start = blockIdx.x * kPoints, me = threadIdx.x;
  for (unsigned i : {me, me + kPoints / 2}) data[__brev(i) >> 23] = signals[start + i];
  for (unsigned half = 1; half < kPoints; half *= 2) {
    __syncthreads();
    unsigned k = me % half, i = me / half * 2 * half + k;
    float sine, cosine;
    sincosf(-float(M_PI) * k / half, &sine, &cosine);
    float2 even = data[i], other = data[i + half];
    float2 odd = {cosine * other.x - sine * other.y, sine * other.x + cosine * other.y};
    data[i] = {even.x + odd.x, even.y + odd.y};
    data[i + half] = {even.x - odd.x, even.y - odd.y};
  }
  __syncthreads();
  for (unsigned i : {me, me + kPoints / 2}) spectra[start + i] = data[i];
}

void fourier_row() {
  constexpr int kCount = 1 << 14, kLen = kCount * kPoints;
  auto signals = cast<float2>(fractions(2 * kLen, 1));
  auto input = uploaded(signals), out = on_device<float2>(kLen);
  duration("irregular_fourier", device_seconds([&] { fourier<<<kCount, kPoints / 2>>>(input.get(), out.get()); }));
  auto got = downloaded(out.get(), kLen);
  verify_sample("fourier", kLen, 1e-3, [&](size_t i) { return std::hypot(got[i].x, got[i].y); }, [&](size_t i) {
    std::complex<double> sum;
    for (int t = 0; t < kPoints; t++) {
      float2 point = signals[i / kPoints * kPoints + t];
      sum += std::complex<double>(point.x, point.y) * std::polar(1.0, -2 * M_PI * t * (i % kPoints) / kPoints);
    }
    return std::abs(sum);
  });
}

__global__ __launch_bounds__(kBlock) void block_sums(const float* __restrict__ input, int rounds,
                                                     float* __restrict__ out) {
  using Reduce = cub::BlockReduce<float, kBlock>;
  __shared__ Reduce::TempStorage space;
  __shared__ float total;
  float value = input[global_rank()];
  for (int round = 0; round < rounds; round++) {
    float sum = Reduce(space).Sum(value);
    if (threadIdx.x == 0) total = sum;
    __syncthreads();
    value -= 1e-3f * total;
  }
  out[global_rank()] = value;
}

void block_sums_row() {
  constexpr int kLen = 1 << 20, kRounds = 64;
  auto values = tabulate(kLen, [](size_t i) { return fraction(i, 1) + i % 2 * 4; });
  auto input = uploaded(values), out = on_device<float>(kLen);
  measure("irregular_block_sums", out.get(), kLen, 1e-3,
          [&] { block_sums<<<blocks(kLen), kBlock>>>(input.get(), kRounds, out.get()); }, [&](size_t i) {
    double sum = 0;
    for (int k = 0; k < kBlock; k++) sum += values[i / kBlock * kBlock + k];
    return values[i] - (1 - std::pow(1 - 1e-3 * kBlock, kRounds)) * sum / kBlock;
  });
}

void grid_rows() {
  wavefront_row();
  k_means_row();
  square_rows();
  fourier_row();
  block_sums_row();
}

}  // namespace irregular
