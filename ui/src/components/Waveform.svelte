<script lang="ts">
  import { bars } from "../lib/waveform";

  interface Props {
    peaks: readonly number[];
    /** The share of the width that the peaks cover. The rest is still to come. */
    filled?: number;
    /** The stretch that is coloured, as shares of the width. */
    lit: [from: number, to: number];
  }
  const { peaks, filled = 1, lit }: Props = $props();
  let width = $state(0);
  const path = $derived(bars(peaks, width, filled));
</script>

<div bind:clientWidth={width} aria-hidden="true">
  <svg viewBox="0 0 {width} 100" preserveAspectRatio="none"><path d={path} /></svg>
  <svg
    class="lit"
    viewBox="0 0 {width} 100"
    preserveAspectRatio="none"
    style:clip-path="inset(0 {100 - lit[1] * 100}% 0 {lit[0] * 100}%)"
  >
    <path d={path} />
  </svg>
</div>

<style>
  div,
  svg {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
  }
  svg {
    stroke: var(--wave);
    stroke-width: 2;
  }
  .lit {
    stroke: var(--accent);
  }
</style>
