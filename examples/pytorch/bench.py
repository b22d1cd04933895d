#!/usr/bin/env python3
"""Times the benchmark's rows for Python. `bench --python` runs it.

Usage: bench.py GPU

It prints one line of JSON for our kernels, and then one for PyTorch's.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable

import fused_kernels
import layer
import torch

CALLS, REPLAYS, WARM_UPS, REPEATS = 500, 10, 5, 51

Batch = Callable[[], None]


def medians(batches: list[Batch], calls: int) -> list[float]:
    """Microseconds for each of the `calls` in each batch, until the GPU has finished.

    The batches take turns in one process, so that a slow driver or a busy host slows them alike.
    """
    samples: list[list[float]] = [[] for _ in batches]
    for _ in range(WARM_UPS + REPEATS):
        for batch, times in zip(batches, samples):
            start = time.perf_counter()
            batch()
            torch.cuda.synchronize()
            times.append((time.perf_counter() - start) * 1e6 / calls)
    return [statistics.median(times[WARM_UPS:]) for times in samples]


def python_call() -> list[float]:
    """Two tiny inputs and an output, so that the call is all that there is."""
    shapes = [(1, 32), (32,), (1, 32), (1, 32)]
    input, bias, activations, sums = (torch.ones(shape, device="cuda") for shape in shapes)

    def ours() -> None:
        for _ in range(CALLS):
            fused_kernels.bias_gelu(input, bias, activations)

    def built_in() -> None:
        for _ in range(CALLS):
            torch.add(input, bias, out=sums)

    microseconds = medians([ours, built_in], CALLS)
    torch.testing.assert_close((activations, sums), (layer.reference(input, bias), input + bias))
    return microseconds


def fused_layer() -> list[float]:
    """Both passes, in a graph, so that neither side's Python counts."""
    shapes = [(8192, 4096), (4096,)]
    given = [torch.randn(shape, device="cuda", requires_grad=True) for shape in shapes]
    of_out, results = torch.randn_like(given[0]), []

    def both_passes(function: Callable[..., torch.Tensor]) -> tuple[torch.Tensor, ...]:
        out = function(*given)
        return out, *torch.autograd.grad(out, given, of_out)

    def captured(function: Callable[..., torch.Tensor]) -> Batch:
        both_passes(function)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
            results.append(both_passes(function))

        def replays() -> None:
            for _ in range(REPLAYS):
                graph.replay()

        return replays

    batches = [captured(layer.bias_gelu), captured(torch.compile(layer.reference))]
    microseconds = medians(batches, REPLAYS)
    for result in results:
        torch.testing.assert_close(result, both_passes(layer.reference), atol=1e-3, rtol=1e-3)
    return microseconds


if __name__ == "__main__":
    torch.cuda.set_device(int(sys.argv[1]))
    with torch.cuda.stream(torch.cuda.Stream()):
        figures = {row.__name__: row() for row in (python_call, fused_layer)}
    for side in range(2):
        rows = [{"name": name, "value": both[side], "unit": "µs"} for name, both in figures.items()]
        print(json.dumps({"rows": rows}))
