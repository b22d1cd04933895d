#include <cfloat>

#include "data.cuh"

namespace irregular {

struct alignas(8) Slot {
  uint32_t key, value;
};

__global__ void hash_lookup(const Slot* __restrict__ table, uint32_t mask, const uint32_t* __restrict__ keys,
                            int len, uint32_t* __restrict__ found) {
  int i = global_rank();
  if (i >= len) return;
  uint32_t key = keys[i], at = key;
  Slot slot = table[at & mask];
  while (slot.key != 0 && slot.key != key) slot = table[++at & mask];
  found[i] = slot.key == 0 ? ~0U : slot.value;
}

void lookup_row() {
  constexpr uint32_t kSlots = 1 << 20, kStored = kSlots / 4 * 3, kLen = 4 * kSlots;
  auto key = [](uint32_t i) { return std::max(scrambled(i, 1), 1U); };
  std::vector<Slot> table(kSlots);
  for (uint32_t i = 0; i < kStored; i++) {
    uint32_t at = key(i);
    while (table[at % kSlots].key != 0) at++;
    table[at % kSlots] = {key(i), i};
  }
  auto asked = indices(kLen, kSlots, 2);
  auto slots = uploaded(table);
  auto keys = uploaded(tabulate(kLen, [&](size_t i) { return key(asked[i]); })), found = on_device<uint32_t>(kLen);
  measure("unseen_hash_lookup", found.get(), kLen, 0,
          [&] { hash_lookup<<<blocks(kLen), kBlock>>>(slots.get(), kSlots - 1, keys.get(), kLen, found.get()); },
          [&](size_t i) { return asked[i] < kStored ? asked[i] : ~0U; });
}

__global__ void common_neighbours(const uint32_t* __restrict__ starts, const uint32_t* __restrict__ neighbours,
                                  int nodes, uint32_t* __restrict__ counts) {
  int node = global_rank();
  if (node >= nodes) return;
  uint32_t i = starts[node], middle = starts[node + 1], j = middle, end = starts[node + 2], count = 0;
  while (i < middle && j < end) {
    uint32_t a = neighbours[i], b = neighbours[j];
    count += a == b, i += a <= b, j += b <= a;
  }
  counts[node] = count;
}

void graph_row() {
  constexpr int kNodes = 1 << 20;
  std::vector<uint32_t> starts = {0}, neighbours;
  for (int node = 0; node <= kNodes; node++) {
    for (int bit = 0; bit < 32; bit++) {
      if (scrambled(node, 1) >> bit & 1) neighbours.push_back(bit);
    }
    starts.push_back(neighbours.size());
  }
  auto s = uploaded(starts), n = uploaded(neighbours), counts = on_device<uint32_t>(kNodes);
  measure("unseen_common_neighbours", counts.get(), kNodes, 0,
          [&] { common_neighbours<<<blocks(kNodes), kBlock>>>(s.get(), n.get(), kNodes, counts.get()); },
          [](size_t i) { return __builtin_popcount(scrambled(i, 1) & scrambled(i + 1, 1)); });
}

__host__ __device__ float eighth_distance(float2 query, const float2* __restrict__ points, int count) {
  float best[8];
  for (float& distance : best) distance = FLT_MAX;
  for (int k = 0; k < count; k++) {
    float x = points[k].x - query.x, y = points[k].y - query.y, distance = x * x + y * y;
    if (distance >= best[7]) continue;
    best[7] = distance;
    for (int i = 7; i > 0; i--) {
      float before = best[i - 1];
      if (best[i] < before) best[i - 1] = best[i], best[i] = before;
    }
  }
  return best[7];
}

__global__ void eighth_nearest(const float2* __restrict__ queries, const float2* __restrict__ points, int len,
                               int count, float* __restrict__ out) {
  int i = global_rank();
  if (i < len) out[i] = eighth_distance(queries[i], points, count);
}

void points_row() {
  constexpr int kLen = 1 << 18, kPoints = 512;
  auto queries = cast<float2>(fractions(2 * kLen, 1)), points = cast<float2>(fractions(2 * kPoints, 2));
  auto q = uploaded(queries), p = uploaded(points);
  auto out = on_device<float>(kLen);
  measure("unseen_eighth_nearest", out.get(), kLen, 1e-5,
          [&] { eighth_nearest<<<blocks(kLen), kBlock>>>(q.get(), p.get(), kLen, kPoints, out.get()); },
          [&](size_t i) { return eighth_distance(queries[i], points.data(), kPoints); });
}

__host__ __device__ uint32_t run(const uint32_t* __restrict__ program, int steps, uint32_t seed) {
  uint32_t stack[16], top = 0;
  for (uint32_t& word : stack) word = seed;
  for (int next = 0; next < steps;) {
    uint32_t word = program[next++], a = stack[top % 16], b = stack[(top - 1) % 16];
    switch (word % 8) {
      case 0: case 1: case 2: stack[++top % 16] = word >> 3 ^ seed; break;
      case 3: stack[--top % 16] = a + b; break;
      case 4: stack[--top % 16] = (a << 7 | a >> 25) * (b | 1); break;
      case 5: stack[++top % 16] = b; break;
      default: next += a % 2 * (word >> 3 & 3);
    }
  }
  return stack[top % 16];
}

__global__ void stack_machine(const uint32_t* __restrict__ program, int steps, int len, uint32_t* seeds) {
  int i = global_rank();
  if (i < len) seeds[i] = run(program, steps, seeds[i]);
}

void program_row() {
  constexpr int kLen = 1 << 20, kSteps = 128;
  auto program = words(kSteps, 1), seeds = words(kLen, 2);
  auto p = uploaded(program), values = uploaded(seeds);
  measure("unseen_stack_machine", values.get(), kLen, 0,
          [&] { stack_machine<<<blocks(kLen), kBlock>>>(p.get(), kSteps, kLen, values.get()); },
          [&](size_t i) { return run(program.data(), kSteps, seeds[i]); });
}

constexpr int kLine = 128;

__host__ __device__ int count_long_words(const char* __restrict__ line) {
  int count = 0, letters = 0;
  for (int k = 0; k < kLine; k++) {
    letters = line[k] == ' ' ? 0 : letters + 1;
    count += letters == 4;
  }
  return count;
}

__global__ void long_words(const char* __restrict__ text, int lines, int* __restrict__ counts) {
  int i = global_rank();
  if (i < lines) counts[i] = count_long_words(text + i * kLine);
}

void text_row() {
  constexpr int kLines = 1 << 19;
  auto text = tabulate(kLines * kLine, [](size_t i) { return " words"[scrambled(i, 1) % 6]; });
  auto input = uploaded(text);
  auto counts = on_device<int>(kLines);
  measure("unseen_long_words", counts.get(), kLines, 0,
          [&] { long_words<<<blocks(kLines), kBlock>>>(input.get(), kLines, counts.get()); },
          [&](size_t i) { return count_long_words(&text[i * kLine]); });
}

void unseen_rows() {
  lookup_row();
  graph_row();
  points_row();
  program_row();
  text_row();
}

}  // namespace irregular
