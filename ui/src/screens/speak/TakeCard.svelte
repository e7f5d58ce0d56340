<script lang="ts">
  import Trash from "@lucide/svelte/icons/trash-2";
  import Undo from "@lucide/svelte/icons/undo-2";
  import IconButton from "../../components/IconButton.svelte";
  import PlayButton from "../../components/PlayButton.svelte";
  import { t } from "../../i18n/index.svelte";
  import type { Take } from "../../lib/bindings";
  import { length, moment } from "../../lib/format";
  import { styleOf } from "../../lib/prompts";
  import { sourceOf, speech } from "../../state/speech.svelte";

  const { take }: { take: Take } = $props();
  const { voice, instruction, speed, seed } = $derived(take.request);
  const subject = $derived(take.request.text.slice(0, 160));
  const style = $derived(styleOf(instruction));
  const manner = $derived([
    voice,
    style === "custom" ? instruction : instruction && t.styles[style],
    speed !== 1 && `${speed}×`,
    length(take.seconds),
  ]);
  const selected = $derived(speech.source === sourceOf(take));
</script>

<li class="take" aria-current={selected} title="{moment(take.created, t.code)} · {take.model}">
  <button class="two-lines" onclick={() => (speech.selected = take)}>{subject}</button>
  <div class="row">
    <PlayButton source={sourceOf(take)} {subject} onclick={() => speech.toggle(take)} />
    <div class="facts grow hint">
      <p class="one-line">{manner.filter(Boolean).join(" · ")}</p>
      <p class="one-line">{seed === null ? t.takes.converted : t.takes.seed(seed)}</p>
    </div>
    {#if seed !== null}<IconButton
        icon={Undo}
        label={t.takes.restore}
        {subject}
        onclick={() => speech.restore(take)}
      />{/if}
    <IconButton icon={Trash} label={t.common.delete} {subject} onclick={() => speech.remove(take)} />
  </div>
</li>

<style>
  li {
    padding: 10px 4px 10px 12px;
    border: 1px solid var(--line);
    border-radius: 12px;
  }
  li[aria-current="true"] {
    border-color: var(--line-strong);
    background: var(--card);
  }
  button {
    width: 100%;
    max-height: 3em;
    margin-bottom: 8px;
    padding-right: 8px;
    font-size: 13.5px;
    text-align: start;
  }
  .row {
    gap: 0;
  }
  .facts {
    margin-left: 8px;
    font-size: 11.5px;
    line-height: 1.35;
  }
</style>
