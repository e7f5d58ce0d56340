// What the C compiler makes of the types that src/lib.rs mirrors; tests/layout.rs compares the two.
#include <stddef.h>
#include "ggml.h"

const size_t cosy_ggml_layout[] = {
    sizeof(struct ggml_tensor),
    offsetof(struct ggml_tensor, ne),
    offsetof(struct ggml_tensor, nb),
    offsetof(struct ggml_tensor, src),
    offsetof(struct ggml_tensor, data),
    sizeof(struct ggml_type_traits),
    offsetof(struct ggml_type_traits, to_float),
    sizeof(struct ggml_threadpool_params),
    offsetof(struct ggml_threadpool_params, poll),
    sizeof(struct ggml_init_params),
    GGML_TYPE_COUNT,
    GGML_PREC_F32,
};
