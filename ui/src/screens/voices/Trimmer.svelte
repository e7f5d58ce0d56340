<script lang="ts">
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import Lightbulb from "@lucide/svelte/icons/lightbulb";
  import PlayButton from "../../components/PlayButton.svelte";
  import Waveform from "../../components/Waveform.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands, type ClipDraft } from "../../lib/bindings";
  import { length } from "../../lib/format";
  import { player } from "../../state/player.svelte";

  const SOURCE = "clip";
  const SHORTEST_SECONDS = 1;

  const { clip, ontrim }: { clip: ClipDraft; ontrim: (start: number, end: number) => void } = $props();
  let start = $derived(clip.start);
  let end = $derived(clip.end);
  const onchange = () => ontrim(start, end);
</script>

<div class="trimmer">
  <div class="row">
    <PlayButton large source={SOURCE} onclick={() => player.toggle(SOURCE, commands.playClip)} />
    <div class="wave grow">
      <Waveform peaks={clip.peaks} lit={[(start + player.positionOf(SOURCE)) / clip.seconds, end / clip.seconds]} />
      <input
        type="range"
        max={clip.seconds}
        step="0.05"
        aria-label={t.clone.start}
        aria-valuetext={length(start)}
        {onchange}
        bind:value={() => start, (value) => (start = Math.max(0, Math.min(value, end - SHORTEST_SECONDS)))}
      />
      <input
        type="range"
        max={clip.seconds}
        step="0.05"
        aria-label={t.clone.end}
        aria-valuetext={length(end)}
        {onchange}
        bind:value={() => end, (value) => (end = Math.min(clip.seconds, Math.max(value, start + SHORTEST_SECONDS)))}
      />
    </div>
  </div>
  <p class="hint row"><span class="grow">{t.clone.trimHint}</span>{length(end - start)}</p>
</div>
<ul aria-live="polite">
  {#each clip.advice as { code, message } (code)}
    <li class="row"><Lightbulb size={16} />{t.advice[code] ?? message}</li>
  {:else}
    <li class="row good"><CircleCheck size={16} />{t.clone.good}</li>
  {/each}
</ul>

<style>
  .trimmer {
    padding: 14px 16px 10px;
    border-radius: var(--radius);
    background: var(--page);
  }
  .trimmer > div {
    gap: 16px;
  }
  .wave {
    position: relative;
    height: 64px;
  }
  p {
    margin: 8px 0 0 60px;
  }
  input {
    position: absolute;
    height: 100%;
    outline: none;
    pointer-events: none;
  }
  input::-webkit-slider-runnable-track {
    height: 100%;
    background: none;
  }
  input::-webkit-slider-thumb {
    width: 8px;
    height: 64px;
    margin: 0;
    border-radius: 4px;
    background: var(--ink);
    cursor: ew-resize;
    pointer-events: auto;
  }
  input:focus-visible::-webkit-slider-thumb {
    box-shadow:
      0 0 0 2px var(--page),
      0 0 0 4px var(--accent);
  }
  li {
    gap: 8px;
    color: var(--accent);
    font-size: 13px;
  }
  .good {
    color: var(--good);
  }
</style>
