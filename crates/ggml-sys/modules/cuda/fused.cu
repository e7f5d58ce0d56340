// What our patch of ggml's CUDA backend calls for a custom node.
#include "fused.cuh"

// "Cosy". A custom node for the CPU holds a function's address there.
constexpr int MARK = 0x79736f43;

bool cosy_fused_supports(int compute_capability, const ggml_tensor * node) {
    return compute_capability >= 800 && node->op_params[0] == MARK;
}

void cosy_fused_launch(cudaStream_t stream, int compute_capability, int multiprocessors, const ggml_tensor * node) {
    // In the order of `Op` in fused.rs.
    constexpr decltype(&launch_norm) launchers[] = {
        launch_operand, launch_product, launch_norm, launch_swiglu, launch_rotate, launch_store, launch_attend,
    };
    launchers[node->op_params[1]]({stream, compute_capability, multiprocessors}, node);
}
