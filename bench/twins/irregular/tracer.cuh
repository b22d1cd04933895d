#include <cfloat>

#include "data.cuh"

namespace irregular {

struct Vec3 {
  float x, y, z;

  __host__ __device__ Vec3 operator+(Vec3 b) const { return {x + b.x, y + b.y, z + b.z}; }
  __host__ __device__ Vec3 operator-(Vec3 b) const { return {x - b.x, y - b.y, z - b.z}; }
  __host__ __device__ Vec3 operator*(Vec3 b) const { return {x * b.x, y * b.y, z * b.z}; }
  __host__ __device__ Vec3 operator*(float b) const { return {x * b, y * b, z * b}; }
  __host__ __device__ Vec3 min(Vec3 b) const { return {fminf(x, b.x), fminf(y, b.y), fminf(z, b.z)}; }
  __host__ __device__ Vec3 max(Vec3 b) const { return {fmaxf(x, b.x), fmaxf(y, b.y), fmaxf(z, b.z)}; }
  __host__ __device__ float dot(Vec3 b) const { return x * b.x + y * b.y + z * b.z; }
  __host__ __device__ Vec3 normalize() const { return *this * (1 / sqrtf(dot(*this))); }
};

struct alignas(16) Node {
  Vec3 low;
  uint32_t first;
  Vec3 high;
  uint32_t spheres;
};

struct alignas(16) Sphere {
  Vec3 centre;
  float radius;
  Vec3 colour;
  uint32_t kind;
};

// The index of the nearest sphere, or -1.
__host__ __device__ int nearest(const Node* __restrict__ nodes, const Sphere* __restrict__ spheres,
                                Vec3 origin, Vec3 direction, float& least) {
  Vec3 inverse = {1 / direction.x, 1 / direction.y, 1 / direction.z};
  uint32_t stack[32];
  int depth = 1, best = -1;
  stack[0] = 0;
  least = FLT_MAX;
  while (depth > 0) {
    Node node = nodes[stack[--depth]];
    Vec3 a = (node.low - origin) * inverse, b = (node.high - origin) * inverse;
    Vec3 in = a.min(b), out = a.max(b);
    if (fmaxf(fmaxf(in.x, in.y), fmaxf(in.z, 0)) > fminf(fminf(out.x, out.y), fminf(out.z, least))) continue;
    if (node.spheres == 0) {
      stack[depth++] = node.first + 1;
      stack[depth++] = node.first;
      continue;
    }
    for (uint32_t i = node.first; i < node.first + node.spheres; i++) {
      Sphere sphere = spheres[i];
      Vec3 to_centre = sphere.centre - origin;
      float along = to_centre.dot(direction);
      float inside = along * along - to_centre.dot(to_centre) + sphere.radius * sphere.radius;
      if (inside <= 0) continue;
      float distance = along - sqrtf(inside);
      if (distance > 1e-3f && distance < least) least = distance, best = i;
    }
  }
  return best;
}

__host__ __device__ Vec3 light(const Node* __restrict__ nodes, const Sphere* __restrict__ spheres,
                               uint32_t side, uint32_t pixel) {
  uint32_t state = pixel * 0x9E3779B9;
  auto next = [&] { return ((state = state * 1664525 + 1013904223) >> 8) / 8388608.0f - 1; };
  Vec3 origin = {8, 8, -14}, filter = {1, 1, 1};
  Vec3 direction = Vec3{float(pixel % side) / side - 0.5f, float(pixel / side) / side - 0.5f, 1}.normalize();
  for (int bounce = 0; bounce < 6; bounce++) {
    float distance;
    int hit = nearest(nodes, spheres, origin, direction, distance);
    if (hit < 0) return filter;
    Sphere sphere = spheres[hit];
    if (sphere.kind == 0) return filter * sphere.colour * 4;
    origin = origin + direction * distance;
    Vec3 normal = (origin - sphere.centre) * (1 / sphere.radius);
    Vec3 scatter = Vec3{next(), next(), next()}.normalize();
    if (sphere.kind <= 2) {
      direction = direction - normal * (2 * direction.dot(normal)) + scatter * (0.1f * sphere.kind);
    } else {
      direction = normal + scatter * 0.99f;
    }
    direction = direction.normalize();
    filter = filter * sphere.colour;
  }
  return {};
}

__global__ void path_tracer(const Node* __restrict__ nodes, const Sphere* __restrict__ spheres,
                            uint32_t side, Vec3* __restrict__ picture) {
  uint32_t pixel = global_rank();
  if (pixel < side * side) picture[pixel] = light(nodes, spheres, side, pixel);
}

void tracer_rows() {
  constexpr int kSpheres = 4096, kFirstLeaf = kSpheres / 2 - 1, kSide = 1024, kPixels = kSide * kSide;
  auto spheres = tabulate(kSpheres, [](uint32_t i) {
    auto cell = [i](int axis) {
      int at = 0;
      for (int bit = 0; bit < 4; bit++) at |= (i >> (3 * bit + axis) & 1) << bit;
      return float(at);
    };
    auto vector = [i](int seed) {
      return Vec3{fraction(3 * i, seed), fraction(3 * i + 1, seed), fraction(3 * i + 2, seed)};
    };
    return Sphere{Vec3{cell(0), cell(1), cell(2)} + vector(1), 0.15f + 0.2f * fraction(i, 2),
                  (vector(3) + Vec3{1, 1, 1}) * 0.5f, scrambled(i, 4) % 8};
  });
  std::vector<Node> nodes(kSpheres - 1);
  for (int i = kSpheres - 2; i >= 0; i--) {
    bool is_leaf = i >= kFirstLeaf;
    uint32_t first = is_leaf ? 2 * (i - kFirstLeaf) : 2 * i + 1;
    auto box = [&](int at) {
      Vec3 reach = Vec3{1, 1, 1} * spheres[at].radius;
      return is_leaf ? Node{spheres[at].centre - reach, 0, spheres[at].centre + reach, 0} : nodes[at];
    };
    Node a = box(first), b = box(first + 1);
    nodes[i] = {a.low.min(b.low), first, a.high.max(b.high), is_leaf ? 2U : 0U};
  }

  auto n = uploaded(nodes);
  auto s = uploaded(spheres);
  auto picture = on_device<Vec3>(kPixels);
  duration("irregular_path_tracer", device_seconds([&] {
             path_tracer<<<blocks(kPixels), kBlock>>>(n.get(), s.get(), kSide, picture.get());
           }));
  // The GPU fuses products, and a path that is rounded differently can end elsewhere.
  auto got = downloaded(picture.get(), kPixels);
  int agreeing = 0;
  for (int i = 0; i < kPixels; i += kPixels / 100) {
    Vec3 error = got[i] - light(nodes.data(), spheres.data(), kSide, i);
    agreeing += error.dot(error) < 1e-6f;
  }
  require(agreeing >= 70, "path_tracer");
}

}  // namespace irregular
