//! Our edits to ggml. Each is anchored on exact text, so that an upgrade which moves it fails the build.

use crate::Result;

pub struct Patch {
    pub file: &'static str,
    anchor: &'static str,
    replacement: &'static str,
}

impl Patch {
    /// Changes nothing, but fails the build if `text` is gone.
    const fn require(file: &'static str, text: &'static str) -> Self {
        Self { file, anchor: text, replacement: text }
    }

    pub fn apply(&self, source: &str) -> Result<String> {
        match source.matches(self.anchor).count() {
            1 => Ok(source.replace(self.anchor, self.replacement)),
            count => Err(format!("{} has {count} copies of the patch anchor:\n{}", self.file, self.anchor).into()),
        }
    }
}

pub fn all() -> impl Iterator<Item = &'static Patch> {
    const GENERAL: &[Patch] =
        &[YIELD_AT_BARRIER, PLAN_EVERY_GRAPH, ALIGN_TO_CACHE_LINES, SELF_CONTAINED_MODULES, OVERLAPPING_VIEWS];
    [GENERAL, METAL_PADS_AT_THE_BEGINNING, METAL_FAILS_WITHOUT_CRASHING, CUDA_SUMS_F16_IN_F32, CUDA_BLOCK_SIZES]
        .into_iter()
        .flatten()
}

/// On a busy machine the thread that everyone waits for may need the very core that a waiter is spinning on.
const YIELD_AT_BARRIER: Patch = Patch {
    file: "src/ggml-cpu/ggml-cpu.c",
    anchor: "while (atomic_load_explicit(&tp->n_barrier_passed, memory_order_relaxed) == n_passed) {",
    replacement: "for (unsigned spins = 0; atomic_load(&tp->n_barrier_passed) == n_passed; spins++) {
        if (spins > 4096) sched_yield();",
};

/// The scheduler takes any graph with the same node count for the last one, and reuses a memory plan that may overlap
/// live tensors. We share schedulers between graphs, and run a graph again without allocating it again.
const PLAN_EVERY_GRAPH: Patch = Patch {
    file: "src/ggml-backend.cpp",
    anchor: "bool backend_ids_changed = false;",
    replacement: "bool backend_ids_changed = true;",
};

/// A 512-bit vector that straddles two cache lines costs two loads, and makes threads fight over lines.
const ALIGN_TO_CACHE_LINES: Patch = Patch {
    file: "src/ggml-impl.h",
    anchor: "#define TENSOR_ALIGNMENT 32",
    replacement: "#define TENSOR_ALIGNMENT 64",
};

/// A convolution's windows overlap, so they have more values than their source. The scheduler would refuse to carry
/// them between devices, as it must when the op before them falls back. `Graph::view` checks their true extent.
const OVERLAPPING_VIEWS: Patch = Patch {
    file: "src/ggml.c",
    anchor: "GGML_ASSERT(view_src == NULL || data_size == 0 || data_size + view_offs <= ggml_nbytes(view_src));",
    replacement: "",
};

/// Each module links its own copy of ggml's core, so that the executable needs no shared library to start.
const SELF_CONTAINED_MODULES: Patch = Patch {
    file: "src/CMakeLists.txt",
    anchor: "if (GGML_BACKEND_DL AND NOT BUILD_SHARED_LIBS)",
    replacement: "if (FALSE)",
};

/// Every causal convolution pads at the beginning, which Metal once refused: it must accept, pass on and use that.
const METAL_PADS_AT_THE_BEGINNING: &[Patch] = &[
    Patch::require(
        "src/ggml-metal/ggml-metal-device.m",
        "case GGML_OP_PAD:
        case GGML_OP_PAD_REFLECT_1D:
        case GGML_OP_TIMESTEP_EMBEDDING:
            return op->src[0]->type == GGML_TYPE_F32;",
    ),
    Patch::require("src/ggml-metal/ggml-metal-ops.cpp", "/*.lp1  =*/ ggml_get_op_params_i32(op, 2),"),
    Patch::require("src/ggml-metal/kernels/misc.metal", "int32_t i01 = i1 - args.lp1;"),
];

const METAL_FAILS_WITHOUT_CRASHING: &[Patch] = &[
    // ggml goes on with a null pipeline. Ours throws, up to the encoder of the node, whose graph then fails.
    Patch {
        file: "src/ggml-metal/ggml-metal-device.cpp",
        anchor: "struct ggml_metal_device_deleter {",
        replacement: r#"#include <stdexcept>

static ggml_metal_pipeline_with_params compile_or_throw(
        ggml_metal_library_t lib, const char * base, const char * name, ggml_metal_cv_t cv) {
    const auto res = ggml_metal_library_compile_pipeline(lib, base, name, cv);
    if (!res.pipeline) {
        throw std::runtime_error(std::string("the Metal kernel ") + base + " is missing or does not compile");
    }
    return res;
}
#define ggml_metal_library_compile_pipeline compile_or_throw

struct ggml_metal_device_deleter {"#,
    },
    Patch {
        file: "src/ggml-metal/ggml-metal-ops.cpp",
        anchor: "#include <cassert>",
        replacement: "#include <cassert>\n#include <exception>",
    },
    Patch {
        file: "src/ggml-metal/ggml-metal-ops.cpp",
        anchor: "int res = ggml_metal_op_encode_impl(ctx, idx);",
        replacement: r#"int res = 0;
    try {
        res = ggml_metal_op_encode_impl(ctx, idx);
    } catch (const std::exception & error) {
        GGML_LOG_ERROR("%s\n", error.what());
    }"#,
    },
    Patch {
        file: "src/ggml-metal/ggml-metal-context.m",
        anchor: "if (res == 0) {",
        replacement: "if (res == 0) {
                ctx->has_error = true;",
    },
    Patch {
        file: "src/ggml-metal/ggml-metal-context.m",
        anchor: "dispatch_apply(n_cb, ctx->d_queue, ctx->encode_async);",
        replacement: "dispatch_apply(n_cb, ctx->d_queue, ctx->encode_async);
        if (ctx->has_error) {
            return GGML_STATUS_FAILED;
        }",
    },
    // The hardware may have BF16 while the shader language, and so the library, does not.
    Patch {
        file: "src/ggml-metal/ggml-metal-device.m",
        anchor: "dev->library = ggml_metal_library_init(dev);",
        replacement: r#"dev->library = ggml_metal_library_init(dev);
                if (!dev->library || ![dev->library->fn_to_lib objectForKey:@"kernel_mul_mv_ext_bf16_f32_r1_5"]) {
                    dev->props.has_bfloat = false;
                }"#,
    },
    // Buffers are freed before this destructor runs, unless the GPU hangs; then the process should still end quietly.
    Patch {
        file: "src/ggml-metal/ggml-metal-device.m",
        anchor: "GGML_ASSERT([rsets->data count] == 0);",
        replacement: "",
    },
];

/// Asked for F32 sums, ggml converts F16 weights to F32 for every product. cuBLAS can sum them in F32 as they are.
const CUDA_SUMS_F16_IN_F32: &[Patch] = &[
    Patch {
        file: "src/ggml-cuda/ggml-cuda.cu",
        anchor: "} else if (prec == GGML_PREC_F32) {",
        replacement: "} else if (prec == GGML_PREC_F32 && compute_type != GGML_TYPE_F16) {",
    },
    Patch {
        file: "src/ggml-cuda/ggml-cuda.cu",
        anchor: "prefer_f32_output = cc == GGML_CUDA_CC_VOLTA || GGML_CUDA_CC_IS_RDNA4(cc) || GGML_CUDA_CC_IS_CDNA(cc);",
        replacement: "prefer_f32_output = true;",
    },
    // A product that is fused with its bias looks for the precision on the addition, and so would sum in F16.
    Patch {
        file: "src/ggml-cuda/mmvf.cu",
        anchor: "if (prec == GGML_PREC_DEFAULT) {",
        replacement: "if (prec == GGML_PREC_DEFAULT && false) {",
    },
];

/// With ggml's block sizes, our short rows and large copies take as long as the card needs to start their blocks.
const CUDA_BLOCK_SIZES: &[Patch] = &[
    Patch {
        file: "src/ggml-cuda/mmvf.cu",
        anchor: "int64_t max_block_size  = 256;",
        replacement: "int64_t max_block_size  = nrows > 4096 ? 64 : 256;",
    },
    Patch {
        file: "src/ggml-cuda/cpy.cuh",
        anchor: "#define CUDA_CPY_BLOCK_SIZE 64",
        replacement: "#define CUDA_CPY_BLOCK_SIZE 256",
    },
];
