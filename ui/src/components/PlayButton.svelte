<script lang="ts">
  import Pause from "@lucide/svelte/icons/pause";
  import Play from "@lucide/svelte/icons/play";
  import type { HTMLButtonAttributes } from "svelte/elements";
  import { t } from "../i18n/index.svelte";
  import { player } from "../state/player.svelte";

  const {
    source,
    subject,
    large = false,
    ...rest
  }: HTMLButtonAttributes & { source: string; subject?: string; large?: boolean } = $props();
  const playing = $derived(player.isPlaying(source));
  const label = $derived(playing ? t.common.pause : t.common.play);
  const Icon = $derived(playing ? Pause : Play);
</script>

<button
  type="button"
  class={{ large }}
  title={label}
  aria-label={subject ? t.common.about(label, subject) : label}
  {...rest}
>
  <Icon size={large ? 18 : 12} fill="currentColor" />
</button>

<style>
  button {
    display: grid;
    flex: none;
    place-items: center;
    width: 30px;
    height: 30px;
    border-radius: 50%;
    background: var(--accent-soft);
    color: var(--accent);
  }
  .large {
    width: 44px;
    height: 44px;
    background: var(--ink);
    color: var(--card);
  }
  .large:disabled {
    opacity: 0.2;
  }
</style>
