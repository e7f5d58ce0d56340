// Ampere's asynchronous copies and tensor-core instructions. Older cards never launch the kernels that use them.
#pragma once

#include "fused.cuh"

#if __CUDA_ARCH__ >= 800
#define AMPERE_ASM(...) asm volatile(__VA_ARGS__)
#else
#define AMPERE_ASM(...)
#endif

__device__ inline unsigned shared_address(const void * pointer) {
    return unsigned(__cvta_generic_to_shared(pointer));
}

// Starts copying eight values, or zeros if they are not `present`.
__device__ inline void copy_eight(half * to, const half * from, bool present) {
    AMPERE_ASM("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from), "r"(present ? 16 : 0) : "memory");
}

__device__ inline void end_copy_group() {
    AMPERE_ASM("cp.async.commit_group;" ::: "memory");
}

// Waits for all of this thread's copies but the `PENDING` latest groups.
template <int PENDING> __device__ inline void await_copies() {
    AMPERE_ASM("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

// Four 8x8 matrices, for which each thread names one row.
__device__ inline uint4 load_matrices(const half * row) {
    uint4 m{};
    AMPERE_ASM("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w) : "r"(shared_address(row)));
    return m;
}

__device__ inline uint4 load_transposed(const half * row) {
    uint4 m{};
    AMPERE_ASM("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w) : "r"(shared_address(row)));
    return m;
}

// sums[16x8] += a[16x16] b[16x8]. Thread t holds columns 2(t % 4) and the next, of row t / 4 and of the eighth below.
__device__ inline void multiply_add(float (&sums)[4], uint4 a, unsigned b0, unsigned b1) {
    AMPERE_ASM("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
               : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

__device__ inline unsigned pack(float low, float high) {
    const half2 pair = __floats2half2_rn(low, high);
    return reinterpret_cast<const unsigned &>(pair);
}
