"""Changes a PyTorch tensor in place with a Rust kernel, and checks the result.

python3 with_pytorch.py path/to/libwith_pytorch.so
"""

import argparse
import ctypes
import sys
from contextlib import closing
from ctypes import POINTER, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

import torch


class RustError(RuntimeError):
    """An error from the Rust side, such as a kernel's panic."""


class Roots:
    """The Rust kernel, loaded on one GPU."""

    def __init__(self, library: Path, ordinal: int) -> None:
        self._device = torch.device("cuda", ordinal)
        self._rust = rust = ctypes.CDLL(str(library.resolve()))
        # Left to itself, ctypes takes every number for a C int, which cuts an address in half.
        rust.roots_open.argtypes = [c_uint32, POINTER(c_void_p)]
        rust.roots_apply.argtypes = [c_void_p, c_uint64, c_size_t, c_void_p]
        rust.roots_close.argtypes = rust.roots_free_message.argtypes = [c_void_p]
        rust.roots_open.restype = rust.roots_apply.restype = rust.roots_close.restype = c_void_p
        rust.roots_free_message.restype = None
        self._handle = c_void_p()
        self._check(rust.roots_open(ordinal, ctypes.byref(self._handle)))

    def sqrt_(self, tensor: torch.Tensor) -> None:
        """Takes square roots in place, after the work on PyTorch's current stream.

        It returns when the kernel has finished. After a RustError the tensor may be partly changed.
        """
        if not self._handle:
            raise ValueError("the kernel has been closed")
        # Rust gets only an address and a length, so the rest must be checked here.
        if tensor.device != self._device:
            raise ValueError(f"the tensor is on {tensor.device}: move it to {self._device}")
        if tensor.dtype != torch.float32:
            raise TypeError(f"the tensor holds {tensor.dtype}: convert it to torch.float32")
        if tensor.layout != torch.strided or not tensor.is_contiguous():
            raise ValueError("the tensor is not contiguous: make a dense, .contiguous() copy")
        if tensor.requires_grad:
            raise ValueError("the tensor requires grad, and autograd cannot see into the kernel")

        # Lets autograd notice if it has saved the old values for a backward pass.
        torch.autograd.graph.increment_version(tensor)
        stream = torch.cuda.current_stream(self._device).cuda_stream
        self._check(self._rust.roots_apply(self._handle, tensor.data_ptr(), tensor.numel(), stream))

    def close(self) -> None:
        """Unloads the kernel. No other thread may be using it."""
        handle, self._handle = self._handle, c_void_p()
        if handle:
            self._check(self._rust.roots_close(handle))

    def _check(self, message: int | None) -> None:
        if message is not None:
            text = ctypes.string_at(message).decode()
            self._rust.roots_free_message(message)
            raise RustError(text)


def require(condition: bool, failure: str) -> None:
    """Unlike assert, this also runs under python -O."""
    if not condition:
        sys.exit(f"wrong: {failure}")


def changes_in_place(roots: Roots) -> None:
    tensor = torch.rand(1000, 1003, device="cuda")
    address, expected = tensor.data_ptr(), tensor.sqrt()
    roots.sqrt_(tensor)
    torch.testing.assert_close(tensor, expected)
    require(tensor.data_ptr() == address, "the tensor has moved")
    print(f"in place: {tensor.numel()} elements, still at {address:#x}")

    # A view can start at any element, and its neighbours must stay as they are.
    whole = torch.arange(100.0, device="cuda")
    expected = whole.clone()
    expected[3:50].sqrt_()
    roots.sqrt_(whole[3:50])
    roots.sqrt_(whole[:0])
    torch.testing.assert_close(whole, expected)
    print("a view: only its own elements change")


def follows_the_current_stream(roots: Roots) -> None:
    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        tensor = torch.rand(1 << 20, device="cuda")
        # Loading one of PyTorch's kernels can wait for the GPU, so use `add_` once beforehand.
        expected = tensor.clone().add_(9).sqrt()
        torch.cuda._sleep(1_000_000_000)  # Clock cycles: about half a second.
        tensor.add_(9)
        require(not side.query(), "the slow work has already finished, so this proves nothing")
        roots.sqrt_(tensor)
        torch.testing.assert_close(tensor, expected)
    print("on a side stream: the kernel waits for the slow work before it")


def raises_exceptions(roots: Roots) -> None:
    ones = torch.ones(4, 6, device="cuda")
    cases: list[tuple[torch.Tensor, type[Exception], str]] = [
        (ones.t(), ValueError, "not contiguous"),
        (ones.cpu(), ValueError, "is on cpu"),
        (ones.double(), TypeError, "torch.float64"),
        (ones.clone().requires_grad_(), ValueError, "requires grad"),
        (-ones, RustError, "no square root"),
    ]
    for tensor, kind, words in cases:
        try:
            roots.sqrt_(tensor)
        except kind as error:
            require(words in str(error), f"expected '{words}', and got: {error}")
            print(f"raises {kind.__name__}: {error}")
        else:
            sys.exit(f"wrong: no exception says '{words}'")


def main() -> None:
    parser = argparse.ArgumentParser(description="Runs a Rust kernel on PyTorch's tensors.")
    parser.add_argument("library", type=Path, help="the path of libwith_pytorch.so")
    library = parser.parse_args().library
    if not torch.cuda.is_available():
        sys.exit("this example needs an NVIDIA GPU, but PyTorch sees none")

    with closing(Roots(library, torch.cuda.current_device())) as roots:
        changes_in_place(roots)
        raises_exceptions(roots)
        # Last, to show that both libraries still work after a kernel's panic.
        follows_the_current_stream(roots)


if __name__ == "__main__":
    main()
