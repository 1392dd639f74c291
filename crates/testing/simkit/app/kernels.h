// The kernels of the test program. src/kernels.rs says what a trace of each must show.
#pragma once

#define KERNEL __attribute__((global)) void

// Written in assembly, so that the compiler cannot change how often the instruction runs.
#if defined(__HIP_DEVICE_COMPILE__)
#define LOOP(TRIPS, INSTRUCTION)                                                                   \
  asm volatile("s_mov_b32 s20, " #TRIPS "\n"                                                       \
               "1: " INSTRUCTION "\n"                                                              \
               "s_sub_u32 s20, s20, 1\n"                                                           \
               "s_cmp_lg_u32 s20, 0\n"                                                             \
               "s_cbranch_scc1 1b" ::: "s20", "v4", "scc")
#define ASSEMBLY(TEXT) asm volatile(TEXT)
#else
#define LOOP(TRIPS, INSTRUCTION)
#define ASSEMBLY(TEXT)
#endif

// The little of HIP's header that a launch needs: conda-forge's package has only the libraries.
struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1) : x(x), y(1), z(1) {}
};
using Stream = struct ihipStream_t *;

extern "C" {
int __hipPushCallConfiguration(dim3 grid, dim3 block, unsigned long lds = 0, Stream = nullptr);
int hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **, unsigned long lds, Stream);

KERNEL trap() { ASSEMBLY("s_trap 2"); }
KERNEL illegal() { ASSEMBLY(".long 0xbfff0000"); }
KERNEL store(int *to) { *to = 1; }
}
