// Stands in for ggml-metal's two Objective-C files. The .inc files are cut from the source that we ship.
#include "metal_host.h"

#include <cstring>
#include <fstream>
#include <set>

#include "ggml-impl.h"
#include "ggml-metal-common.h"
#include "ggml-metal-fusion.h"
#include "ggml-metal-impl.h"
#include "ggml-metal-ops.h"

struct ggml_metal_device {
    ggml_metal_device_props props;
};

#include "supports_op.inc"

namespace shader {
struct uint3 {
    uint32_t x, y, z;
};
const bool FC_pad_circular = false;
#define kernel
#define device
#define constant const
#include "pad.inc"
#undef device
}  // namespace shader

static const std::set<std::string> LIBRARY = {
#include "kernels.inc"
};

static ggml_metal_device m1 = [] {
    ggml_metal_device gpu{};
    gpu.props.max_buffer_size = gpu.props.max_working_set_size = size_t(4) << 30;
    gpu.props.max_theadgroup_memory_size = 32768;
    gpu.props.has_simdgroup_reduction = gpu.props.has_simdgroup_mm = gpu.props.has_unified_memory = true;
    gpu.props.device_id = GGML_METAL_DEVICE_M1;
    gpu.props.gpu_family = 7;
    return gpu;
}();

static struct {
    std::string log, removed;
    std::set<std::string> asked;
    bool runs_pad;
    ggml_metal_kargs_pad arguments;
    char * buffers[32];
} state;

ggml_metal_pipeline_with_params ggml_metal_library_compile_pipeline(ggml_metal_library_t, const char * base, const char *, ggml_metal_cv_t) {
    if (state.asked.insert(base).second) {
        std::ofstream(state.log, std::ios::app) << base << "\n";
    }
    return {LIBRARY.count(base) && state.removed != base ? ggml_metal_pipeline_t(&state) : nullptr};
}

void ggml_metal_encoder_dispatch_threadgroups(ggml_metal_encoder_t, int nx, int ny, int nz, int threads, int, int) {
    for (uint32_t n = 0; state.runs_pad && n < uint32_t(nx * ny * nz * threads); n++) {
        const uint32_t group = n / threads;
        const shader::uint3 in_grid{group % nx, group / nx % ny, group / nx / ny};
        shader::kernel_pad_f32(state.arguments, state.buffers[1], state.buffers[2], in_grid, {n % threads}, {uint32_t(threads), 1, 1});
    }
}

void ggml_metal_encoder_set_bytes(ggml_metal_encoder_t, void * data, size_t size, int) {
    memcpy(&state.arguments, data, std::min(size, sizeof state.arguments));
}
void ggml_metal_encoder_set_buffer(ggml_metal_encoder_t, ggml_metal_buffer_id id, int index) { state.buffers[index] = (char *) id.metal; }
ggml_metal_buffer_id ggml_metal_buffer_get_id(ggml_metal_buffer_t, const ggml_tensor * tensor) { return {tensor->data, 0}; }
const ggml_metal_device_props * ggml_metal_device_get_props(ggml_metal_device_t) { return &m1.props; }
ggml_metal_device_t ggml_metal_library_get_device(ggml_metal_library_t) { return &m1; }
ggml_metal_device_t ggml_metal_device_init(int, int) { return &m1; }
int ggml_metal_pipeline_max_theads_per_threadgroup(ggml_metal_pipeline_with_params) { return 1024; }
ggml_metal_pipeline_with_params ggml_metal_library_get_pipeline(ggml_metal_library_t, const char *) { return {}; }
ggml_metal_library_t ggml_metal_device_get_library(ggml_metal_device_t) { return nullptr; }
ggml_metal_encoder_t ggml_metal_encoder_init(ggml_metal_cmd_buf_t, bool) { return nullptr; }
ggml_metal_cv_t ggml_metal_cv_init() { return nullptr; }
void ggml_metal_cv_free(ggml_metal_cv_t) {}
void ggml_metal_cv_set_bool(ggml_metal_cv_t, bool, int32_t) {}
void ggml_metal_cv_set_int16(ggml_metal_cv_t, int16_t, int32_t) {}
void ggml_metal_cv_set_int32(ggml_metal_cv_t, int32_t, int32_t) {}
void ggml_metal_device_free(ggml_metal_device_t) {}
void ggml_metal_pipeline_free(ggml_metal_pipeline_t) {}
void ggml_metal_encoder_debug_group_pop(ggml_metal_encoder_t) {}
void ggml_metal_encoder_debug_group_push(ggml_metal_encoder_t, const char *) {}
void ggml_metal_encoder_end_encoding(ggml_metal_encoder_t) {}
void ggml_metal_encoder_free(ggml_metal_encoder_t) {}
void ggml_metal_encoder_memory_barrier(ggml_metal_encoder_t) {}
void ggml_metal_encoder_set_pipeline(ggml_metal_encoder_t, ggml_metal_pipeline_with_params pipeline) { GGML_ASSERT(pipeline.pipeline); }
void ggml_metal_encoder_set_threadgroup_memory_size(ggml_metal_encoder_t, size_t size, int) {
    GGML_ASSERT(size % 16 == 0 && size <= m1.props.max_theadgroup_memory_size);
}

bool metal_supports(const ggml_tensor * node) {
    return ggml_metal_device_supports_op(&m1, node);
}

ggml_status metal_encode(ggml_cgraph * graph, const std::string & log, const std::string & removed) {
    static ggml_metal_fusion_info * fusion = ggml_metal_fusion_info_init(true, 0);
    state.log = log, state.removed = removed;
    const ggml_metal_op_t encoder = ggml_metal_op_init(&m1, nullptr, graph, fusion, 0, graph->n_nodes, true, false, 0);
    int encoded = 1;
    for (int index = 0; encoded > 0 && index < ggml_metal_op_n_nodes(encoder); index += encoded) {
        encoded = ggml_metal_op_encode(encoder, index);
    }
    ggml_metal_op_free(encoder);
    return encoded > 0 ? GGML_STATUS_SUCCESS : GGML_STATUS_FAILED;
}

void metal_run_pad(ggml_cgraph * graph) {
    state.runs_pad = true;
    GGML_ASSERT(metal_encode(graph, "/dev/null", "") == GGML_STATUS_SUCCESS);
}
