"""Runs a Triton kernel on HIP without PyTorch."""

import ctypes
import os
from dataclasses import dataclass

import triton
import triton.language as tl
from triton.backends.amd import driver

hip = ctypes.CDLL(os.environ["TRITON_LIBHIP_PATH"])


class Driver(driver.HIPDriver):
    """Triton's own asks PyTorch for the device and the stream."""

    def __init__(self) -> None:
        self.utils = driver.HIPUtils()
        self.launcher_cls = driver.HIPLauncher
        self.get_current_device = lambda: 0
        self.get_current_stream = lambda _device: 0


@dataclass
class Buffer:
    """What Triton needs of a tensor."""

    address: int
    dtype = tl.float32

    def data_ptr(self) -> int:
        return self.address


def allocate(floats: int) -> Buffer:
    address = ctypes.c_void_p()
    assert hip.hipMalloc(ctypes.byref(address), ctypes.c_size_t(4 * floats)) == 0
    return Buffer(address.value)


@triton.jit
def normalise_rows(source, target, width: tl.constexpr):
    places = tl.program_id(0) * width + tl.arange(0, width)
    row = tl.load(source + places)
    length = tl.sqrt(tl.sum(row * row))
    tl.store(target + places, row / length)


triton.runtime.driver.set_active(Driver())
rows, width = 4, 256
source, target = allocate(rows * width), allocate(rows * width)
normalise_rows[(rows,)](source, target, width)
# That was the warm-up, which compiled the kernel.
ctypes.CDLL(os.environ["WAVETAP_HSA_TOOL"]).wavetap_resume()
normalise_rows[(rows,)](source, target, width)
assert hip.hipDeviceSynchronize() == 0
print("done")
