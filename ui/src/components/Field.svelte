<script lang="ts">
  import type { Snippet } from "svelte";

  const { label, value, hint, children }: { label: string; value?: string; hint?: string; children: Snippet } =
    $props();
</script>

<label>
  <span class="caption hint">
    {label}{#if value}<span aria-hidden="true">{value}</span>{/if}
  </span>
  {@render children()}
  {#if hint}<span class="hint">{hint}</span>{/if}
</label>

<style>
  label {
    display: flex;
    flex-direction: column;
    gap: 5px;
    min-width: 0;
  }
  .caption {
    display: flex;
    justify-content: space-between;
    font-weight: 500;
    overflow-wrap: anywhere;
  }
</style>
