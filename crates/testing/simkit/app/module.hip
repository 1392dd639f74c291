// A code object that is loaded at run time, through HIP or HSA.
#include "kernels.h"

extern "C" KERNEL plugin() { LOOP(11, "v_max_u32 v4, v4, v4"); }
