name: Nightly on a GPU

# No pull request can start this workflow. One could still add a workflow of its own that names the
# self-hosted runner, so require approval for outside contributors: see docs/testing.md.
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Two runs on one GPU would spoil each other's timings.
concurrency: gpu

jobs:
  gpu:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install
      - run: scripts/pack-gpu-suite
      - run: dist/gpu-suite/run
        env:
          PARTNERS: 65536
      - name: Put the ratios in the job summary
        run: cat dist/gpu-suite/results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: gpu-results
          path: dist/gpu-suite/results

  # For a runner whose owner has set rust-cuda up: see docs/testing.md.
  rust-cuda:
    # It waits its turn, so as not to spoil the benchmark.
    needs: gpu
    if: ${{ !cancelled() && vars.RUST_CUDA == 'true' }}
    runs-on: [self-hosted, linux, gpu, rust-cuda]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install
      - name: Fail if there is no GPU
        run: echo "CUFERRY_DEVICE=${CUFERRY_DEVICE:-cuda}" >> "$GITHUB_ENV"
      - run: cargo run -p host --features cuda-builder
      - run: 'cargo test -p kernels -p host --features cuda-builder -- --include-ignored --skip toolkit:: --skip huge::'
