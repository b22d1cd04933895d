// One step of examples/particles.

#include "../measure.cuh"

namespace particles {

constexpr int kCount = 1 << 22, kBlock = 256;
constexpr float kSeconds = 1e-4f, kGravity = -9.81f, kMagneticField = 0.5f;

enum Kind { kDust, kIon };

// The same 48 bytes as in Rust, which a thread moves 16 at a time.
struct alignas(16) Particle {
  float3 position, velocity;
  float mass;
  Kind kind;
  float charge, seconds_left;
  int decays, is_alive;
};

__host__ __device__ void step(Particle& particle, float seconds) {
  if (!particle.is_alive) return;
  float3 &at = particle.position, &v = particle.velocity;
  float turn = particle.charge * kMagneticField;
  float3 force = particle.kind == kDust ? float3{-0.1f * v.x, -0.1f * v.y, -0.1f * v.z}
                                        : float3{turn * v.y, -turn * v.x, 0};
  v = {v.x + force.x / particle.mass * seconds, v.y + (kGravity + force.y / particle.mass) * seconds,
       v.z + force.z / particle.mass * seconds};
  at = {at.x + v.x * seconds, at.y + v.y * seconds, at.z + v.z * seconds};
  if (at.y < 0) at.y = -at.y, v.y *= -0.8f;
  if (particle.decays) particle.is_alive = (particle.seconds_left -= seconds) > 0;
}

__global__ void kernel(Particle* particles, int len, float seconds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= len) return;
  Particle particle = particles[i];
  step(particle, seconds);
  particles[i] = particle;
}

Particle first_state(unsigned i) {
  auto spread = [i](unsigned period) { return float(i % period) / period; };
  return {{spread(101), 10 * spread(103), spread(107)},
          {spread(109) - 0.5f, spread(113) - 0.5f, spread(127) - 0.5f},
          1 + spread(131), i % 3 == 0 ? kIon : kDust, spread(137), 2 * spread(139), i % 5 == 0, true};
}

void rows() {
  std::vector<Particle> first(kCount);
  for (int i = 0; i < kCount; i++) first[i] = first_state(i);
  auto all = uploaded(first);
  int steps = 0;
  duration("particles", device_seconds([&] {
             kernel<<<kCount / kBlock, kBlock>>>(all.get(), kCount, kSeconds);
             steps++;
           }));
  auto got = downloaded(all.get(), kCount);
  auto speed = [](Particle of) { return std::hypot(of.velocity.x, of.velocity.y, of.velocity.z); };
  verify_sample("particles", kCount, 1e-3, [&](size_t i) { return speed(got[i]); }, [&](size_t i) {
    for (int done = 0; done < steps; done++) step(first[i], kSeconds);
    return speed(first[i]);
  });
}

}  // namespace particles
