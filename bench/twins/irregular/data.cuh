// The same data as bench/runner/src/irregular makes.

#pragma once

#include <cstring>

#include "../../measure.cuh"

namespace irregular {

constexpr int kBlock = 256;

int blocks(size_t threads) { return (threads + kBlock - 1) / kBlock; }

__device__ int global_rank() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T, class Combine>
__device__ T warp_reduce(T value, Combine combine) {
  for (int by = 16; by > 0; by /= 2) value = combine(value, __shfl_xor_sync(~0U, value, by));
  return value;
}

__device__ float warp_sum(float value) {
  return warp_reduce(value, [](float a, float b) { return a + b; });
}

uint32_t scrambled(uint32_t word, uint32_t seed) {
  for (int round = 0; round < 3; round++) word = (word ^ word >> 15) * 0x9E3779B1 + seed;
  return word ^ word >> 16;
}

float fraction(uint32_t i, uint32_t seed) { return (scrambled(i, seed) >> 8) / float{1 << 24}; }

template <class Element>
auto tabulate(size_t len, Element element) {
  std::vector<decltype(element(0))> values(len);
  for (size_t i = 0; i < len; i++) values[i] = element(i);
  return values;
}

auto words(size_t len, uint32_t seed) {
  return tabulate(len, [=](size_t i) { return scrambled(i, seed); });
}

auto fractions(size_t len, uint32_t seed) {
  return tabulate(len, [=](size_t i) { return fraction(i, seed); });
}

auto indices(size_t len, uint32_t end, uint32_t seed) {
  return tabulate(len, [=](size_t i) { return scrambled(i, seed) % end; });
}

// The same bytes as another type.
template <class To, class From>
std::vector<To> cast(const std::vector<From>& values) {
  std::vector<To> result(values.size() * sizeof(From) / sizeof(To));
  std::memcpy(static_cast<void*>(result.data()), values.data(), result.size() * sizeof(To));
  return result;
}

// Runs `launch` once, and compares a sample of the `len` numbers at `out`. Then times it.
template <class T, class Launch, class Expected>
void measure(const std::string& name, const T* out, size_t len, double tolerance, Launch launch,
             Expected expected) {
  launch();
  auto got = downloaded(out, len);
  verify_sample(name.c_str(), len, tolerance, [&](size_t i) { return double(got[i]); }, expected);
  duration(name, device_seconds(launch));
}

}  // namespace irregular
