// The kernels in the cores that the tests build. They are never run. The accesses name their
// registers, so that a test can plant addresses there.
#define DEVICE __attribute__((device))
#define KERNEL __attribute__((global))
#if defined(__GFX11__) || defined(__GFX12__)
#define STORE "global_store_b32"
#else
#define STORE "global_store_dword"
#endif

DEVICE static inline void put(int *out, int index, int value) {
  __asm__ volatile(STORE " %0, %1, off" ::"{v[10:11]}"(out + index), "{v14}"(value));
}

KERNEL void scatter(int *out, int *log, const int *index, float scale) {
  int lane = __builtin_amdgcn_workitem_id_x();
  int at = index[lane];
  put(out, at, at * scale);
  __asm__ volatile(STORE " %0, %1, off" ::"{v[12:13]}"(log + lane), "{v15}"(at));
  __builtin_amdgcn_s_sleep(1);
  if (at < 0)
    __builtin_trap();
}
