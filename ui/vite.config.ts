import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [svelte()],
  server: { port: 1420, strictPort: true },
  // The content security policy refuses data: addresses, so no asset may be inlined.
  build: { target: "safari16", assetsInlineLimit: 0, license: { fileName: "licences.md" } },
  test: { include: ["src/**/*.test.ts"] },
});
