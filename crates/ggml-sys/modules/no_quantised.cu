// Stands in for ggml's quantised CUDA products, which CMakeLists.txt leaves out.
#include "mmq.cuh"
#include "mmvq.cuh"

#define ABSENT { GGML_ABORT("%s is not in this module", __func__); }

using Context = ggml_backend_cuda_context;
using Source = const ggml_tensor *;

bool ggml_cuda_should_use_mmq(ggml_type, int, int64_t, int64_t) { return false; }
bool ggml_cuda_should_use_mmvq(ggml_type, int, int64_t) { return false; }
int get_mmvq_mmid_max_batch(ggml_type, int) { return 0; }
void ggml_cuda_mul_mat_q(Context &, Source, Source, Source, ggml_tensor *) ABSENT
void ggml_cuda_mul_mat_vec_q(Context &, Source, Source, Source, ggml_tensor *, const ggml_cuda_mm_fusion_args_host *) ABSENT
