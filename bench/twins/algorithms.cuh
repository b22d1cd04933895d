// CUB's reduce, scan, select and sort. Its working space is allocated once, outside the timing.

#include <cub/cub.cuh>
#include <numeric>

#include "../measure.cuh"

namespace algorithms {

using Values = std::vector<uint32_t>;

// A CUB algorithm is called once to learn how much working space it wants.
template <class Algorithm>
double cub_seconds(Algorithm algorithm) {
  size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  auto space = on_device<char>(bytes);
  return device_seconds([&] { check(algorithm(space.get(), bytes)); });
}

struct IsOdd {
  __host__ __device__ bool operator()(uint32_t value) const { return value % 2 == 1; }
};

void reduce_scan_select(const std::string& suffix, const Values& values) {
  int len = values.size();
  size_t size = len * sizeof(uint32_t);
  auto input = uploaded(values), output = on_device<uint32_t>(len), one = on_device<uint32_t>(1);
  Values expected(len);

  rate("reduce" + suffix, size, cub_seconds([&](void* space, size_t& bytes) {
         return cub::DeviceReduce::Sum(space, bytes, input.get(), one.get(), len);
       }));
  std::partial_sum(values.begin(), values.end(), expected.begin());
  require(downloaded(one.get(), 1)[0] == expected.back(), "reduce");

  rate("scan" + suffix, size, cub_seconds([&](void* space, size_t& bytes) {
         return cub::DeviceScan::InclusiveSum(space, bytes, input.get(), output.get(), len);
       }));
  require(downloaded(output.get(), len) == expected, "scan");

  rate("select" + suffix, size, cub_seconds([&](void* space, size_t& bytes) {
         return cub::DeviceSelect::If(space, bytes, input.get(), output.get(), one.get(), len,
                                      IsOdd{});
       }));
  expected.erase(std::copy_if(values.begin(), values.end(), expected.begin(), IsOdd{}),
                 expected.end());
  require(downloaded(output.get(), downloaded(one.get(), 1)[0]) == expected, "select");
}

// The same for any order of the same keys.
uint64_t checksum(const Values& keys) {
  auto add_cube = [](uint64_t sum, uint64_t key) { return sum + (key + 1) * (key + 1) * (key + 1); };
  return std::accumulate(keys.begin(), keys.end(), uint64_t{0}, add_cube);
}

// Each sort needs its keys afresh, so the clock starts after a copy and times one sort.
Values sort(const std::string& name, const Values& values) {
  int len = values.size();
  auto input = uploaded(values), first = on_device<uint32_t>(len), second = on_device<uint32_t>(len);
  cub::DoubleBuffer<uint32_t> keys(first.get(), second.get());
  size_t bytes = 0;
  check(cub::DeviceRadixSort::SortKeys(nullptr, bytes, keys, len));
  auto space = on_device<char>(bytes);
  Stopwatch stopwatch;
  double seconds = median(kRepeats, [&] {
    check(cudaMemcpyAsync(keys.Current(), input.get(), len * sizeof(uint32_t), cudaMemcpyDefault));
    return stopwatch.time([&] { check(cub::DeviceRadixSort::SortKeys(space.get(), bytes, keys, len)); });
  });
  Values sorted = downloaded(keys.Current(), len);
  require(std::is_sorted(sorted.begin(), sorted.end()) && checksum(sorted) == checksum(values), "sort");
  row(name, len / seconds / 1e9, "Gkey/s");
  return sorted;
}

void rows() {
  Values sorted;
  for (auto [suffix, power] : {std::pair{"_64k", 16}, {"_4m", 22}, {"", 28}}) {
    Values values(size_t{1} << power);
    std::generate(values.begin(), values.end(), std::mt19937(1));
    reduce_scan_select(suffix, values);
    sorted = sort(std::string("sort") + suffix, values);
  }
  sort("sort_sorted", sorted);
  std::reverse(sorted.begin(), sorted.end());
  sort("sort_reversed", sorted);
  sort("sort_equal", Values(sorted.size(), sorted[sorted.size() / 3]));
}

}  // namespace algorithms
