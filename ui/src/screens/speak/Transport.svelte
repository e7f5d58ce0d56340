<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import PlayButton from "../../components/PlayButton.svelte";
  import Spinner from "../../components/Spinner.svelte";
  import Waveform from "../../components/Waveform.svelte";
  import { t } from "../../i18n/index.svelte";
  import { clock } from "../../lib/format";
  import { player } from "../../state/player.svelte";
  import { speech } from "../../state/speech.svelte";

  const { shown, growing, sentence, source } = $derived(speech);
  const seconds = $derived(shown?.seconds ?? 0);
  const total = $derived(Math.max(seconds, growing?.expectedSeconds ?? 0, 0.1));
  const position = $derived(player.positionOf(source));
  const playable = $derived(growing ? player.source === source : shown !== null);
  const caption = $derived.by(() => {
    if (!shown) return t.speak.idle;
    if (seconds === 0) return t.speak.preparing;
    if (growing && playable && player.state === "buffering") return t.speak.buffering;
    return sentence ? shown.text.slice(sentence.from, sentence.to) : shown.text.slice(0, 300);
  });
</script>

<section class="transport card row" aria-label={t.speak.player} aria-busy={growing !== null}>
  <PlayButton large {source} disabled={!playable} onclick={() => speech.toggle()} />
  <div class="grow">
    <div class="hint row">
      {#if growing}<Spinner size={12} />{/if}
      <span class="grow one-line">{caption}</span>
      {#if shown}<span class="time">{clock(position)} / {clock(Math.round(seconds))}</span>{/if}
    </div>
    <div class="wave">
      <Waveform peaks={shown?.peaks ?? []} filled={seconds / total} lit={[0, position / total]} />
      <input
        type="range"
        max={total}
        step="any"
        value={position}
        disabled={!playable}
        aria-label={t.speak.position}
        aria-valuetext={clock(position)}
        oninput={(event) => speech.seek(event.currentTarget.valueAsNumber)}
      />
    </div>
  </div>
  <button class="button" disabled={!shown || growing !== null} onclick={() => speech.export()}>
    <Download size={16} />{t.common.export}
  </button>
</section>

<style>
  section {
    flex: none;
    gap: 18px;
    padding: 12px 18px;
  }
  .hint {
    gap: 7px;
  }
  .wave {
    position: relative;
    height: clamp(36px, 6vh, 56px);
    margin-top: 2px;
  }
  input {
    position: absolute;
    height: 100%;
    cursor: pointer;
  }
  input::-webkit-slider-runnable-track {
    background: none;
  }
  input::-webkit-slider-thumb {
    width: 1px;
    background: none;
    box-shadow: none;
  }
</style>
