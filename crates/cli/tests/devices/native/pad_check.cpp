// Metal's PAD against the CPU's, on random shapes with padding at both ends of every axis. Prints how many agreed.
#include <cstdio>
#include <random>
#include <vector>

#include "ggml-alloc.h"
#include "ggml-cpu.h"
#include "metal_host.h"

int main() {
    std::mt19937 random(1);
    const auto below = [&](int limit) { return int(random() % limit); };
    const ggml_backend_t cpu = ggml_backend_cpu_init();
    ggml_backend_cpu_set_n_threads(cpu, 1);
    int agreed = 0;
    for (int round = 0; round < 200; round++) {
        ggml_context * context = ggml_init({1 << 20, nullptr, true});
        // The kernel splits rows at 1024 values.
        const int width = 1 + below(round % 8 ? 90 : 2200);
        ggml_tensor * x = ggml_new_tensor_4d(context, GGML_TYPE_F32, width, 1 + below(9), 1 + below(3), 1 + below(2));
        ggml_tensor * y = ggml_pad_ext(context, x, below(40), below(4), 1 + below(30), below(4), below(3), below(2), below(2), below(2));
        ggml_cgraph * graph = ggml_new_graph(context);
        ggml_build_forward_expand(graph, y);
        const ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors(context, cpu);
        float *input = (float *) x->data, *output = (float *) y->data;
        for (int64_t index = 0; index < ggml_nelements(x); index++) {
            input[index] = 1 + below(1 << 20);
        }

        ggml_backend_graph_compute(cpu, graph);
        const std::vector<float> expected(output, output + ggml_nelements(y));
        std::fill_n(output, expected.size(), -1.0f);
        metal_run_pad(graph);
        agreed += metal_supports(y) && std::equal(expected.begin(), expected.end(), output);
        ggml_backend_buffer_free(buffer);
        ggml_free(context);
    }
    std::printf("%d", agreed);
}
