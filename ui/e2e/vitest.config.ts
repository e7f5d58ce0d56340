import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["e2e/*.test.ts"],
    // One window at a time: playback must not be starved by another test's model.
    fileParallelism: false,
    // Generous, because these tests check what happens and never how fast.
    testTimeout: 300_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 120_000, interval: 100 } },
  },
});
