// The kernels of the test program. src/kernels.rs says what a trace of each must show.
#pragma once

#include "hip.h"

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

extern "C" {
KERNEL trap() { ASSEMBLY("s_trap 2"); }
KERNEL illegal() { ASSEMBLY(".long 0xbfff0000"); }
KERNEL store(int *to) { *to = 1; }
}
