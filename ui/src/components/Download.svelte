<!-- @component Starts, pauses and resumes the download of one model. -->
<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import { commands, type ModelSummary } from "../lib/bindings";
  import { size } from "../lib/format";
  import { models, titleOf } from "../state/models.svelte";

  const { model }: { model: ModelSummary } = $props();
  const running = $derived(models.downloads.has(model.name));
  const done = $derived(models.downloads.get(model.name) ?? model.downloaded);
  const begun = $derived(running || done > 0);
  const label = $derived(running ? t.common.pause : begun ? t.common.resume : t.models.download);
</script>

<div class="row">
  {#if begun}
    <div class="progress grow">
      <progress value={done} max={model.bytes} aria-label={titleOf(model)}></progress>
      <p class="hint one-line">{t.models.progress(size(done), size(model.bytes))}</p>
    </div>
  {/if}
  <button
    class={["button", { grow: !begun }]}
    aria-label={t.common.about(begun ? label : `${label} ${size(model.bytes)}`, titleOf(model))}
    onclick={() => (running ? commands.pauseDownload(model.name) : models.download(model))}
  >
    {label}
    {#if !begun}<span class="hint">{size(model.bytes)}</span>{/if}
  </button>
</div>

<style>
  .progress {
    min-width: 116px;
  }
  progress {
    margin: 6px 0 4px;
  }
  button.grow {
    flex: 1;
  }
</style>
