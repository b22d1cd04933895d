#include "data.cuh"

namespace irregular {

// With `kLanes` threads for each row.
template <int kLanes>
__global__ void sparse(const uint32_t* __restrict__ starts, const uint32_t* __restrict__ columns,
                       const float* __restrict__ values, const float* __restrict__ x, int rows,
                       float* __restrict__ y) {
  int row = global_rank() / kLanes, lane = threadIdx.x % kLanes;
  if (row >= rows) return;
  float sum = 0;
  for (int j = starts[row] + lane, end = starts[row + 1]; j < end; j += kLanes) {
    sum += values[j] * x[columns[j]];
  }
  if (kLanes > 1) sum = warp_sum(sum);
  if (lane == 0) y[row] = sum;
}

template <int kLanes>
void sparse_row(const char* name, int rows, uint32_t mean) {
  std::vector<uint32_t> starts = {0}, columns;
  for (int row = 0; row < rows; row++) {
    for (int left = mean / 2 + scrambled(row, 1) % mean; left > 0; left--) {
      columns.push_back((row + scrambled(columns.size(), 2) % 4096) % rows);
    }
    starts.push_back(columns.size());
  }
  auto values = fractions(columns.size(), 3), x = fractions(rows, 4);
  auto s = uploaded(starts), c = uploaded(columns);
  auto v = uploaded(values), in = uploaded(x), y = on_device<float>(rows);
  measure(name, y.get(), rows, 1e-5, [&] {
    sparse<kLanes><<<blocks(rows * kLanes), kBlock>>>(s.get(), c.get(), v.get(), in.get(), rows, y.get());
  }, [&](size_t row) {
    double sum = 0;
    for (uint32_t j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
    return sum;
  });
}

__global__ void scatter(const uint32_t* __restrict__ columns, const float* __restrict__ values,
                        int len, float* totals) {
  int i = global_rank();
  if (i < len) atomicAdd(&totals[columns[i]], values[i]);
}

void sparse_rows() {
  constexpr int kRows = 1 << 20, kLen = 16 * kRows;
  sparse_row<1>("irregular_sparse_by_thread", kRows, 16);
  sparse_row<32>("irregular_sparse_by_warp", kRows / 8, 128);
  sparse_row<1>("irregular_sparse_by_element", kRows, 16);

  auto columns = indices(kLen, kRows, 1);
  auto values = fractions(kLen, 2);
  std::vector<double> expected(kRows);
  for (int i = 0; i < kLen; i++) expected[columns[i]] += values[i];
  auto c = uploaded(columns);
  auto v = uploaded(values), totals = uploaded(std::vector<float>(kRows));
  measure("irregular_scatter", totals.get(), kRows, 1e-5,
          [&] { scatter<<<blocks(kLen), kBlock>>>(c.get(), v.get(), kLen, totals.get()); },
          [&](size_t i) { return expected[i]; });
}

}  // namespace irregular
