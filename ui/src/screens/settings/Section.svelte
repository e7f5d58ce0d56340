<script lang="ts">
  import type { Snippet } from "svelte";

  const { title, children }: { title: string; children: Snippet } = $props();
</script>

<section aria-label={title}>
  <h2>{title}</h2>
  <div class="card stack">{@render children()}</div>
</section>

<style>
  h2 {
    margin-bottom: 8px;
  }
  div {
    padding: 18px 20px;
  }
</style>
