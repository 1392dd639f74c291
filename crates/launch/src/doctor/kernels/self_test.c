// The kernels of `wavetap doctor --self-test`. `cargo xtask gen-self-test` compiles them.

#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void

// In assembly, so that every wave's path is known. The trip count is also in kernels/mod.rs.
KERNEL self_test(void) {
  __asm__ volatile("s_mov_b32 s20, 50\n"
                   "v_mov_b32 v4, 0\n"
                   "1: v_not_b32 v4, v4\n"
                   "v_bfrev_b32 v4, v4\n"
                   "s_sub_u32 s20, s20, 1\n"
                   "s_cmp_lg_u32 s20, 0\n"
                   "s_cbranch_scc1 1b" ::: "s20", "v4", "scc");
}

KERNEL self_test_trap(void) { __asm__ volatile("s_trap 2"); }

KERNEL self_test_store(__attribute__((address_space(1))) int *to) { *to = 1; }
