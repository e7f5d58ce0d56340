<script lang="ts">
  import FileAudio from "@lucide/svelte/icons/file-music";
  import Mic from "@lucide/svelte/icons/mic";
  import { onDestroy, untrack } from "svelte";
  import Dialog from "../../components/Dialog.svelte";
  import Empty from "../../components/Empty.svelte";
  import Spinner from "../../components/Spinner.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands, type ClipDraft } from "../../lib/bindings";
  import { ask } from "../../lib/files";
  import { fileName } from "../../lib/format";
  import { sleep } from "../../lib/sleep";
  import { models } from "../../state/models.svelte";
  import { player } from "../../state/player.svelte";
  import { Task } from "../../state/task.svelte";
  import { voices } from "../../state/voices.svelte";
  import Recording from "./Recording.svelte";
  import Trimmer from "./Trimmer.svelte";
  import VoiceFields from "./VoiceFields.svelte";

  /** Arrow keys move a handle many times in a row; the clip is judged once they rest. */
  const TRIM_REST_MS = 400;

  const { path, onclose }: { path?: string; onclose: () => void } = $props();
  const task = new Task();
  let recording = $state(false);
  let clip = $state.raw<ClipDraft | null>(null);
  let name = $state("");
  let transcript = $state("");
  /** The last transcript that Cosy wrote. One that the user has corrected is never replaced by a trim. */
  let suggested = "";
  let trims = 0;

  function review(draft: ClipDraft, fresh: boolean) {
    clip = draft;
    if (fresh || transcript === suggested) transcript = suggested = draft.transcript ?? "";
  }

  async function open(file: string | null) {
    if (!file) return;
    await task.run(async () => review(await commands.openClip(file), true));
    name ||= clip ? fileName(file).replace(/\.[^.]*$/, "") : "";
  }

  async function record() {
    await player.stop();
    await task.run(() => commands.startRecording().then(() => (recording = true)));
  }

  async function finishRecording() {
    recording = false;
    review(await commands.finishRecording(t.clone.sentence), true);
  }

  async function trim(start: number, end: number) {
    const turn = ++trims;
    await task.run(async () => {
      await Promise.all([player.stop(), sleep(TRIM_REST_MS)]);
      if (turn !== trims) return;
      const draft = await commands.trimClip(start, end);
      if (turn === trims) review(draft, false);
    });
  }

  async function save() {
    await voices.added(await commands.saveVoice(name, transcript));
    onclose();
  }

  const action = $derived(
    recording ? { label: t.clone.done, run: finishRecording } : clip ? { label: t.clone.save, run: save } : undefined,
  );

  $effect(() => {
    const dropped = path;
    if (dropped) untrack(() => open(dropped));
  });
  onDestroy(() => void Promise.all([player.stop(), commands.discardClip()]));
</script>

<Dialog title={t.voices.add} {task} {action} {onclose}>
  {#if recording}
    <Recording
      onfull={() => task.run(finishRecording)}
      onfailure={(failure) => ([recording, task.failure] = [false, failure])}
    />
  {:else if clip}
    <Trimmer {clip} ontrim={trim} />
    <VoiceFields
      bind:name
      bind:transcript
      hint={models.canTranscribe ? undefined : `${t.voices.transcriptHint} ${t.voices.whisperHint}`}
    />
  {:else if task.busy}
    <p class="waiting row" role="status"><Spinner />{t.clone.listening}</p>
  {:else}
    <div class="columns">
      <Empty icon={FileAudio} title={t.clone.fileTitle} body={t.clone.fileBody}>
        <button type="button" class="button" onclick={async () => open(await ask.recording())}>{t.clone.choose}</button>
      </Empty>
      <Empty icon={Mic} title={t.clone.recordTitle} body={t.clone.recordBody}>
        <button type="button" class="button" onclick={record}>{t.clone.record}</button>
      </Empty>
    </div>
  {/if}
  {#snippet extra()}
    {#if clip}<button type="button" class="link" onclick={() => (clip = null)}>{t.clone.another}</button>{/if}
  {/snippet}
</Dialog>

<style>
  .waiting {
    justify-content: center;
    height: 220px;
    color: var(--muted);
  }
</style>
