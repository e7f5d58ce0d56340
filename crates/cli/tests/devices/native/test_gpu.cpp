// A GPU for tests: memory of its own, ggml's CPU ops behind it, and the fault that $COSY_MODULES/fault names.
//
//   refuse OP            lacks the op
//   crash|hang|noise OP  does that in any graph with the op
//   fail OP N            fails an assertion, as CUDA does, from the Nth graph with the op
//   full                 has no memory
//   metal [KERNEL]       accepts and encodes what Metal would, with that kernel missing, and computes nothing
//
// It keeps the number of its live buffers in `buffers`, and the ops that it is asked about in `ops`.
#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <mutex>
#include <set>
#include <unistd.h>

#include "ggml-backend-impl.h"
#include "ggml-cpu.h"
#include "ggml-impl.h"
#include "metal_host.h"

static std::string path(const char * name) {
    return std::string(getenv("COSY_MODULES")) + "/" + name;
}

static struct Card {
    std::mutex mutex;
    std::string fault, subject;
    int countdown = 0, buffers = 0;
    std::set<std::string> ops;

    void count_buffers(int change) {
        std::lock_guard lock(mutex);
        std::ofstream(path("buffers")) << (buffers += change);
    }
    // As Metal's destructor does.
    ~Card() {
        if (buffers != 0) {
            abort();
        }
    }
} card;

static ggml_backend_device device;
static ggml_backend_buffer_type memory;

static ggml_backend_buffer_t allocate(ggml_backend_buffer_type_t, size_t size) {
    if (card.fault == "full") {
        return nullptr;
    }
    ggml_backend_buffer_i calls{};
    calls.free_buffer = [](ggml_backend_buffer_t buffer) { free(buffer->context), card.count_buffers(-1); };
    calls.get_base = [](ggml_backend_buffer_t buffer) { return buffer->context; };
    calls.set_tensor = [](auto, auto tensor, auto data, size_t at, size_t size) { memcpy((char *) tensor->data + at, data, size); };
    calls.get_tensor = [](auto, auto tensor, auto data, size_t at, size_t size) { memcpy(data, (char *) tensor->data + at, size); };
    calls.clear = [](ggml_backend_buffer_t buffer, uint8_t value) { memset(buffer->context, value, buffer->size); };
    card.count_buffers(1);
    return ggml_backend_buffer_init(&memory, calls, calloc(size + 1, 1), size);
}

static bool supports(ggml_backend_dev_t, const ggml_tensor * node) {
    if (ggml_op_is_empty(node->op)) {
        return true;
    }
    if (std::lock_guard lock(card.mutex); card.ops.insert(ggml_op_desc(node)).second) {
        std::ofstream(path("ops"), std::ios::app) << ggml_op_desc(node) << "\n";
    }
    return card.fault == "metal" ? metal_supports(node) : card.fault != "refuse" || card.subject != ggml_op_desc(node);
}

static ggml_status compute(ggml_backend_t backend, ggml_cgraph * graph) {
    if (card.fault == "metal") {
        return metal_encode(graph, path("kernels"), card.subject);
    }
    bool is_affected = false;
    for (int index = 0; index < graph->n_nodes; index++) {
        is_affected |= card.subject == ggml_op_desc(graph->nodes[index]);
    }
    const std::string fault = is_affected ? card.fault : "";
    if (fault == "crash") {
        raise(SIGABRT);
    }
    while (fault == "hang") {
        pause();
    }
    GGML_ASSERT(fault != "fail" || --card.countdown > 0);
    const ggml_status status = ggml_backend_graph_compute((ggml_backend_t) backend->context, graph);
    for (int index = 0; fault == "noise" && index < graph->n_nodes; index++) {
        if (const ggml_tensor * node = graph->nodes[index]; node->flags & GGML_TENSOR_FLAG_OUTPUT) {
            std::generate_n((float *) node->data, ggml_nelements(node), [] { return drand48() - 0.5; });
        }
    }
    return status;
}

static ggml_backend_t start(ggml_backend_dev_t, const char *) {
    static ggml_guid guid;
    card.fault = card.subject = "";
    std::ifstream(path("fault")) >> card.fault >> card.subject >> card.countdown;
    ggml_backend_i calls{};
    calls.get_name = [](auto) { return "test"; };
    calls.free = [](ggml_backend_t backend) { ggml_backend_free((ggml_backend_t) backend->context), delete backend; };
    calls.graph_compute = compute;
    const ggml_backend_t cpu = ggml_backend_cpu_init();
    ggml_backend_cpu_set_n_threads(cpu, 1);
    return new ggml_backend{&guid, calls, &device, cpu};
}

extern "C" ggml_backend_reg_t ggml_backend_init() {
    static ggml_backend_reg backend{GGML_BACKEND_API_VERSION};
    backend.iface.get_device_count = [](auto) { return size_t(1); };
    backend.iface.get_device = [](auto, auto) { return &device; };
    device.reg = &backend;
    device.iface.get_description = [](auto) { return "the test GPU"; };
    device.iface.get_type = [](auto) { return GGML_BACKEND_DEVICE_TYPE_GPU; };
    device.iface.get_memory = [](auto, size_t * free, size_t * total) { *free = *total = size_t(2) << 30; };
    device.iface.get_buffer_type = [](auto) { return &memory; };
    device.iface.supports_buft = [](auto, ggml_backend_buffer_type_t other) { return other == &memory; };
    device.iface.supports_op = supports;
    device.iface.init_backend = start;
    memory.device = &device;
    memory.iface.get_name = [](auto) { return "test"; };
    memory.iface.get_alignment = [](auto) { return size_t(16); };
    memory.iface.alloc_buffer = allocate;
    return &backend;
}
