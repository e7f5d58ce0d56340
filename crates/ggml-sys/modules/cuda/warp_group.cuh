// Hopper's products of four warps together, straight from shared memory. They need the sm_90a target.
#pragma once

#include "matrix.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr bool HAS_WARP_GROUPS = true;
#define HOPPER_ASM(...) asm volatile(__VA_ARGS__)
#else
constexpr bool HAS_WARP_GROUPS = false;
#define HOPPER_ASM(...)
#endif

// Makes this thread's writes to shared memory visible to the tensor cores, after the next barrier.
__device__ inline void publish_tiles() {
    HOPPER_ASM("fence.proxy.async.shared::cta;" ::: "memory");
}

// Rows of 128 bytes, permuted in groups of eight.
__device__ inline unsigned long long describe(const half * tile) {
    return shared_address(tile) % (1 << 18) / 16 | 1ull << 16 | 64ull << 32 | 1ull << 62;
}

#define SUMS_4(i) "+f"(sums[i][0]), "+f"(sums[i][1]), "+f"(sums[i][2]), "+f"(sums[i][3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 1), SUMS_4(i + 2), SUMS_4(i + 3)
#define FIRST_16 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define FIRST_32 FIRST_16 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define FIRST_64 FIRST_32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47" \
                          ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define GROUP_PRODUCT(n, outputs, inputs, ...) \
    HOPPER_ASM("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.f16.f16 {" outputs "}, " inputs ", 1, 1, 1, 0, 0;" \
               : __VA_ARGS__ : "l"(describe(x) + 2 * k), "l"(describe(weights) + 2 * k))

// Starts sums[64 x 8 COLUMNS] += x[64 x 64] weights. Each warp holds 16 rows, laid out as by `multiply_add`.
template <int COLUMNS> __device__ inline void start_group_product(float (&sums)[COLUMNS][4], const half * x, const half * weights) {
    HOPPER_ASM("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < 4; k++) {
        if constexpr (COLUMNS == 4) {
            GROUP_PRODUCT(32, FIRST_16, "%16, %17", SUMS_16(0));
        } else if constexpr (COLUMNS == 8) {
            GROUP_PRODUCT(64, FIRST_32, "%32, %33", SUMS_16(0), SUMS_16(4));
        } else {
            GROUP_PRODUCT(128, FIRST_64, "%64, %65", SUMS_16(0), SUMS_16(4), SUMS_16(8), SUMS_16(12));
        }
    }
    HOPPER_ASM("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int COLUMNS> __device__ inline void await_group_product(float (&sums)[COLUMNS][4]) {
    HOPPER_ASM("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    // Keeps the compiler from reading the sums any earlier.
#pragma unroll
    for (int i = 0; i < COLUMNS; i++) {
        HOPPER_ASM("" : SUMS_4(i) :: "memory");
    }
}
