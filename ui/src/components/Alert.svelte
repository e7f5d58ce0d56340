<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import { t } from "../i18n/index.svelte";
  import type { Failure } from "../lib/bindings";

  const { failure }: { failure: Failure } = $props();
</script>

<div class="alert" role="alert">
  <CircleAlert size={17} />
  <div class="grow selectable">
    <p>{t.failures[failure.code]}</p>
    <p class="hint">{failure.message}</p>
  </div>
</div>

<style>
  .alert {
    display: flex;
    gap: 10px;
    padding: 11px 14px;
    border-radius: 10px;
    background: var(--bad-soft);
    color: var(--bad);
    font-weight: 500;
  }
  .alert > :global(svg) {
    margin-top: 2px;
  }
  .hint {
    max-height: 96px;
    overflow-y: auto;
    color: var(--ink);
    font-weight: 400;
    white-space: pre-line;
    overflow-wrap: anywhere;
  }
</style>
