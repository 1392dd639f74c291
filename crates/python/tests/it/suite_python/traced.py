"""Launches a kernel of the given code object around and inside `wavetap.trace()`."""

import ctypes
import os
import sys

import wavetap

hip = ctypes.CDLL(f"{os.environ['ROCM_PATH']}/lib/libamdhip64.so")
module, kernel, buffer = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
assert hip.hipMalloc(ctypes.byref(buffer), ctypes.c_size_t(4096)) == 0
assert hip.hipModuleLoad(ctypes.byref(module), os.fsencode(sys.argv[1])) == 0
assert hip.hipModuleGetFunction(ctypes.byref(kernel), module, b"store") == 0
arguments = (ctypes.c_void_p * 1)(ctypes.addressof(buffer))


def launch() -> None:
    shape = (1, 1, 1, 64, 1, 1)
    assert hip.hipModuleLaunchKernel(kernel, *shape, 0, None, arguments, None) == 0


launch()
with wavetap.trace():
    launch()
    with wavetap.trace():
        launch()
    launch()
launch()
assert hip.hipDeviceSynchronize() == 0
