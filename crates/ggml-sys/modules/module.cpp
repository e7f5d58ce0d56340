// A module's entry point. Its copy of ggml's core is its own, so it is told here where messages and failures go.
#include "ggml-backend.h"

// Equal to MODULE_VERSION in the ggml crate. Raise both with ggml's version.
constexpr int MODULE_VERSION = 1;

extern "C" {
GGML_BACKEND_API ggml_backend_reg_t ggml_backend_init();
GGML_BACKEND_API ggml_backend_reg_t cosy_module_open(int, ggml_log_callback, ggml_abort_callback_t);
}

ggml_backend_reg_t cosy_module_open(int version, ggml_log_callback log, ggml_abort_callback_t abort) {
    if (version != MODULE_VERSION) {
        log(GGML_LOG_LEVEL_ERROR, "it belongs to another version of Cosy", nullptr);
        return nullptr;
    }
    ggml_time_init();
    ggml_log_set(log, nullptr);
    ggml_set_abort_callback(abort);
    return ggml_backend_init();
}
