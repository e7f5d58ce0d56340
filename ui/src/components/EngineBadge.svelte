<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import { models, titleOf } from "../state/models.svelte";
  import { navigation } from "../state/navigation.svelte";
  import Spinner from "./Spinner.svelte";
</script>

<button class="badge row" title={t.engine.label} onclick={() => (navigation.screen = "settings")}>
  <span class="unseen">{t.engine.label}</span>
  {#if models.device || models.failure}<i class={{ failed: models.failure }}></i>{:else}<Spinner size={12} />{/if}
  {#if models.active}<b class="one-line">{titleOf(models.active)}</b>{/if}
  <span class="one-line" role="status">{models.failure ? t.engine.failed : (models.device ?? t.engine.loading)}</span>
</button>

<style>
  button {
    gap: 7px;
    max-width: 45%;
    height: 30px;
    padding: 0 12px;
    border: 1px solid var(--line);
    border-radius: 15px;
    color: var(--muted);
    font-size: 12.5px;
  }
  button:hover {
    background: var(--hover);
  }
  b {
    flex: none;
    max-width: 180px;
    color: var(--ink);
    font-weight: 500;
  }
  i {
    flex: none;
    width: 7px;
    height: 7px;
    border-radius: 50%;
    background: var(--good);
  }
  .failed {
    background: var(--bad);
  }
</style>
