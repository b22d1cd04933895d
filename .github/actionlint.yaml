self-hosted-runner:
  labels: [gpu, rust-cuda]
