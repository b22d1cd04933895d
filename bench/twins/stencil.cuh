#pragma once

#include "../measure.cuh"

namespace stencil {

constexpr int kSquare = 8192, kCube = 384;

__host__ __device__ float five_points(const float* input, int side, int x, int y) {
  auto at = [&](int x, int y) { return input[y * side + x]; };
  float across = at(max(x - 1, 0), y) + at(min(x + 1, side - 1), y);
  float down = at(x, max(y - 1, 0)) + at(x, min(y + 1, side - 1));
  return 0.6f * at(x, y) + 0.1f * (across + down);
}

__host__ __device__ float seven_points(const float* input, int side, int x, int y, int z) {
  auto at = [&](int x, int y, int z) { return input[(z * side + y) * side + x]; };
  float across = at(max(x - 1, 0), y, z) + at(min(x + 1, side - 1), y, z);
  float down = at(x, max(y - 1, 0), z) + at(x, min(y + 1, side - 1), z);
  float deep = at(x, y, max(z - 1, 0)) + at(x, y, min(z + 1, side - 1));
  return 0.4f * at(x, y, z) + 0.1f * (across + down + deep);
}

__global__ void square(const float* __restrict__ input, int side, float* __restrict__ out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < side && y < side) out[y * side + x] = five_points(input, side, x, y);
}

__global__ void cube(const float* __restrict__ input, int side, float* __restrict__ out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < side && y < side && z < side) {
    out[(z * side + y) * side + x] = seven_points(input, side, x, y, z);
  }
}

void rows() {
  auto values = random_floats(kSquare * kSquare);
  auto input = uploaded(values), out = on_device<float>(values.size());
  auto got = [&](size_t i) { return downloaded(out.get() + i, 1)[0]; };

  duration("stencil_2d", device_seconds([&] {
             square<<<dim3(kSquare / 32, kSquare / 8), dim3(32, 8)>>>(input.get(), kSquare, out.get());
           }));
  verify_sample("stencil_2d", kSquare * kSquare, 1e-6, got, [&](int i) {
    return five_points(values.data(), kSquare, i % kSquare, i / kSquare);
  });

  dim3 grid(kCube / 32, kCube / 4, kCube / 2), block(32, 4, 2);
  duration("stencil_3d", device_seconds([&] { cube<<<grid, block>>>(input.get(), kCube, out.get()); }));
  verify_sample("stencil_3d", kCube * kCube * kCube, 1e-6, got, [&](int i) {
    return seven_points(values.data(), kCube, i % kCube, i / kCube % kCube, i / kCube / kCube);
  });
}

}  // namespace stencil
