//! Our edits to ggml. Each is anchored on exact text, so that an upgrade which moves it fails the build.

use crate::Result;

pub struct Patch {
    pub file: &'static str,
    anchor: &'static str,
    replacement: &'static str,
}

impl Patch {
    pub fn apply(&self, source: &str) -> Result<String> {
        match source.matches(self.anchor).count() {
            1 => Ok(source.replace(self.anchor, self.replacement)),
            count => Err(format!("{} has {count} copies of the patch anchor:\n{}", self.file, self.anchor).into()),
        }
    }
}

pub const ALL: &[Patch] = &[YIELD_AT_BARRIER, PLAN_EVERY_GRAPH];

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
