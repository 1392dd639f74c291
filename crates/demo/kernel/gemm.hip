// C = A * B^T in half precision for MI300, tiled through LDS. A is M x K, B is N x K and C is M x N.
//
// It has the flaw of most first drafts: each step loads a tile and at once waits for it.
// `cargo xtask gen-demo` compiles it, with no ROCm headers.

#define DEVICE __attribute__((device, always_inline)) static inline
#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(256, 256)))
#define SHARED __attribute__((shared))

typedef _Float16 half;
typedef half half4 __attribute__((ext_vector_type(4)));
typedef half half8 __attribute__((ext_vector_type(8)));
typedef float float16 __attribute__((ext_vector_type(16)));

constexpr unsigned TILE = 64;           // A workgroup's four waves make TILE x TILE of C.
constexpr unsigned STEP = 64;           // They take this much of K at a time.
constexpr unsigned PITCH = STEP + 8;    // Padding spreads the rows over the LDS banks.

DEVICE void sync_workgroup() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Each thread copies 32 bytes of one row.
DEVICE void load_tile(half *tile, const half *matrix, unsigned k, unsigned thread) {
    unsigned row = thread / 4, column = thread % 4 * 16;
    const half8 *from = (const half8 *)(matrix + row * k + column);
    half8 first = from[0];
    half8 second = from[1];
    half8 *to = (half8 *)(tile + row * PITCH + column);
    to[0] = first;
    to[1] = second;
}

DEVICE half4 fragment(const half *rows, unsigned depth, unsigned lane) {
    return *(const half4 *)(rows + lane % 32 * PITCH + depth + lane / 32 * 4);
}

DEVICE float16 multiply(const half *a_rows, const half *b_rows, float16 sum, unsigned lane) {
#pragma unroll
    for (unsigned depth = 0; depth < STEP; depth += 8) {
        half4 a = fragment(a_rows, depth, lane);
        half4 b = fragment(b_rows, depth, lane);
        sum = __builtin_amdgcn_mfma_f32_32x32x8f16(b, a, sum, 0, 0, 0);
    }
    return sum;
}

DEVICE void store_tile(float *corner, unsigned n, float16 sum, unsigned lane) {
    float *row = corner + lane % 32 * n + lane / 32 * 4;
#pragma unroll
    for (unsigned i = 0; i < 16; i++)
        row[i / 4 * 8 + i % 4] = sum[i];
}

KERNEL void demo_gemm(const half *__restrict a, const half *__restrict b, float *c, unsigned n, unsigned k) {
    SHARED __attribute__((aligned(16))) half a_tile[TILE * PITCH], b_tile[TILE * PITCH];
    unsigned thread = __builtin_amdgcn_workitem_id_x(), lane = thread % 64, wave = thread / 64;
    unsigned top = __builtin_amdgcn_workgroup_id_y() * TILE, left = __builtin_amdgcn_workgroup_id_x() * TILE;
    unsigned wave_top = wave / 2 * 32, wave_left = wave % 2 * 32;

    __builtin_assume(k >= STEP);
    float16 sum = {};
#pragma nounroll
    for (unsigned done = 0; done < k; done += STEP) {
        load_tile(a_tile, a + top * k + done, k, thread);
        load_tile(b_tile, b + left * k + done, k, thread);
        sync_workgroup();
        sum = multiply(a_tile + wave_top * PITCH, b_tile + wave_left * PITCH, sum, lane);
        sync_workgroup();
    }
    store_tile(c + (top + wave_top) * n + left + wave_left, n, sum, lane);
}
