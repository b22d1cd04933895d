// SHA-256 follows FIPS 180-4, SHA-3 follows FIPS 202, and the random numbers are O'Neill's PCG.

#include "data.cuh"

namespace irregular {

template <int kWords>
struct alignas(16) Words {
  uint32_t at[kWords];
};

// A loop that the GPU unrolls. The host's compiler does not know the pragma.
#ifdef __CUDA_ARCH__
#define UNROLLED _Pragma("unroll") for
#else
#define UNROLLED for
#endif

struct Sha256 {
  uint32_t start[8], added[64];

  // The constants are the first bits after the point in the roots of the primes.
  Sha256() {
    auto bits = [](long double root) { return uint32_t(std::ldexp(root - std::floor(root), 32)); };
    for (int prime = 2, found = 0; found < 64; prime++) {
      int divisor = 2;
      while (prime % divisor != 0) divisor++;
      if (divisor < prime) continue;
      if (found < 8) start[found] = bits(sqrtl(prime));
      added[found++] = bits(cbrtl(prime));
    }
  }

  __host__ __device__ static uint32_t turn(uint32_t x, int by) { return x >> by | x << (32 - by); }

  __host__ __device__ static uint32_t swap_bytes(uint32_t x) {
#ifdef __CUDA_ARCH__
    return __byte_perm(x, 0, 0x0123);
#else
    return __builtin_bswap32(x);
#endif
  }

  __host__ __device__ __forceinline__ void compress(Words<8>& state, Words<16> block) const {
    Words<8> v = state;
    UNROLLED(int t = 0; t < 64; t++) {
      auto w = [&](int back) -> uint32_t& { return block.at[(t - back) & 15]; };
      auto r = [&](int k) -> uint32_t& { return v.at[(k - t) & 7]; };
      if (t >= 16) {
        w(0) += (turn(w(2), 17) ^ turn(w(2), 19) ^ w(2) >> 10) + w(7) +
                (turn(w(15), 7) ^ turn(w(15), 18) ^ w(15) >> 3);
      }
      uint32_t a = r(0), e = r(4);
      r(7) += (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & r(5)) | (~e & r(6))) + added[t] + w(0);
      r(3) += r(7);
      r(7) += (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & r(1)) | (r(2) & (a | r(1))));
    }
    UNROLLED(int k = 0; k < 8; k++) state.at[k] += v.at[k];
  }

  __host__ __device__ Words<8> operator()(Words<16> message) const {
    Words<8> state;
    Words<16> padding = {{1U << 31}};
    padding.at[15] = 512;
    UNROLLED(int k = 0; k < 8; k++) state.at[k] = start[k];
    UNROLLED(int k = 0; k < 16; k++) message.at[k] = swap_bytes(message.at[k]);
    compress(state, message);
    compress(state, padding);
    UNROLLED(int k = 0; k < 8; k++) state.at[k] = swap_bytes(state.at[k]);
    return state;
  }
};

struct Sha3 {
  uint64_t added[24] = {};

  // The constants come from a shift register.
  Sha3() {
    for (int step = 0, bits = 1; step < 24 * 7; step++) {
      added[step / 7] |= uint64_t(bits & 1) << ((1 << step % 7) - 1);
      bits = bits << 1 ^ (bits >> 7) * 0x171;
    }
  }

  __host__ __device__ static uint64_t turn(uint64_t x, int by) { return x << by | x >> (64 - by); }

  __host__ __device__ Words<8> operator()(Words<16> message) const {
    uint64_t a[25] = {};
    UNROLLED(int k = 0; k < 8; k++) a[k] = message.at[2 * k] | uint64_t{message.at[2 * k + 1]} << 32;
    a[8] = 6;
    a[16] = uint64_t{1} << 63;
    for (int round = 0; round < 24; round++) {
      uint64_t c[5], b[25];
      UNROLLED(int x = 0; x < 5; x++) c[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
      UNROLLED(int k = 0; k < 25; k++) a[k] ^= c[(k + 4) % 5] ^ turn(c[(k + 1) % 5], 1);
      b[0] = a[0];
      UNROLLED(int t = 0, x = 1, y = 0; t < 24; t++) {
        int next = (2 * x + 3 * y) % 5;
        b[y + 5 * next] = turn(a[x + 5 * y], (t + 1) * (t + 2) / 2 % 64);
        x = y, y = next;
      }
      UNROLLED(int k = 0; k < 25; k++) a[k] = b[k] ^ (~b[k / 5 * 5 + (k + 1) % 5] & b[k / 5 * 5 + (k + 2) % 5]);
      a[0] ^= added[round];
    }
    Words<8> digest;
    UNROLLED(int k = 0; k < 8; k++) digest.at[k] = a[k / 2] >> k % 2 * 32;
    return digest;
  }
};

template <class Hash>
__global__ void hash_each(const __grid_constant__ Hash hash, const Words<16>* __restrict__ messages,
                          int len, Words<8>* __restrict__ digests) {
  int i = global_rank();
  if (i < len) digests[i] = hash(messages[i]);
}

// `known` is how another implementation starts the first digest.
template <class Hash>
void hash_row(const char* name, const std::vector<Words<16>>& messages, uint32_t known) {
  Hash hash;
  require(hash(messages[0]).at[0] == known, name);
  int len = messages.size();
  auto input = uploaded(messages);
  auto digests = on_device<Words<8>>(len);
  measure(name, reinterpret_cast<uint32_t*>(digests.get()), 8 * len, 0,
          [&] { hash_each<<<blocks(len), kBlock>>>(hash, input.get(), len, digests.get()); },
          [&](size_t i) { return hash(messages[i / 8]).at[i % 8]; });
}

__host__ __device__ int walk(uint64_t stream, int steps) {
  constexpr uint64_t kMultiplier = 6364136223846793005;
  uint64_t increment = 2 * stream + 1, state = (42 + increment) * kMultiplier + increment;
  int place = 0;
  for (int step = 0; step < steps && abs(place) <= 40; step++) {
    uint32_t mixed = (state >> 18 ^ state) >> 27, by = state >> 59;
    uint32_t face = (mixed >> by | mixed << (-by & 31)) % 6;
    state = state * kMultiplier + increment;
    place += int(face + 1) / 2 * 2 - 3;
  }
  return place;
}

__global__ void random_walks(int steps, int len, int* __restrict__ ends) {
  int i = global_rank();
  if (i < len) ends[i] = walk(i, steps);
}

// Each of these is one instruction on a GPU, where the carry is a flag of the hardware's.
class CarryChain {
 public:
  // Adds a product to two words.
  __host__ __device__ void add_product(uint32_t* sum, uint32_t a, uint32_t b, bool is_first) {
#ifdef __CUDA_ARCH__
    if (is_first) asm volatile("mad.lo.cc.u32 %0, %1, %2, %0;" : "+r"(sum[0]) : "r"(a), "r"(b));
    if (!is_first) asm volatile("madc.lo.cc.u32 %0, %1, %2, %0;" : "+r"(sum[0]) : "r"(a), "r"(b));
    asm volatile("madc.hi.cc.u32 %0, %1, %2, %0;" : "+r"(sum[1]) : "r"(a), "r"(b));
#else
    add(sum[0], a * b, is_first);
    add(sum[1], uint64_t{a} * b >> 32, false);
#endif
  }

  __host__ __device__ void add(uint32_t& sum, uint32_t a, bool is_first) {
#ifdef __CUDA_ARCH__
    if (is_first) asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(sum) : "r"(a));
    if (!is_first) asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(sum) : "r"(a));
#else
    sum = total_ = (is_first ? 0 : total_ >> 32) + sum + a;
#endif
  }

  uint64_t total_ = 0;
};

// The products at even and at odd places have a sum each, so that half a row is one chain of carries.
__host__ __device__ Words<8> long_product(Words<8> number, int rounds) {
  Words<8> so_far = number;
  CarryChain chain;
  for (int round = 0; round < rounds; round++) {
    uint32_t sums[2][16] = {};
    UNROLLED(int i = 0; i < 8; i++) {
      UNROLLED(int j = 0; j < 8; j += 2) chain.add_product(&sums[i % 2][i + j], so_far.at[i], number.at[j], j == 0);
      chain.add(sums[i % 2][i + 8], 0, false);
      UNROLLED(int j = 1; j < 8; j += 2) chain.add_product(&sums[1 - i % 2][i + j], so_far.at[i], number.at[j], j == 1);
    }
    UNROLLED(int k = 1; k < 16; k++) chain.add(sums[0][k], sums[1][k], k == 1);
    UNROLLED(int k = 0; k < 8; k++) so_far.at[k] = sums[0][k] ^ sums[0][k + 8];
  }
  return so_far;
}

__global__ void long_products(const Words<8>* __restrict__ numbers, int rounds, int len,
                              Words<8>* __restrict__ out) {
  int i = global_rank();
  if (i < len) out[i] = long_product(numbers[i], rounds);
}

void hash_rows() {
  constexpr int kLen = 1 << 20;
  auto messages = cast<Words<16>>(words(16 * kLen, 1));
  hash_row<Sha256>("irregular_sha_256", messages, 0xDC54FF61);
  hash_row<Sha3>("irregular_sha_3", messages, 0x0D504290);

  auto ends = on_device<int>(kLen);
  measure("irregular_random_walks", ends.get(), kLen, 0,
          [&] { random_walks<<<blocks(kLen), kBlock>>>(256, kLen, ends.get()); },
          [](size_t i) { return walk(i, 256); });

  auto numbers = cast<Words<8>>(words(8 * kLen, 1));
  auto input = uploaded(numbers), out = on_device<Words<8>>(kLen);
  measure("irregular_long_products", reinterpret_cast<uint32_t*>(out.get()), 8 * kLen, 0,
          [&] { long_products<<<blocks(kLen), kBlock>>>(input.get(), 32, kLen, out.get()); },
          [&](size_t i) { return long_product(numbers[i / 8], 32).at[i % 8]; });
}

}  // namespace irregular
