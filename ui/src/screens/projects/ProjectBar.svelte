<script lang="ts">
  import AudioLines from "@lucide/svelte/icons/audio-lines";
  import Download from "@lucide/svelte/icons/download";
  import Pause from "@lucide/svelte/icons/pause";
  import Sliders from "@lucide/svelte/icons/sliders-horizontal";
  import IconButton from "../../components/IconButton.svelte";
  import { t } from "../../i18n/index.svelte";
  import type { ProjectView } from "../../lib/bindings";
  import { clock } from "../../lib/format";
  import { projects } from "../../state/projects.svelte";

  interface Props {
    project: ProjectView;
    failed: number;
    search: string;
    onlyFailed: boolean;
    onsettings: () => void;
  }
  let { project, failed, search = $bindable(), onlyFailed = $bindable(), onsettings }: Props = $props();

  const total = $derived(project.lines.length);
  const done = $derived(project.lines.filter(({ state }) => state.kind === "done" || state.kind === "skipped").length);
  const hasSpeech = $derived(project.lines.some(({ state }) => state.kind === "done"));
  const running = $derived(projects.running?.id === project.id ? projects.running : null);
  const label = $derived(
    !hasSpeech || done === total ? t.projects.run : done + failed === total ? t.projects.retry : t.common.resume,
  );
</script>

<div class="row">
  <button
    class={["run button", { primary: done < total }]}
    disabled={!running && (done === total || project.blocked !== null)}
    onclick={() => (running ? projects.pause() : projects.run(project.id))}
  >
    {#if running}<Pause size={14} fill="currentColor" />{t.common.pause}{:else}<AudioLines size={16} />{label}{/if}
  </button>
  <div class="status grow">
    <p class="hint row">
      <span class="grow one-line">{t.projects.progress(done, total)}</span>
      {#if running?.secondsLeft}{t.projects.left(clock(running.secondsLeft))}{/if}
    </p>
    <progress value={done} max={total} aria-label={t.projects.progress(done, total)}></progress>
  </div>
  {#if failed > 0}
    <button class="failed button quiet" aria-pressed={onlyFailed} onclick={() => (onlyFailed = !onlyFailed)}>
      {t.projects.failedCount(failed)}
    </button>
  {/if}
  <input type="search" aria-label={t.projects.search} placeholder={t.projects.search} bind:value={search} />
  <IconButton icon={Sliders} label={t.projects.settings} onclick={onsettings} />
  <button
    class={["button", { primary: done === total }]}
    disabled={!hasSpeech || project.blocked !== null}
    onclick={() => (projects.exporting = true)}
  >
    <Download size={16} />{t.common.export}
  </button>
</div>

<style>
  .run {
    min-width: 116px;
  }
  .status {
    margin: 0 8px 4px;
  }
  progress {
    margin-top: 3px;
  }
  .failed.button {
    background: var(--bad-soft);
    color: var(--bad);
  }
  .failed[aria-pressed="true"] {
    border-color: var(--bad);
  }
  input[type="search"] {
    width: clamp(130px, 15vw, 220px);
  }
</style>
