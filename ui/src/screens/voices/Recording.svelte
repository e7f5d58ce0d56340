<script lang="ts">
  import { onMount } from "svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands, type Failure } from "../../lib/bindings";
  import { clock } from "../../lib/format";
  import { asFailure } from "../../state/notices.svelte";

  const POLL_MS = 60;
  const LONGEST_SECONDS = 60;
  const METER_RANGE_DB = 60;

  const { onfull, onfailure }: { onfull: () => void; onfailure: (failure: Failure) => void } = $props();
  let level = $state({ peak: 0, seconds: 0 });
  const share = $derived(Math.max(0, 1 + (20 * Math.log10(level.peak)) / METER_RANGE_DB));

  onMount(() => {
    let shown = true;
    const timer = setInterval(async () => {
      try {
        level = await commands.recordingLevel();
        if (shown && level.seconds >= LONGEST_SECONDS) onfull();
      } catch (error) {
        if (shown) onfailure(asFailure(error));
      }
    }, POLL_MS);
    return () => {
      shown = false;
      clearInterval(timer);
    };
  });
</script>

<p class="hint">{t.clone.read}</p>
<blockquote>{t.clone.sentence}</blockquote>
<div class="row">
  <i></i>
  <span class="hint" role="timer">{clock(level.seconds)}</span>
  <progress class="grow" value={share} aria-label={t.clone.level}></progress>
</div>

<style>
  blockquote {
    padding: 22px 26px;
    border-radius: var(--radius);
    background: var(--page);
    font-size: 21px;
    line-height: 1.55;
  }
  i {
    width: 10px;
    height: 10px;
    border-radius: 50%;
    background: var(--bad);
  }
  progress::-webkit-progress-value {
    background: var(--good);
  }
</style>
