<script lang="ts">
  import type { Snippet } from "svelte";
  import EngineBadge from "./EngineBadge.svelte";

  const { title, before, children }: { title: string; before?: Snippet; children: Snippet } = $props();
</script>

<main>
  <header class="row">
    {@render before?.()}
    <h1 class="grow one-line">{title}</h1>
    <EngineBadge />
  </header>
  <div class="stack">{@render children()}</div>
</main>

<style>
  main {
    display: grid;
    grid-template: 76px minmax(0, 1fr) / minmax(0, 1fr);
  }
  header {
    padding: 0 var(--gutter);
  }
  div {
    padding: 4px var(--gutter) var(--gutter);
    overflow-y: auto;
  }
</style>
