<script lang="ts">
  import { getCurrentWebview } from "@tauri-apps/api/webview";
  import { onMount } from "svelte";
  import { t } from "../i18n/index.svelte";
  import { openDropped } from "../state/actions";

  let hovering = $state(false);

  onMount(() => {
    void getCurrentWebview().onDragDropEvent(async ({ payload }) => {
      hovering = payload.type === "enter" || payload.type === "over";
      if (payload.type === "drop") for (const path of payload.paths) await openDropped(path);
    });
  });
</script>

{#if hovering}<div>{t.common.drop}</div>{/if}

<style>
  div {
    position: fixed;
    inset: 14px;
    display: grid;
    place-items: center;
    border: 2px dashed var(--accent);
    border-radius: 20px;
    background: var(--accent-soft);
    color: var(--accent);
    font-size: 18px;
    font-weight: 600;
    opacity: 0.95;
  }
</style>
