#include "data.cuh"

namespace irregular {

struct alignas(16) Record {
  uint32_t words[32];
};

__global__ void copy_records(const Record* __restrict__ records, const uint32_t* __restrict__ order,
                             int len, Record* __restrict__ out) {
  int i = global_rank();
  if (i < len) out[i] = records[order[i]];
}

struct alignas(16) Particle {
  float position[3], velocity[3], force[3], mass, bounce, age;

  __host__ __device__ void advance(float step) {
    float push = step / (1 + mass);
    for (int axis = 0; axis < 3; axis++) {
      velocity[axis] += force[axis] * push;
      position[axis] += velocity[axis] * step;
      force[axis] *= 0.5f;
    }
    if (position[1] < 0) velocity[1] *= -bounce;
    age += step;
  }
};

__global__ void move_particles(float step, int len, Particle* particles) {
  int i = global_rank();
  if (i >= len) return;
  Particle particle = particles[i];
  particle.advance(step);
  particles[i] = particle;
}

struct alignas(16) Vertex {
  float position[3], normal[3], texture[2];

  __host__ __device__ float shade() const {
    float facing = 0;
    for (int axis = 0; axis < 3; axis++) facing += position[axis] * normal[axis];
    return facing * texture[0] + texture[1];
  }
};

__host__ __device__ float shade(const Vertex* vertices, const uint32_t* corners) {
  float sum = 0;
  for (int k = 0; k < 3; k++) sum += Vertex(vertices[corners[k]]).shade();
  return sum;
}

__global__ void gather_vertices(const Vertex* __restrict__ vertices,
                                const uint32_t* __restrict__ triangles, int len,
                                float* __restrict__ shades) {
  int i = global_rank();
  if (i < len) shades[i] = shade(vertices, triangles + 3 * i);
}

void record_rows() {
  constexpr int kLen = 1 << 21;
  auto records = cast<Record>(words(32 * kLen, 1));
  auto order = indices(kLen, kLen, 2);
  auto r = uploaded(records), copies = on_device<Record>(kLen);
  auto o = uploaded(order);
  measure("irregular_copy_records", reinterpret_cast<uint32_t*>(copies.get()), 32 * kLen, 0,
          [&] { copy_records<<<blocks(kLen), kBlock>>>(r.get(), o.get(), kLen, copies.get()); },
          [&](size_t i) { return records[order[i / 32]].words[i % 32]; });

  auto particles = cast<Particle>(fractions(2 * kLen * 12, 3));
  auto moved = uploaded(particles);
  measure("irregular_move_particles", reinterpret_cast<float*>(moved.get()), 2 * kLen * 12, 1e-5,
          [&] { move_particles<<<blocks(2 * kLen), kBlock>>>(0.01f, 2 * kLen, moved.get()); },
          [&](size_t i) {
            std::vector<Particle> one = {particles[i / 12]};
            one[0].advance(0.01f);
            return cast<float>(one)[i % 12];
          });

  auto vertices = cast<Vertex>(fractions(kLen, 4));
  auto triangles = indices(2 * kLen * 3, kLen / 8, 5);
  auto v = uploaded(vertices);
  auto t = uploaded(triangles);
  auto shades = on_device<float>(2 * kLen);
  measure("irregular_gather_vertices", shades.get(), 2 * kLen, 1e-5,
          [&] { gather_vertices<<<blocks(2 * kLen), kBlock>>>(v.get(), t.get(), 2 * kLen, shades.get()); },
          [&](size_t i) { return shade(vertices.data(), &triangles[3 * i]); });
}

}  // namespace irregular
