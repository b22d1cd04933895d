#include "../measure.cuh"
#include "stencil.cuh"

namespace programs {

constexpr int kTemporaries = 50, kThreads = 256;
constexpr int kSide = 128, kSteps = 100, kReplays = 10;

// Not the default stream, which cannot be captured and pays for keeping in step with the others.
auto new_stream() {
  cudaStream_t stream;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>(stream, cudaStreamDestroy);
}

__host__ __device__ uint32_t noise(uint32_t i, uint32_t seed) { return (i ^ seed) * 0x9e3779b1U; }

// A thread moves 16 bytes, as ours does.
__global__ void add_noise(uint4* data, uint32_t quads, uint32_t seed) {
  uint32_t quad = blockIdx.x * blockDim.x + threadIdx.x, i = 4 * quad;
  if (quad >= quads) return;
  uint4 was = data[quad];
  data[quad] = {was.x + noise(i, seed), was.y + noise(i + 1, seed), was.z + noise(i + 2, seed),
                was.w + noise(i + 3, seed)};
}

// By default the pool gives its free memory back to the system whenever the host waits.
void keep_pool_memory() {
  int device;
  cudaMemPool_t pool;
  uint64_t threshold = UINT64_MAX;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetDefaultMemPool(&pool, device));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
}

void temporary(const char* name, size_t bytes, int repeats) {
  keep_pool_memory();
  auto stream = new_stream();
  uint32_t quads = bytes / sizeof(uint4), blocks = (quads + kThreads - 1) / kThreads, seed = 0;
  auto noisy = [&] {
    uint4* data;
    check(cudaMallocAsync(&data, bytes, stream.get()));
    check(cudaMemsetAsync(data, 0, bytes, stream.get()));
    add_noise<<<blocks, kThreads, 0, stream.get()>>>(data, quads, ++seed);
    return data;
  };
  double seconds = host_seconds(repeats, [&] {
    for (int i = 0; i < kTemporaries; i++) check(cudaFreeAsync(noisy(), stream.get()));
    check(cudaStreamSynchronize(stream.get()));
  });

  // One more, which gets the memory that the others have left their noise in.
  uint4* last = noisy();
  check(cudaStreamSynchronize(stream.get()));
  auto result = downloaded(reinterpret_cast<uint32_t*>(last), 4 * quads);
  check(cudaFree(last));
  for (uint32_t i = 0; i < result.size(); i++) require(result[i] == noise(i, seed), name);
  duration(name, seconds / kTemporaries);
}

// A graph of `kSteps` stencil steps, back and forth between `a` and `b`.
cudaGraphExec_t record_steps(cudaStream_t stream, float* a, float* b) {
  cudaGraph_t graph;
  cudaGraphExec_t steps;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < kSteps; i++, std::swap(a, b)) {
    stencil::square<<<dim3(kSide / 32, kSide / 8), dim3(32, 8), 0, stream>>>(a, kSide, b);
  }
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&steps, graph, 0));
  check(cudaGraphDestroy(graph));
  return steps;
}

void replay() {
  auto stream = new_stream();
  auto values = random_floats(kSide * kSide);
  auto a = on_device<float>(values.size()), b = on_device<float>(values.size());
  cudaGraphExec_t steps = record_steps(stream.get(), a.get(), b.get());
  auto start_afresh = [&] {
    size_t bytes = values.size() * sizeof(float);
    check(cudaMemcpyAsync(a.get(), values.data(), bytes, cudaMemcpyHostToDevice, stream.get()));
  };
  auto run = [&](int replays) {
    for (int i = 0; i < replays; i++) check(cudaGraphLaunch(steps, stream.get()));
    check(cudaStreamSynchronize(stream.get()));
  };
  start_afresh();
  double seconds = host_seconds(3 * kRepeats, [&] { run(kReplays); });

  // By now the square is nearly flat, and a lost step would not show.
  start_afresh();
  run(1);
  check(cudaGraphExecDestroy(steps));
  auto result = downloaded(a.get(), values.size()), next = values;
  for (int step = 0; step < kSteps; step++, values.swap(next)) {
    for (int i = 0; i < kSide * kSide; i++) {
      next[i] = stencil::five_points(values.data(), kSide, i % kSide, i / kSide);
    }
  }
  auto got = [&](size_t i) { return result[i]; };
  verify_sample("replay", result.size(), 2e-5, got, [&](size_t i) { return values[i]; });
  duration("replay", seconds / (kReplays * kSteps));
}

void small_rows() {
  temporary("temporary_1m", 1 << 20, 10 * kRepeats);
  replay();
}

void large_rows() { temporary("temporary_256m", 1 << 28, kRepeats); }

}  // namespace programs
