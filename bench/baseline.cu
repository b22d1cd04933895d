// The work of bench/runner, as a CUDA C++ programmer would write it. A row has the name of the row
// of ours that it is compared with, and is measured the same way.
//
//   nvcc -O3 -arch=native -o baseline bench/baseline.cu
//   cargo run --release -p bench -- --baseline ./baseline

#include <cub/cub.cuh>
#include <map>
#include <numeric>

#include "measure.cuh"
#include "twins/algorithms.cuh"
#include "twins/countdown.cuh"
#include "twins/irregular/all.cuh"
#include "twins/math.cuh"
#include "twins/monte_carlo.cuh"
#include "twins/n_body.cuh"
#include "twins/particles.cuh"
#include "twins/programs.cuh"
#include "twins/softmax.cuh"
#include "twins/stencil.cuh"

namespace {

constexpr int kSmallPower = 20;  // A transfer of up to 2^20 bytes counts as a small call.
constexpr size_t kLargeBytes = size_t{1} << 30;
constexpr size_t kLargeLen = kLargeBytes / sizeof(uint32_t);
constexpr int kBlock = 256;
constexpr int kTableLen = 1024;

using algorithms::cub_seconds;
using algorithms::Values;

__constant__ uint32_t step;
__constant__ float table[kTableLen];

__global__ void modify_array(uint32_t* data, size_t len) {
  size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < len) data[i] += step;
}

__global__ void read_table(float* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = table[i];
}

struct AddStep {
  __device__ uint32_t operator()(uint32_t x) const { return x + step; }
};

Values random_values(size_t bytes) {
  Values values(bytes / sizeof(uint32_t));
  std::generate(values.begin(), values.end(), std::mt19937(1));
  return values;
}

// They take seconds to make, so they are made once, and only by a process that needs them.
const Values& large_values() {
  static const Values values = random_values(kLargeBytes);
  return values;
}

auto pinned(size_t len) {
  uint32_t* data;
  check(cudaMallocHost(&data, len * sizeof(uint32_t)));
  return std::unique_ptr<uint32_t, decltype(&cudaFreeHost)>(data, cudaFreeHost);
}

void set_step(uint32_t value) { check(cudaMemcpyToSymbol(step, &value, sizeof value)); }

void modify(uint32_t* data, size_t len) {
  modify_array<<<(len + kBlock - 1) / kBlock, kBlock>>>(data, len);
}

void verify(const Values& result, const Values& original, uint32_t added) {
  auto is_shifted = [added](uint32_t is, uint32_t was) { return is == was + added; };
  require(std::equal(result.begin(), result.end(), original.begin(), is_shifted), "wrong values");
}

void modify_kernels(const Values& values) {
  auto data = on_device<uint32_t>(kLargeLen), copy = on_device<uint32_t>(kLargeLen);
  upload(data.get(), values.data(), kLargeBytes);
  rate("device_copy", 2 * kLargeBytes, device_seconds([&] {
         check(cudaMemcpyAsync(copy.get(), data.get(), kLargeBytes, cudaMemcpyDeviceToDevice));
       }));
  verify(downloaded(copy.get(), kLargeLen), values, 0);

  set_step(3);
  uint32_t added = 0;
  rate("modify_textbook", 2 * kLargeBytes, device_seconds([&] {
         modify(data.get(), kLargeLen);
         added += 3;
       }));
  rate("modify_kernel", 2 * kLargeBytes, device_seconds([&] {
         check(cub::DeviceTransform::Transform(data.get(), data.get(), kLargeLen, AddStep{}));
         added += 3;
       }));
  verify(downloaded(data.get(), kLargeLen), values, added);
}

void reductions(const Values& values) {
  auto data = on_device<uint32_t>(kLargeLen), out = on_device<uint32_t>(256);
  upload(data.get(), values.data(), kLargeBytes);
  rate("sum", kLargeBytes, cub_seconds([&](void* space, size_t& bytes) {
         return cub::DeviceReduce::Sum(space, bytes, data.get(), out.get(), int{kLargeLen});
       }));
  verify(downloaded(out.get(), 1), {std::accumulate(values.begin(), values.end(), 0U)}, 0);

  rate("histogram", kLargeBytes, cub_seconds([&](void* space, size_t& bytes) {
         auto* samples = reinterpret_cast<uint8_t*>(data.get());
         return cub::DeviceHistogram::HistogramEven(space, bytes, samples, out.get(), 257, 0, 256,
                                                    int{kLargeBytes});
       }));
  Values counts(256);
  auto* samples = reinterpret_cast<const uint8_t*>(values.data());
  std::for_each(samples, samples + kLargeBytes, [&](uint8_t sample) { counts[sample]++; });
  verify(downloaded(out.get(), 256), counts, 0);
}

void pinned_copies(const Values& values) {
  auto source = pinned(kLargeLen), target = pinned(kLargeLen);
  auto first = on_device<uint32_t>(kLargeLen), second = on_device<uint32_t>(kLargeLen);
  std::copy(values.begin(), values.end(), source.get());
  rate("pinned_upload", kLargeBytes,
       host_seconds(kRepeats, [&] { upload(first.get(), source.get(), kLargeBytes); }));
  rate("pinned_download", kLargeBytes,
       host_seconds(kRepeats, [&] { download(target.get(), first.get(), kLargeBytes); }));

  cudaStream_t up, down;
  check(cudaStreamCreate(&up));
  check(cudaStreamCreate(&down));
  rate("pinned_both_ways", kLargeBytes, host_seconds(kRepeats, [&] {
         check(cudaMemcpyAsync(second.get(), source.get(), kLargeBytes, cudaMemcpyDefault, up));
         check(cudaMemcpyAsync(target.get(), first.get(), kLargeBytes, cudaMemcpyDefault, down));
         check(cudaDeviceSynchronize());
       }));
  check(cudaStreamDestroy(up));
  check(cudaStreamDestroy(down));
  require(std::equal(values.begin(), values.end(), target.get()), "wrong pinned values");
}

// From 2^first to 2^last bytes.
void sweep(const Values& values, int first, int last) {
  auto data = on_device<uint32_t>(values.size());
  for (int power = first; power <= last; power += power >= 16 && power < 24 ? 1 : 2) {
    size_t bytes = size_t{1} << power;
    Values result(bytes / sizeof(uint32_t), 1);
    int repeats = bytes > kLargeBytes / 8 ? 5 : kRepeats * std::clamp<size_t>(kLargeBytes / bytes / 16, 1, 20);
    double up = host_seconds(repeats, [&] {
      upload(data.get(), values.data(), bytes);
      // From ordinary memory, cudaMemcpy returns before the data has arrived.
      check(cudaStreamSynchronize(nullptr));
    });
    double down = host_seconds(repeats, [&] { download(result.data(), data.get(), bytes); });
    verify(result, values, 0);
    duration("sweep_upload_" + std::to_string(bytes), up);
    duration("sweep_download_" + std::to_string(bytes), down);
    if (power == 24 || power == 30) {
      rate(power == 24 ? "upload_16m" : "upload_1g", bytes, up);
      rate(power == 24 ? "download_16m" : "download_1g", bytes, down);
    }
  }
}

void download_new(const Values& values) {
  auto data = uploaded(values);
  std::vector<std::unique_ptr<uint32_t[]>> fresh;
  rate("download_new_1g", kLargeBytes, host_seconds(1, [&] {
         download(fresh.emplace_back(new uint32_t[kLargeLen]).get(), data.get(), kLargeBytes);
       }));
  require(std::equal(values.begin(), values.end(), fresh.back().get()), "wrong new values");
}

double round_trip_seconds(const Values& values, size_t len, int repeats) {
  Values result(values.begin(), values.begin() + len);
  auto data = on_device<uint32_t>(len);
  set_step(1);
  double seconds = host_seconds(repeats, [&] {
    upload(data.get(), result.data(), len * sizeof(uint32_t));
    modify(data.get(), len);
    download(result.data(), data.get(), len * sizeof(uint32_t));
  });
  verify(result, values, kWarmUps + repeats);
  return seconds;
}

void small_calls(const Values& values) {
  duration("round_trip_100", round_trip_seconds(values, 100, 100 * kRepeats));

  Values read(kTableLen);
  auto out = on_device<float>(kTableLen);
  duration("symbol_round_trip", host_seconds(100 * kRepeats, [&] {
             check(cudaMemcpyToSymbol(table, values.data(), sizeof table));
             read_table<<<kTableLen / kBlock, kBlock>>>(out.get());
             download(read.data(), out.get(), sizeof table);
           }));
  verify(read, values, 0);

  constexpr int kLaunches = 500, kSteps = 10000, kLen = 100;
  auto data = on_device<uint32_t>(kLen);
  upload(data.get(), values.data(), kLen * sizeof(uint32_t));
  uint32_t added = 0;
  duration("launch", host_seconds(10 * kRepeats, [&] {
                       for (int i = 0; i < kLaunches; i++, added++) modify(data.get(), kLen);
                       check(cudaStreamSynchronize(nullptr));
                     }) / kLaunches);

  double seconds = host_seconds(kRepeats / 5, [&] {
    for (uint32_t i = 0; i < kSteps; added += i++) {
      check(cudaMemcpyToSymbolAsync(step, &i, sizeof i));
      modify(data.get(), kLen);
    }
    check(cudaStreamSynchronize(nullptr));
  });
  row("steps_10000", seconds * 1e3, "ms");
  verify(downloaded(data.get(), kLen), values, added);
}

void call_rows() {
  Values values = random_values(size_t{1} << kSmallPower);
  small_calls(values);
  sweep(values, 2, kSmallPower);
}

void compute_rows() {
  modify_kernels(large_values());
  reductions(large_values());
}

void pinned_rows() { pinned_copies(large_values()); }

void transfer_rows() {
  sweep(large_values(), kSmallPower + 1, 30);
  download_new(large_values());
  rate("round_trip_1g", kLargeBytes, round_trip_seconds(large_values(), kLargeLen, 5));
}

void kernel_rows() {
  monte_carlo::rows();
  n_body::rows();
  softmax::rows();
  stencil::rows();
  countdown::rows();
}

// By the names that bench/runner/src/parts.rs gives them.
const std::map<std::string, void (*)()> kParts = {
    {"calls", call_rows},
    {"compute", compute_rows},
    {"pinned", pinned_rows},
    {"transfers", transfer_rows},
    {"small-programs", programs::small_rows},
    {"large-programs", programs::large_rows},
    {"kernels", kernel_rows},
    {"irregular", irregular::rows},
    {"particles", particles::rows},
    {"math", math::rows},
    {"algorithms", algorithms::rows},
};

}  // namespace

// The arguments are the number of the GPU, and the parts to run. With none named, it runs them all.
int main(int argc, char** argv) {
  check(cudaSetDevice(argc > 1 ? std::atoi(argv[1]) : 0));

  std::printf("{\"rows\": [");
  if (argc <= 2) {
    for (const auto& part : kParts) part.second();
  }
  for (int i = 2; i < argc; i++) {
    require(kParts.count(argv[i]), "no such part: compile the baseline.cu that belongs to this benchmark");
    kParts.at(argv[i])();
  }
  check(cudaGetLastError());
  std::printf("\n]}\n");
}
