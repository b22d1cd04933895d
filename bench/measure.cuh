// What every row of the baseline needs: checked calls, clocks, and the JSON that the benchmark reads.

#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>
#include <string>
#include <vector>

constexpr int kRepeats = 15;
constexpr int kWarmUps = 2;
constexpr int kBatch = 4;

void require(bool holds, const char* otherwise) {
  if (holds) return;
  std::fprintf(stderr, "baseline: %s\n", otherwise);
  std::exit(1);
}

void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

template <class T>
auto on_device(size_t len) {
  T* data;
  check(cudaMalloc(&data, len * sizeof(T)));
  return std::unique_ptr<T, decltype(&cudaFree)>(data, cudaFree);
}

void upload(void* to, const void* from, size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice));
}

void download(void* to, const void* from, size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost));
}

template <class T>
auto uploaded(const std::vector<T>& values) {
  auto data = on_device<T>(values.size());
  upload(data.get(), values.data(), values.size() * sizeof(T));
  return data;
}

template <class T>
std::vector<T> downloaded(const T* from, size_t len) {
  std::vector<T> values(len);
  download(values.data(), from, len * sizeof(T));
  return values;
}

// From 0 to 1.
std::vector<float> random_floats(size_t len) {
  std::vector<float> values(len);
  std::minstd_rand random(1);
  for (float& value : values) value = (random() >> 7) / float{1 << 24};
  return values;
}

// Compares about 50 of `len` results, the first and the last among them, with what the host computes.
template <class Got, class Expected>
void verify_sample(const char* name, size_t len, double tolerance, Got got, Expected expected) {
  for (size_t part = 0; part <= 49; part++) {
    size_t i = (len - 1) * part / 49;
    double right = expected(i);
    require(std::abs(got(i) - right) <= tolerance * std::abs(right), name);
  }
}

template <class Sample>
double median(int repeats, Sample sample) {
  for (int i = 0; i < kWarmUps; i++) sample();
  std::vector<double> seconds(repeats);
  std::generate(seconds.begin(), seconds.end(), sample);
  std::sort(seconds.begin(), seconds.end());
  return seconds[repeats / 2];
}

// `work` must have finished when it returns.
template <class Work>
double host_seconds(int repeats, Work work) {
  return median(repeats, [&] {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  });
}

// Times queued work by the device's clock.
class Stopwatch {
 public:
  Stopwatch() {
    check(cudaEventCreate(&start_));
    check(cudaEventCreate(&end_));
  }

  template <class Queue>
  double time(Queue queue) {
    check(cudaEventRecord(start_));
    queue();
    check(cudaEventRecord(end_));
    check(cudaEventSynchronize(end_));
    float milliseconds;
    check(cudaEventElapsedTime(&milliseconds, start_, end_));
    return milliseconds / 1e3;
  }

 private:
  cudaEvent_t start_, end_;
};

template <class Queue>
double device_seconds(Queue queue) {
  Stopwatch stopwatch;
  return median(kRepeats, [&] {
    queue();  // Keeps the device busy while the host queues the rest.
    double seconds = stopwatch.time([&] {
      for (int i = 0; i < kBatch; i++) queue();
    });
    return seconds / kBatch;
  });
}

void row(const std::string& name, double value, const char* unit) {
  static const char* separator = "";
  std::printf("%s\n{\"name\": \"%s\", \"value\": %g, \"unit\": \"%s\"}", separator, name.c_str(),
              value, unit);
  separator = ",";
}

void rate(const std::string& name, size_t bytes, double seconds) {
  row(name, bytes / seconds / 1e9, "GB/s");
}

void duration(const std::string& name, double seconds) { row(name, seconds * 1e6, "µs"); }
