// Attention in one pass over the keys. Unlike ggml's, it keeps the weighted values in F32 as well as the scores.
#include "matrix.cuh"

namespace {

// Equal to MOST_RUNS in fused.rs.
constexpr int MOST_RUNS = 3;

struct Attend {
    Rows<const float> q;
    const int * visible;
    // Each is [lanes][key heads, then value heads][positions][size], and ends at a position of all the runs together.
    Rows<const half> runs[MOST_RUNS];
    int ends[MOST_RUNS];
    Result result;
    int queries, group;
};

__device__ inline float power_of_two(float exponent) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(exponent));
    return exponent;
}

template <int SIZE, int ROW_WARPS, int KEY_WARPS, int WARP_KEYS> struct Shape {
    static constexpr int THREADS = 32 * ROW_WARPS * KEY_WARPS, ROWS = 16 * ROW_WARPS, KEYS = KEY_WARPS * WARP_KEYS;
    // The padding spreads a column over all the banks.
    static constexpr int PITCH = SIZE + 8, STAGE = 2 * KEYS * PITCH, BYTES = 2 * STAGE * sizeof(half);
    static_assert(KEY_WARPS * ROWS * PITCH * sizeof(float) <= BYTES);
};

// A block takes rows that share a key head, a row being one query of one head. Its warps divide the rows and the keys.
template <int SIZE, int ROW_WARPS, int KEY_WARPS, int WARP_KEYS>
__global__ void __launch_bounds__(32 * ROW_WARPS * KEY_WARPS) attend(const Attend p) {
    using S = Shape<SIZE, ROW_WARPS, KEY_WARPS, WARP_KEYS>;
    constexpr float LOG2_E = 1.44269504089f;
    extern __shared__ uint4 shared[];
    const int lane = threadIdx.x % 32, row_warp = threadIdx.x / 32 % ROW_WARPS, key_warp = threadIdx.x / 32 / ROW_WARPS;
    const int key_head = blockIdx.y, sequence = blockIdx.z, rows = p.queries * p.group;
    // Later rows see more keys, so they start first.
    const int first_row = (gridDim.x - 1 - blockIdx.x) * S::ROWS;
    const auto visible_to = [&](int row) { return p.visible[sequence * p.queries + min(row, rows - 1) / p.group]; };
    await_sources();

    int keys = 0;
    for (int row = lane; row < S::ROWS; row += 32) {
        keys = max(keys, visible_to(first_row + row));
    }
    for (int distance = 16; distance > 0; distance /= 2) {
        keys = max(keys, __shfl_xor_sync(~0u, keys, distance));
    }
    const auto stage = [&](int first_key) { return reinterpret_cast<half *>(shared) + first_key / S::KEYS % 2 * S::STAGE; };
    const half * origins[MOST_RUNS][2];
#pragma unroll
    for (int run = 0; run < MOST_RUNS; run++) {
        origins[run][0] = p.runs[run].at(0, key_head, sequence) - (run ? p.ends[run - 1] : 0) * SIZE;
        origins[run][1] = origins[run][0] + gridDim.y * p.runs[run].strides[1];
    }
    const auto fetch = [&](int first_key) {
#pragma unroll
        for (int piece = threadIdx.x; piece < S::KEYS * SIZE / 8 && first_key < keys; piece += S::THREADS) {
            const int row = piece / (SIZE / 8), channel = piece % (SIZE / 8) * 8, key = min(first_key + row, keys - 1);
#pragma unroll
            for (int part = 0; part < 2; part++) {
                const half * origin = key < p.ends[0] ? origins[0][part] : key < p.ends[1] ? origins[1][part] : origins[2][part];
                copy_eight(stage(first_key) + (part * S::KEYS + row) * S::PITCH + channel, origin + key * SIZE + channel, first_key + row < keys);
            }
        }
        end_copy_group();
    };
    fetch(0);

    // A thread holds parts of two rows, eight apart.
    uint4 q[SIZE / 16];
    int visible[2];
#pragma unroll
    for (int side = 0; side < 2; side++) {
        const int row = min(first_row + 16 * row_warp + 8 * side + lane / 4, rows - 1);
        const float * from = p.q.at(key_head * p.group + row % p.group, row / p.group, sequence) + lane % 4 * 2;
        const auto pair = [&](int channel) { return pack(from[channel], from[channel + 1]); };
        visible[side] = visible_to(row);
#pragma unroll
        for (int k = 0; k < SIZE / 16; k++) {
            (side ? q[k].y : q[k].x) = pair(16 * k);
            (side ? q[k].w : q[k].z) = pair(16 * k + 8);
        }
    }

    const float scale = LOG2_E * rsqrtf(float(SIZE));
    float sums[SIZE / 8][4] = {}, largest[2] = {-1e30f, -1e30f}, total[2] = {};
    for (int first_key = 0; first_key < keys; first_key += S::KEYS) {
        fetch(first_key + S::KEYS);
        await_copies<1>();
        __syncthreads();
        const half * k_tile = stage(first_key) + key_warp * WARP_KEYS * S::PITCH;
        const half * v_tile = k_tile + S::KEYS * S::PITCH;

        float scores[WARP_KEYS / 8][4] = {};
#pragma unroll
        for (int k = 0; k < SIZE / 16; k++) {
#pragma unroll
            for (int n = 0; n < WARP_KEYS / 16; n++) {
                const uint4 b = load_matrices(k_tile + (16 * n + lane % 8 + lane / 16 * 8) * S::PITCH + 16 * k + lane / 8 % 2 * 8);
                multiply_add(scores[2 * n], q[k], b.x, b.y);
                multiply_add(scores[2 * n + 1], q[k], b.z, b.w);
            }
        }
#pragma unroll
        for (int side = 0; side < 2; side++) {
            const int seen = visible[side] - first_key - key_warp * WARP_KEYS - lane % 4 * 2;
            float top = largest[side];
#pragma unroll
            for (int i = 0; i < WARP_KEYS / 4; i++) {
                float & score = scores[i / 2][2 * side + i % 2];
                score = i / 2 * 8 + i % 2 < seen ? score * scale : -INFINITY;
                top = fmaxf(top, score);
            }
            top = fmaxf(top, __shfl_xor_sync(~0u, top, 1));
            top = fmaxf(top, __shfl_xor_sync(~0u, top, 2));
            const float fade = power_of_two(largest[side] - top);
            largest[side] = top;
            total[side] *= fade;
#pragma unroll
            for (int i = 0; i < WARP_KEYS / 4; i++) {
                float & score = scores[i / 2][2 * side + i % 2];
                total[side] += score = power_of_two(score - top);
            }
#pragma unroll
            for (int i = 0; i < SIZE / 4; i++) {
                sums[i / 2][2 * side + i % 2] *= fade;
            }
        }
#pragma unroll
        for (int k = 0; k < WARP_KEYS / 16; k++) {
            const float *left = scores[2 * k], *right = scores[2 * k + 1];
            const uint4 a{pack(left[0], left[1]), pack(left[2], left[3]), pack(right[0], right[1]), pack(right[2], right[3])};
#pragma unroll
            for (int n = 0; n < SIZE / 16; n++) {
                const uint4 b = load_transposed(v_tile + (16 * k + lane % 16) * S::PITCH + 16 * n + lane / 16 * 8);
                multiply_add(sums[2 * n], a, b.x, b.y);
                multiply_add(sums[2 * n + 1], a, b.z, b.w);
            }
        }
        __syncthreads();
    }

    // Each warp leaves its rows' sums, and after them their largest score and total weight, to be merged.
    const auto partial = [&](int warp, int row) { return reinterpret_cast<float *>(shared) + (warp * S::ROWS + row) * S::PITCH; };
#pragma unroll
    for (int side = 0; side < 2; side++) {
        float * to = partial(key_warp, 16 * row_warp + 8 * side + lane / 4);
        total[side] += __shfl_xor_sync(~0u, total[side], 1);
        to[SIZE] = largest[side];
        to[SIZE + 1] = total[side] + __shfl_xor_sync(~0u, total[side], 2);
#pragma unroll
        for (int i = 0; i < SIZE / 4; i++) {
            to[i / 2 * 8 + lane % 4 * 2 + i % 2] = sums[i / 2][2 * side + i % 2];
        }
    }
    __syncthreads();
    for (int row = threadIdx.x / 32; row < S::ROWS && first_row + row < rows; row += S::THREADS / 32) {
        float top = -INFINITY, weight = 0.0f, merged[SIZE / 32] = {};
        for (int warp = 0; warp < KEY_WARPS; warp++) {
            top = fmaxf(top, partial(warp, row)[SIZE]);
        }
        for (int warp = 0; warp < KEY_WARPS; warp++) {
            const float *from = partial(warp, row), share = power_of_two(from[SIZE] - top);
            weight += share * from[SIZE + 1];
            for (int i = 0; i < SIZE / 32; i++) {
                merged[i] += share * from[32 * i + lane];
            }
        }
        const int query = (first_row + row) / p.group, head = key_head * p.group + (first_row + row) % p.group;
        const size_t first = ((size_t(sequence) * p.queries + query) * gridDim.y * p.group + head) * SIZE;
        for (int i = 0; i < SIZE / 32; i++) {
            p.result.store(first + 32 * i + lane, __fdividef(merged[i], weight));
        }
    }
}

template <int SIZE, int ROW_WARPS, int KEY_WARPS, int WARP_KEYS>
void launch_shape(const Gpu & gpu, const Attend & p, int key_heads, int sequences) {
    using S = Shape<SIZE, ROW_WARPS, KEY_WARPS, WARP_KEYS>;
    const dim3 blocks(ceil_div(p.queries * p.group, S::ROWS), key_heads, sequences);
    launch<attend<SIZE, ROW_WARPS, KEY_WARPS, WARP_KEYS>>(gpu, blocks, S::THREADS, S::BYTES, p);
}

template <int SIZE> void launch_size(const Gpu & gpu, const Attend & p, int key_heads, int sequences) {
    if (p.queries == 1) {
        launch_shape<SIZE, 1, SIZE <= 64 ? 8 : 4, 16>(gpu, p, key_heads, sequences);
    } else {
        launch_shape<SIZE, 4, 1, 64>(gpu, p, key_heads, sequences);
    }
}

}  // namespace

void launch_attend(const Gpu & gpu, const ggml_tensor * node) {
    const ggml_tensor * q = node->src[0];
    const int key_heads = node->src[2]->ne[2] / 2;
    Attend p{Rows<const float>(q), data_of<int>(node->src[1]), {}, {}, Result(node), int(q->ne[2]), int(q->ne[1]) / key_heads};
    for (int run = 0, end = 0; run < MOST_RUNS; run++) {
        p.runs[run] = Rows<const half>(node->src[2 + run]);
        p.ends[run] = end += parameter(node, run);
    }
    constexpr decltype(&launch_size<32>) launchers[] = {launch_size<32>, launch_size<64>, launch_size<96>, launch_size<128>};
    launchers[q->ne[0] / 32 - 1](gpu, p, key_heads, q->ne[3]);
}
