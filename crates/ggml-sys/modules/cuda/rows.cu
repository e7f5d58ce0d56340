// The kernels that treat each row by itself.
#include "fused.cuh"

namespace {

constexpr int THREADS = 256;

struct Operand {
    Rows<const float> x, earlier;
    Activation activation;
    half * result;
    int channels, context, rows;
};

__global__ void operand(const Operand p) {
    await_sources();
    const int row = blockIdx.x * blockDim.y + threadIdx.y, item = blockIdx.y;
    if (row >= p.rows) {
        return;
    }
    const float * from = row >= p.context ? p.x.at(row - p.context, item) : p.earlier.data ? p.earlier.at(row, item) : nullptr;
    half * to = p.result + (size_t(item) * p.rows + row) * p.channels;
    for (int channel = threadIdx.x; channel < p.channels; channel += blockDim.x) {
        to[channel] = __float2half(from ? p.activation(from[channel], channel) : 0.0f);
    }
}

// Equal to WIDEST_NORM in fused.rs, over the threads.
constexpr int NORM_VALUES = 2048 / THREADS;

struct Norm {
    Rows<const float> x;
    const float * scale;
    const float * shift;
    Result result;
    int width;
    float epsilon;
};

__device__ float block_sum(float value, float * partial) {
    for (int distance = 16; distance > 0; distance /= 2) {
        value += __shfl_xor_sync(~0u, value, distance);
    }
    partial[threadIdx.x / 32] = value;
    __syncthreads();
    float total = 0.0f;
    for (int warp = 0; warp < THREADS / 32; warp++) {
        total += partial[warp];
    }
    return total;
}

// With a shift it is a layer norm, and without one an RMS norm.
__global__ void normalise(const Norm p) {
    __shared__ float partial[2][THREADS / 32];
    float values[NORM_VALUES], scales[NORM_VALUES], shifts[NORM_VALUES], sum = 0.0f, squares = 0.0f;
    const auto each = [&](auto visit) {
#pragma unroll
        for (int i = 0; i < NORM_VALUES; i++) {
            if (const int channel = i * THREADS + threadIdx.x; channel < p.width) {
                visit(i, channel);
            }
        }
    };
    each([&](int i, int channel) { scales[i] = p.scale[channel], shifts[i] = p.shift ? p.shift[channel] : 0.0f; });
    await_sources();
    const float * row = p.x.at(blockIdx.x, blockIdx.y);
    each([&](int i, int channel) { values[i] = row[channel]; });
    each([&](int i, int) { sum += values[i]; });
    const float mean = p.shift ? block_sum(sum, partial[0]) / p.width : 0.0f;
    each([&](int i, int) { values[i] -= mean, squares += values[i] * values[i]; });
    const float factor = rsqrtf(block_sum(squares, partial[1]) / p.width + p.epsilon);
    const size_t first = (size_t(blockIdx.y) * gridDim.x + blockIdx.x) * p.width;
    each([&](int i, int channel) { p.result.store(first + channel, values[i] * factor * scales[i] + shifts[i]); });
}

struct Swiglu {
    Rows<const float> x;
    Result result;
    int width;
};

__global__ void swiglu(const Swiglu p) {
    await_sources();
    if (const int channel = blockIdx.z * THREADS + threadIdx.x; channel < p.width) {
        const float * row = p.x.at(blockIdx.x, blockIdx.y);
        const float gate = row[channel], value = gate / (1.0f + __expf(-gate)) * row[p.width + channel];
        p.result.store((size_t(blockIdx.y) * gridDim.x + blockIdx.x) * p.width + channel, value);
    }
}

struct Rotate {
    Rows<float> x;
    const int * positions;
    int heads, size, adjacent_pairs;
    float base;
};

// A block takes a row, and a thread one pair of each of some heads.
__global__ void rotate(const Rotate p) {
    const int pair = threadIdx.x;
    const float rate = powf(p.base, -2.0f * pair / p.size);
    await_sources();
    float sine, cosine;
    sincosf(p.positions[blockIdx.y * gridDim.x + blockIdx.x] * rate, &sine, &cosine);
    for (int head = threadIdx.y; head < p.heads; head += blockDim.y) {
        float * first = p.x.at(blockIdx.x, blockIdx.y) + head * p.size + (p.adjacent_pairs ? 2 * pair : pair);
        float * second = first + (p.adjacent_pairs ? 1 : p.size / 2);
        const float a = *first, b = *second;
        *first = a * cosine - b * sine;
        *second = a * sine + b * cosine;
    }
}

struct Store {
    Rows<const float> k, v;
    const int * slots;
    Rows<half> cache;
    int heads;
};

__global__ void store(const Store p) {
    await_sources();
    const int row = blockIdx.x, lane = blockIdx.y, channel = 2 * threadIdx.x;
    const int slot = p.slots ? p.slots[lane * gridDim.x + row] : row;
    for (int head = threadIdx.y; head < p.heads; head += blockDim.y) {
        const float2 key = *reinterpret_cast<const float2 *>(p.k.at(head, row, lane) + channel);
        const float2 value = *reinterpret_cast<const float2 *>(p.v.at(head, row, lane) + channel);
        *reinterpret_cast<half2 *>(p.cache.at(slot, head, lane) + channel) = __float22half2_rn(key);
        *reinterpret_cast<half2 *>(p.cache.at(slot, p.heads + head, lane) + channel) = __float22half2_rn(value);
    }
}

}  // namespace

void launch_operand(const Gpu & gpu, const ggml_tensor * node) {
    const int channels = node->ne[0], rows = node->ne[1], context = rows - node->src[0]->ne[1];
    const Operand p{Rows<const float>(node->src[0]), Rows<const float>(node->src[3]), Activation(node), data_of<half>(node), channels, context, rows};
    const int across = channels >= 512 ? THREADS : 32;
    launch<operand>(gpu, dim3(ceil_div(rows, THREADS / across), node->ne[2]), dim3(across, THREADS / across), 0, p);
}

void launch_norm(const Gpu & gpu, const ggml_tensor * node) {
    const Norm p{Rows<const float>(node->src[0]), data_of<float>(node->src[1]), data_of<float>(node->src[2]), Result(node), int(node->ne[0]), parameter<float>(node, 0)};
    launch<normalise>(gpu, dim3(node->ne[1], node->ne[2]), THREADS, 0, p);
}

void launch_swiglu(const Gpu & gpu, const ggml_tensor * node) {
    const Swiglu p{Rows<const float>(node->src[0]), Result(node), int(node->ne[0])};
    launch<swiglu>(gpu, dim3(node->ne[1], node->ne[2], ceil_div(p.width, THREADS)), THREADS, 0, p);
}

void launch_rotate(const Gpu & gpu, const ggml_tensor * node) {
    const Rotate p{Rows<float>(node), data_of<int>(node->src[1]), parameter(node, 0), parameter(node, 1), parameter(node, 2), parameter<float>(node, 3)};
    launch<rotate>(gpu, dim3(node->ne[1], node->ne[2]), dim3(p.size / 2, min(p.heads, 16)), 0, p);
}

void launch_store(const Gpu & gpu, const ggml_tensor * node) {
    const ggml_tensor * k = node->src[1];
    const Store p{Rows<const float>(k), Rows<const float>(node->src[2]), data_of<int>(node->src[3]), Rows<half>(node), int(k->ne[1])};
    launch<store>(gpu, dim3(k->ne[2], k->ne[3]), dim3(k->ne[0] / 2, min(p.heads, 8)), 0, p);
}
