<script lang="ts">
  import Check from "../../components/Check.svelte";
  import Dialog from "../../components/Dialog.svelte";
  import Field from "../../components/Field.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands, type ProjectExport, type ProjectView } from "../../lib/bindings";
  import { ask, EXPORT_FORMATS } from "../../lib/files";
  import { attempt, notices } from "../../state/notices.svelte";

  const { project, onclose }: { project: ProjectView; onclose: () => void } = $props();
  const choice = $state<ProjectExport>({
    files: true,
    track: false,
    subtitles: false,
    format: "wav",
    loudness: "unchanged",
    overwrite: false,
  });
  const unfinished = $derived(
    project.lines.filter(({ state }) => state.kind === "waiting" || state.kind === "failed").length,
  );

  async function run() {
    const folder = await ask.folder();
    if (!folder) return;
    const { files, waiting, overruns } = await commands.exportProject(project.id, choice, folder);
    notices.show({
      text: t.exporting.done(files) + (waiting > 0 ? t.exporting.leftOut(waiting) : ""),
      detail: overruns.length > 0 ? t.exporting.overruns(overruns.join(", ")) : undefined,
      action: { label: t.common.show, run: () => attempt(() => commands.showFolder(folder)) },
    });
    onclose();
  }

  function cancel() {
    void commands.cancelExport();
    onclose();
  }
</script>

<Dialog
  title={t.exporting.title}
  action={{ label: t.exporting.choose, run, disabled: !choice.files && !choice.track && !choice.subtitles }}
  onclose={cancel}
>
  <Check label={t.exporting.files} hint={t.exporting.filesHint} bind:checked={choice.files} />
  <Check label={t.exporting.track} hint={t.exporting.trackHint} bind:checked={choice.track} />
  <Check label={t.exporting.subtitles} hint={t.exporting.subtitlesHint} bind:checked={choice.subtitles} />
  <div class="columns">
    <Field label={t.exporting.format}>
      <select bind:value={choice.format}>
        {#each EXPORT_FORMATS as format (format)}<option value={format}>{format.toUpperCase()}</option>{/each}
      </select>
    </Field>
    <Field label={t.exporting.loudness}>
      <select bind:value={choice.loudness}>
        {#each Object.entries(t.exporting.levels) as [level, name] (level)}<option value={level}>{name}</option>{/each}
      </select>
    </Field>
  </div>
  <details>
    <summary>{t.common.more}</summary>
    <Check label={t.exporting.overwrite} bind:checked={choice.overwrite} />
  </details>
  {#if unfinished > 0}<p class="hint">{t.exporting.unfinished(unfinished)}</p>{/if}
</Dialog>
