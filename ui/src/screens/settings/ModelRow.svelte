<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import Trash from "@lucide/svelte/icons/trash-2";
  import Dialog from "../../components/Dialog.svelte";
  import Download from "../../components/Download.svelte";
  import IconButton from "../../components/IconButton.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands, type ModelSummary } from "../../lib/bindings";
  import { models, titleOf } from "../../state/models.svelte";

  const { model }: { model: ModelSummary } = $props();
  const title = $derived(titleOf(model));
  const speaks = $derived(model.kind === "demo" || model.kind === "speech");
  let removing = $state(false);

  async function remove() {
    await commands.removeModel(model.name);
    removing = false;
    void models.refresh();
  }
</script>

<li class="row">
  <div class="grow">
    <h3 class="one-line">{title}</h3>
    <p class="hint">{t.models.about[model.name] ?? (model.name === title ? t.models.imported : model.name)}</p>
  </div>
  {#if model.removable && !models.downloads.has(model.name)}
    <IconButton icon={Trash} label={t.common.delete} subject={title} onclick={() => (removing = true)} />
  {/if}
  {#if !model.installed || models.downloads.has(model.name)}
    {#if model.downloadable}<Download {model} />{/if}
  {:else if model.active && models.failure && model.downloadable}
    <button class="button" onclick={() => models.download(model)}>{t.models.repair}</button>
  {:else if model.active && models.failure}
    <span class="failed">{t.engine.failed}</span>
  {:else if speaks && !model.active}
    <button
      class="button"
      aria-label={t.common.about(t.models.use, title)}
      onclick={() => models.change(() => commands.useModel(model.name))}
    >
      {t.models.use}
    </button>
  {:else}
    <span class="ready row"><Check size={15} />{speaks ? t.models.inUse : t.models.installed}</span>
  {/if}
  {#if removing}
    <Dialog
      title={t.models.removeTitle(title)}
      action={{ label: t.common.delete, run: remove }}
      onclose={() => (removing = false)}
    >
      <p>{t.models.removeBody}</p>
    </Dialog>
  {/if}
</li>

<style>
  li {
    padding: 12px 0;
    border-top: 1px solid var(--line);
    overflow-wrap: anywhere;
  }
  li:first-child {
    padding-top: 0;
    border: 0;
  }
  li:last-child {
    padding-bottom: 0;
  }
  h3 {
    font-size: 14px;
  }
  .ready {
    gap: 5px;
    color: var(--good);
    font-weight: 500;
    white-space: nowrap;
  }
  .failed {
    color: var(--bad);
    font-weight: 500;
    white-space: nowrap;
  }
</style>
