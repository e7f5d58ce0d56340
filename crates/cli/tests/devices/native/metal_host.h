// ggml-metal's own C++, run without a Mac: it decides on ops, fuses them and names their kernels as it would on an M1.
#pragma once

#include <string>

#include "ggml.h"

bool metal_supports(const ggml_tensor * node);

// Fails if a kernel is `removed`, or is not in the preprocessed shaders. Appends each one that it asks for to `log`.
ggml_status metal_encode(ggml_cgraph * graph, const std::string & log, const std::string & removed);

// Encodes a graph of PAD nodes, and runs the shader's own text on the grid that was dispatched.
void metal_run_pad(ggml_cgraph * graph);
