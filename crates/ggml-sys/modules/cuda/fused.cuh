// Whole layers as single CUDA kernels: F16 operands on the tensor cores, with every sum in F32.
// crates/ggml/src/fused.rs builds the nodes, and lists each one's sources and parameters.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstring>

#include "ggml.h"

struct Gpu {
    cudaStream_t stream;
    int compute_capability;
    int multiprocessors;
};

void launch_operand(const Gpu & gpu, const ggml_tensor * node);
void launch_product(const Gpu & gpu, const ggml_tensor * node);
void launch_norm(const Gpu & gpu, const ggml_tensor * node);
void launch_swiglu(const Gpu & gpu, const ggml_tensor * node);
void launch_rotate(const Gpu & gpu, const ggml_tensor * node);
void launch_store(const Gpu & gpu, const ggml_tensor * node);
void launch_attend(const Gpu & gpu, const ggml_tensor * node);

// A node's parameters follow its mark and its kind.
template <typename T = int> T parameter(const ggml_tensor * node, int index) {
    T value;
    std::memcpy(&value, &node->op_params[2 + index], sizeof value);
    return value;
}

template <typename T> T * data_of(const ggml_tensor * tensor) {
    return tensor ? static_cast<T *>(tensor->data) : nullptr;
}

__host__ __device__ constexpr int ceil_div(int a, int b) {
    return (a + b - 1) / b;
}

// A tensor whose first axis is dense.
template <typename T> struct Rows {
    T * data = nullptr;
    size_t strides[3] = {};

    Rows() = default;
    explicit Rows(const ggml_tensor * tensor) : data(data_of<T>(tensor)) {
        for (int axis = 0; tensor && axis < 3; axis++) {
            strides[axis] = tensor->nb[axis + 1] / sizeof(T);
        }
    }
    __device__ T * at(int i1, int i2, int i3 = 0) const {
        return data + i1 * strides[0] + i2 * strides[1] + i3 * strides[2];
    }
};

// A dense result, which is F16 when only a product reads it.
struct Result {
    void * data;
    bool is_half;

    explicit Result(const ggml_tensor * node) : data(node->data), is_half(node->type == GGML_TYPE_F16) {}
    __device__ void store(size_t index, float value) const {
        if (is_half) {
            static_cast<half *>(data)[index] = __float2half(value);
        } else {
            static_cast<float *>(data)[index] = value;
        }
    }
};

struct Activation {
    enum Kind { IDENTITY, GELU, MISH, ELU, LEAKY_RELU, SNAKE } kind;
    float slope;
    const float * alpha;
    const float * inverse;

    // Always a node's first two parameters, and its second and third sources.
    explicit Activation(const ggml_tensor * node)
        : kind(Kind(parameter(node, 0))), slope(parameter<float>(node, 1)),
          alpha(data_of<float>(node->src[1])), inverse(data_of<float>(node->src[2])) {}

    __device__ float operator()(float x, int channel) const {
        if (kind == IDENTITY) {
            return x;
        }
        if (kind == GELU) {
            return __fdividef(x, 1.0f + __expf(-1.5957691216f * x * (1.0f + 0.044715f * x * x)));
        }
        if (kind == MISH) {
            const float e = __expf(fminf(x, 20.0f)), n = e * (e + 2.0f);
            return x * __fdividef(n, n + 2.0f);
        }
        if (kind == SNAKE) {
            // The square has a period of pi, and the hardware's sine is accurate within that.
            const float angle = alpha[channel] * x;
            const float sine = __sinf(fmaf(rintf(angle * 0.31830988618f), -3.14159265359f, angle));
            return x + inverse[channel] * sine * sine;
        }
        return x > 0.0f ? x : kind == ELU ? __expf(x) - 1.0f : slope * x;
    }
};

// From Hopper on, a kernel starts while the one before it still runs. It may read only weights until this returns.
__device__ inline void await_sources() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <auto kernel, typename Arguments>
void launch(const Gpu & gpu, dim3 blocks, dim3 threads, int shared_bytes, const Arguments & arguments) {
    static const cudaError_t allowed = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
    GGML_ASSERT(allowed == cudaSuccess);
    cudaLaunchAttribute overlap;
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{blocks, threads, size_t(shared_bytes), gpu.stream, &overlap, gpu.compute_capability >= 900};
    // ggml looks at the error after every node.
    cudaLaunchKernelEx(&config, kernel, arguments);
}
