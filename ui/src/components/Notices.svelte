<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import X from "@lucide/svelte/icons/x";
  import { t } from "../i18n/index.svelte";
  import { notices, type Notice } from "../state/notices.svelte";
  import IconButton from "./IconButton.svelte";

  function act(notice: Notice) {
    notices.close(notice);
    notice.action?.run();
  }
</script>

<div class="notices" aria-live="polite">
  {#each notices.shown as notice (notice)}
    <div class={["notice card row", { failed: notice.failed }]} role={notice.failed ? "alert" : "status"}>
      {#if notice.failed}<span class="icon"><CircleAlert size={18} /></span>{/if}
      <div class="grow selectable">
        <p>{notice.text}</p>
        {#if notice.folded}
          <details>
            <summary>{t.common.details}</summary>
            <p class="hint">{notice.detail}</p>
          </details>
        {:else if notice.detail}<p class="hint">{notice.detail}</p>{/if}
      </div>
      {#if notice.action}<button class="link" onclick={() => act(notice)}>{notice.action.label}</button>{/if}
      <IconButton icon={X} label={t.common.close} onclick={() => notices.close(notice)} />
    </div>
  {/each}
</div>

<style>
  .notices {
    position: fixed;
    top: 14px;
    left: 50%;
    display: grid;
    justify-items: center;
    gap: 8px;
    width: 540px;
    translate: -50%;
    pointer-events: none;
  }
  .notice {
    gap: 12px;
    padding: 8px 8px 8px 16px;
    border-color: var(--line-strong);
    box-shadow: var(--lifted);
    font-weight: 500;
    overflow-wrap: anywhere;
    pointer-events: auto;
  }
  .failed {
    width: 100%;
    padding-block: 12px;
    background: var(--bad-soft);
  }
  .icon {
    display: flex;
    color: var(--bad);
  }
  .hint {
    max-height: 150px;
    overflow-y: auto;
    font-weight: 400;
    white-space: pre-line;
  }
</style>
