// Stands in for the parts of ggml's CUDA backend that ../CMakeLists.txt leaves out. cuBLAS takes their products.
#include "fattn.cuh"
#include "lightning-indexer.cuh"
#include "mmf.cuh"
#include "mmq.cuh"
#include "mmvq.cuh"

#define ABSENT { GGML_ABORT("%s is not in this module", __func__); }

using Context = ggml_backend_cuda_context;
using Source = const ggml_tensor *;

bool ggml_cuda_should_use_mmf(ggml_type, int, int, const int64_t *, const size_t *, int, bool) { return false; }
bool ggml_cuda_should_use_mmq(ggml_type, int, int64_t, int64_t) { return false; }
bool ggml_cuda_should_use_mmvq(ggml_type, int, int64_t) { return false; }
int get_mmvq_mmid_max_batch(ggml_type, int) { return 0; }
bool ggml_cuda_flash_attn_ext_supported(int, Source) { return false; }

void ggml_cuda_mul_mat_f(Context &, Source, Source, Source, ggml_tensor *) ABSENT
void ggml_cuda_mul_mat_q(Context &, Source, Source, Source, ggml_tensor *) ABSENT
void ggml_cuda_mul_mat_vec_q(Context &, Source, Source, Source, ggml_tensor *, const ggml_cuda_mm_fusion_args_host *) ABSENT
void ggml_cuda_flash_attn_ext(Context &, ggml_tensor *) ABSENT
size_t ggml_cuda_flash_attn_ext_get_alloc_size(int, Source) ABSENT
void ggml_cuda_lightning_indexer(Context &, ggml_tensor *) ABSENT
