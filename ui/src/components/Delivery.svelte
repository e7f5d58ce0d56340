<!-- @component The voice, style and speed of some speech. -->
<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import { STYLES, styleOf, type Style } from "../lib/prompts";
  import Field from "./Field.svelte";
  import VoiceSelect from "./VoiceSelect.svelte";

  interface Props {
    voice: string | null;
    instruction: string;
    speed: number;
    noVoice?: string;
  }
  let { voice = $bindable(), instruction = $bindable(), speed = $bindable(), noVoice }: Props = $props();
  let writing = $state(false);
  const style = $derived(writing && !instruction ? "custom" : styleOf(instruction));
  const choices = [...Object.keys(STYLES), "custom"] as (Style | "custom")[];

  function choose(choice: Style | "custom") {
    writing = choice === "custom";
    instruction = choice === "custom" ? "" : STYLES[choice];
  }
</script>

<div class="columns">
  <VoiceSelect bind:value={voice} unset={noVoice} />
  <Field label={t.speak.style}>
    <select bind:value={() => style, choose}>
      {#each choices as choice (choice)}<option value={choice}>{t.styles[choice]}</option>{/each}
    </select>
  </Field>
  <Field label={t.speak.speed} value="{speed.toFixed(2)}×">
    <input type="range" min={Math.min(0.5, speed)} max={Math.max(2, speed)} step="0.05" bind:value={speed} />
  </Field>
</div>
{#if style === "custom"}
  <input
    aria-label={t.speak.instruction}
    placeholder={t.speak.instructionHint}
    bind:value={instruction}
    oninput={() => (writing = true)}
  />
{/if}
