// ggml ends the process when a GPU fails, and its Vulkan backend throws. Under cosy_guard both become a result.
#include <cstdio>
#include <stdexcept>

static thread_local int guards = 0;

extern "C" void cosy_abort_or_unwind(const char * message) {
    if (guards > 0) {
        throw std::runtime_error(message);
    }
    std::fprintf(stderr, "%s\n", message);
}

extern "C" bool cosy_guard(void (*work)(void *), void * data, void (*log)(int, const char *, void *)) {
    struct Counted {
        Counted() { guards++; }
        ~Counted() { guards--; }
    } counted;
    try {
        work(data);
        return true;
    } catch (const std::exception & error) {
        const int level_error = 4;
        log(level_error, error.what(), nullptr);
        return false;
    }
}
