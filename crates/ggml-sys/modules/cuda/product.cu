// Linear layers and convolutions, with their bias, activation, gate and residual. A convolution reads its windows in
// place. A row's result never depends on the rows computed with it.
#include "warp_group.cuh"

namespace {

struct Product {
    // [batch][context + time][channels]
    const half * x;
    // The outputs from `split` on belong to the second matrix.
    const half * weights[2];
    const float * bias;
    const float * gate;
    Rows<const float> residual;
    Activation activation;
    Result result;
    int split, outputs, group_outputs, channels, inputs, depth, dilation, context, time, rows;

    __device__ const half * weights_of(int output) const {
        return output < split ? weights[0] + size_t(output) * depth : weights[1] + size_t(output - split) * depth;
    }
    __device__ const float * residual_of(int row) const {
        return residual.at(row % time, row / time);
    }
};

// How far one stage of the pipeline advances along the depth. Its rows in shared memory are 128 bytes.
constexpr int STEP = 64;

// Eight values of a staged row. Permuting them by the row spreads a column over all the banks.
__device__ inline half * staged(half * tile, int row, int eighth) {
    return tile + row * STEP + (eighth ^ (row % 8)) * 8;
}

// WIDTH sums of one row at a time, from shared memory to the result.
template <int M, int N, int THREADS, int WIDTH>
__device__ void finish_tile(const Product & p, const float * sums, int first_row, int first_column) {
    struct alignas(4 * WIDTH) Values { float at[WIDTH]; };
    constexpr int ACROSS = N / WIDTH, DOWN = THREADS / ACROSS, PASSES = M / DOWN, AT_ONCE = PASSES < 4 ? PASSES : 4;
    const int column = threadIdx.x % ACROSS * WIDTH, output = blockIdx.z * p.group_outputs + first_column + column;
    if (first_column + column >= p.group_outputs) {
        return;
    }
    Values bias, gate;
    for (int i = 0; i < WIDTH; i++) {
        bias.at[i] = p.bias ? p.bias[output + i] : 0.0f;
        gate.at[i] = p.gate ? p.gate[output + i] : 1.0f;
    }
#pragma unroll 1
    for (int first = threadIdx.x / ACROSS; first < M; first += AT_ONCE * DOWN) {
        Values values[AT_ONCE] = {};
#pragma unroll
        for (int pass = 0; pass < AT_ONCE; pass++) {
            if (const int row = first_row + first + pass * DOWN; p.residual.data && row < p.rows) {
                values[pass] = *reinterpret_cast<const Values *>(p.residual_of(row) + output);
            }
        }
#pragma unroll
        for (int pass = 0; pass < AT_ONCE; pass++) {
            const int row = first + pass * DOWN;
            if (first_row + row >= p.rows) {
                return;
            }
            const Values sum = *reinterpret_cast<const Values *>(sums + row * (N + 8) + column);
            float (&y)[WIDTH] = values[pass].at;
#pragma unroll
            for (int i = 0; i < WIDTH; i++) {
                y[i] = fmaf(gate.at[i], p.activation(sum.at[i] + bias.at[i], output + i), y[i]);
            }
            const size_t index = size_t(first_row + row) * p.outputs + output;
            if constexpr (WIDTH == 1) {
                p.result.store(index, y[0]);
            } else if (p.result.is_half) {
                static_cast<uint2 *>(p.result.data)[index / 4] = {pack(y[0], y[1]), pack(y[2], y[3])};
            } else {
                static_cast<Values *>(p.result.data)[index / 4] = values[pass];
            }
        }
    }
}

// A block makes M rows of N outputs, and each of its warps WARP_M by WARP_N of them.
template <int M, int N, int STAGES, bool ALIGNED> __global__ void __launch_bounds__(2 * M, 2) tiled(const Product p) {
    constexpr int THREADS = 2 * M, COPIERS = THREADS / 8, WARP_M = HAS_WARP_GROUPS ? 16 : 32, WARP_N = 16 * N / WARP_M;
    extern __shared__ __align__(1024) uint4 shared[];
    const auto x_tile = [&](int step) { return reinterpret_cast<half *>(shared) + step % STAGES * (M + N) * STEP; };
    const auto weight_tile = [&](int step) { return x_tile(step) + M * STEP; };
    const int first_row = blockIdx.x * M, first_column = blockIdx.y * N, steps = ceil_div(p.depth, STEP);

    const int copier = threadIdx.x / 8, eighth = threadIdx.x % 8;
    const half * x_rows[M / COPIERS];
    const half * weight_rows[N / COPIERS];
#pragma unroll
    for (int i = 0; i < M / COPIERS; i++) {
        const int row = min(first_row + copier + i * COPIERS, p.rows - 1);
        x_rows[i] = p.x + size_t(row + row / p.time * p.context) * p.channels + blockIdx.z * p.inputs;
    }
#pragma unroll
    for (int i = 0; i < N / COPIERS; i++) {
        const int column = min(first_column + copier + i * COPIERS, p.group_outputs - 1);
        weight_rows[i] = p.weights_of(blockIdx.z * p.group_outputs + column);
    }
    // Rows past the end are zeros. Reading the last one again for each would queue every block on one cache line.
    const auto fetch = [&](half * tile, const auto & rows, int rows_left, int step, auto offset_of) {
        const int k = step * STEP + eighth * 8, offset = k < p.depth ? offset_of(k) : 0;
#pragma unroll
        for (int i = 0; i < int(sizeof rows / sizeof rows[0]); i++) {
            half * to = staged(tile, copier + i * COPIERS, eighth);
            if constexpr (ALIGNED) {
                copy_eight(to, rows[i] + offset, k < p.depth && copier + i * COPIERS < rows_left);
            } else {
                for (int j = 0; j < 8; j++) {
                    to[j] = k + j < p.depth ? rows[i][offset_of(k + j)] : half(0.0f);
                }
            }
        }
    };
    const auto in_window = [&](int k) { return p.context ? k / p.inputs * (p.dilation * p.channels - p.inputs) + k : k; };
    const auto fetch_x = [&](int step) { fetch(x_tile(step), x_rows, p.rows - first_row, step, in_window); };
    const auto fetch_weights = [&](int step) {
        fetch(weight_tile(step), weight_rows, p.group_outputs - first_column, step, [](int k) { return k; });
    };

    for (int step = 0; step < STAGES - 1; step++) {
        fetch_weights(step);
    }
    await_sources();
    for (int step = 0; step < STAGES - 1; step++) {
        fetch_x(step);
        end_copy_group();
    }

    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int warp_row = warp % (M / WARP_M) * WARP_M, warp_column = warp / (M / WARP_M) * WARP_N;
    float sums[WARP_M / 16][WARP_N / 8][4] = {};
    for (int step = 0; step < steps; step++) {
        await_copies<STAGES - 2>();
        publish_tiles();
        __syncthreads();
        if constexpr (HAS_WARP_GROUPS) {
            start_group_product(sums[0], x_tile(step) + warp / 4 * 64 * STEP, weight_tile(step));
        }
        if (step + STAGES - 1 < steps) {
            fetch_weights(step + STAGES - 1);
            fetch_x(step + STAGES - 1);
        }
        end_copy_group();
        if constexpr (HAS_WARP_GROUPS) {
            await_group_product(sums[0]);
        }
#pragma unroll
        for (int k = 0; !HAS_WARP_GROUPS && k < STEP / 8; k += 2) {
            uint4 b[WARP_N / 16];
#pragma unroll
            for (int n = 0; n < WARP_N / 16; n++) {
                b[n] = load_matrices(staged(weight_tile(step), warp_column + 16 * n + lane % 8 + lane / 16 * 8, k + lane / 8 % 2));
            }
#pragma unroll
            for (int m = 0; m < WARP_M / 16; m++) {
                const uint4 a = load_matrices(staged(x_tile(step), warp_row + 16 * m + lane % 16, k + lane / 16));
#pragma unroll
                for (int n = 0; n < WARP_N / 16; n++) {
                    multiply_add(sums[m][2 * n], a, b[n].x, b[n].y);
                    multiply_add(sums[m][2 * n + 1], a, b[n].z, b[n].w);
                }
            }
        }
    }

    await_copies<0>();
    __syncthreads();
    static_assert(M * (N + 8) * sizeof(float) <= STAGES * (M + N) * STEP * sizeof(half));
    float * tile = reinterpret_cast<float *>(shared);
#pragma unroll
    for (int m = 0; m < WARP_M / 8; m++) {
#pragma unroll
        for (int n = 0; n < WARP_N / 8; n++) {
            float * to = tile + (warp_row + 8 * m + lane / 4) * (N + 8) + warp_column + 8 * n + lane % 4 * 2;
            *reinterpret_cast<float2 *>(to) = {sums[m / 2][n][m % 2 * 2], sums[m / 2][n][m % 2 * 2 + 1]};
        }
    }
    __syncthreads();
    finish_tile<M, N, THREADS, ALIGNED ? 4 : 1>(p, tile, first_row, first_column);
}

template <int M, int N, int STAGES, bool ALIGNED = true> void launch_tiled(const Gpu & gpu, const Product & p) {
    const dim3 blocks(ceil_div(p.rows, M), ceil_div(p.group_outputs, N), p.outputs / p.group_outputs);
    launch<tiled<M, N, STAGES, ALIGNED>>(gpu, blocks, 2 * M, STAGES * (M + N) * STEP * sizeof(half), p);
}

// One row a sequence, as in decoding, where reading the weights is all the work. A block makes N outputs of 16 rows,
// and its warps share the depth, each with RUNS runs of 32 weights that it reads before its sources are ready.
template <int N, int WARPS, int RUNS>
__global__ void __launch_bounds__(WARPS * 32, WARPS == 4 ? 5 : 1) thin(const Product p) {
    constexpr int TILES = N / 8;
    __shared__ float partial[WARPS][16][N];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, first_row = blockIdx.y * 16;
    const int first = warp * RUNS * 32 + lane % 4 * 8, row = first_row + threadIdx.x / 8;
    const auto output = [&](int tile, int column) { return int(blockIdx.x) * N + 8 * tile + column; };
    const auto finishes = [&](int tile) { return threadIdx.x < 128 && row < p.rows && output(tile, lane % 8) < p.outputs; };
    uint4 runs[TILES][RUNS];
    float bias[TILES], residual[TILES], sums[TILES][4] = {};
#pragma unroll
    for (int tile = 0; tile < TILES; tile++) {
        const half * weights = p.weights_of(min(output(tile, lane / 4), p.outputs - 1)) + first;
#pragma unroll
        for (int run = 0; run < RUNS; run++) {
            runs[tile][run] = first + 32 * run < p.depth ? __ldcs(reinterpret_cast<const uint4 *>(weights + 32 * run)) : uint4{};
        }
        bias[tile] = finishes(tile) && p.bias ? p.bias[output(tile, lane % 8)] : 0.0f;
    }
    await_sources();

#pragma unroll
    for (int tile = 0; tile < TILES; tile++) {
        residual[tile] = finishes(tile) && p.residual.data ? p.residual.at(0, row)[output(tile, lane % 8)] : 0.0f;
    }
    const auto x = [&](int row, int k) {
        return row < p.rows && k < p.depth ? *reinterpret_cast<const uint4 *>(p.x + row * p.depth + k) : uint4{};
    };
#pragma unroll
    for (int run = 0; run < RUNS; run++) {
        const uint4 upper = x(first_row + lane / 4, first + 32 * run), lower = x(first_row + lane / 4 + 8, first + 32 * run);
#pragma unroll
        for (int tile = 0; tile < TILES; tile++) {
            // Both sides take the depth in the same unusual order, which leaves the sum as it is.
            multiply_add(sums[tile], {upper.x, lower.x, upper.y, lower.y}, runs[tile][run].x, runs[tile][run].y);
            multiply_add(sums[tile], {upper.z, lower.z, upper.w, lower.w}, runs[tile][run].z, runs[tile][run].w);
        }
    }
#pragma unroll
    for (int i = 0; i < 4 * TILES; i++) {
        partial[warp][lane / 4 + i % 4 / 2 * 8][i / 4 * 8 + lane % 4 * 2 + i % 2] = sums[i / 4][i % 4];
    }
    __syncthreads();
#pragma unroll
    for (int tile = 0; tile < TILES; tile++) {
        if (const int column = output(tile, lane % 8); finishes(tile)) {
            float sum = bias[tile];
            for (int other = 0; other < WARPS; other++) {
                sum += partial[other][threadIdx.x / 8][8 * tile + lane % 8];
            }
            const float gate = p.gate ? p.gate[column] : 1.0f;
            p.result.store(size_t(row) * p.outputs + column, fmaf(gate, p.activation(sum, column), residual[tile]));
        }
    }
}

template <int N, int WARPS, int RUNS> bool launch_thin(const Gpu & gpu, const Product & p) {
    const bool fits = p.depth <= WARPS * RUNS * 32;
    if (fits) {
        launch<thin<N, WARPS, RUNS>>(gpu, dim3(ceil_div(p.outputs, N), ceil_div(p.rows, 16)), WARPS * 32, 0, p);
    }
    return fits;
}

}  // namespace

void launch_product(const Gpu & gpu, const ggml_tensor * node) {
    const ggml_tensor *x = node->src[0], *first = node->src[3], *residual = node->src[7];
    const int dilation = parameter(node, 2), groups = parameter(node, 3), outputs = node->ne[0], time = node->ne[1];
    const Product p{
        data_of<half>(x), {data_of<half>(first), data_of<half>(node->src[4])}, data_of<float>(node->src[5]),
        data_of<float>(node->src[6]), Rows<const float>(residual), Activation(node), Result(node),
        int(first->ne[1]), outputs, outputs / groups, int(x->ne[0]), int(x->ne[0]) / groups, int(first->ne[0]),
        dilation, int(x->ne[1]) - time, time, time * int(node->ne[2]),
    };
    if (time == 1 && p.context == 0 && groups == 1 && p.depth % 32 == 0) {
        // Wider blocks let all of a wide layer's be resident at once.
        const bool is_wide = outputs > 32 * gpu.multiprocessors;
        if ((is_wide && launch_thin<16, 4, 7>(gpu, p)) || launch_thin<8, 4, 7>(gpu, p) || launch_thin<8, 16, 10>(gpu, p)) {
            return;
        }
    }
    const size_t addresses = residual ? size_t(residual->data) | residual->nb[1] | residual->nb[2] : 0;
    if (p.inputs % 8 != 0 || p.group_outputs % 4 != 0 || addresses % 16 != 0) {
        return launch_tiled<64, 32, 2, false>(gpu, p);
    }
    // Larger tiles read less, as long as there are enough of them for most of the multiprocessors.
    const auto fills = [&](int m, int n) {
        return p.group_outputs >= n && 4 * ceil_div(p.rows, m) * ceil_div(p.group_outputs, n) * groups >= 3 * gpu.multiprocessors;
    };
    if (fills(128, 128)) {
        launch_tiled<128, 128, 3>(gpu, p);
    } else if (fills(128, 64)) {
        launch_tiled<128, 64, 4>(gpu, p);
    } else if (fills(64, 64)) {
        launch_tiled<64, 64, 6>(gpu, p);
    } else {
        launch_tiled<64, 32, 8>(gpu, p);
    }
}
