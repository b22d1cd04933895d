// Dawdles before it adds, so that work which fails to wait for it gives a wrong answer.
extern "C" __global__ void slow_add(float* values, unsigned len, float amount) {
    const long long start = clock64();
    while (clock64() - start < 200000000) {}  // About a tenth of a second.

    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < len) values[i] += amount;
}
