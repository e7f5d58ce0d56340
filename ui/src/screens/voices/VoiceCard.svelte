<script lang="ts">
  import Pencil from "@lucide/svelte/icons/pencil";
  import Share from "@lucide/svelte/icons/share";
  import Trash from "@lucide/svelte/icons/trash-2";
  import Avatar from "../../components/Avatar.svelte";
  import IconButton from "../../components/IconButton.svelte";
  import PlayButton from "../../components/PlayButton.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands, type VoiceSummary } from "../../lib/bindings";
  import { length } from "../../lib/format";
  import { player } from "../../state/player.svelte";
  import { voices } from "../../state/voices.svelte";
  import EditVoice from "./EditVoice.svelte";

  const { voice }: { voice: VoiceSummary } = $props();
  const { name, damaged } = $derived(voice);
  const source = $derived(`voice:${name}`);
  let editing = $state(false);
</script>

<li class="voice card">
  <div class="row">
    <Avatar {name} />
    <div class="grow">
      <h3 class="one-line">{name}</h3>
      <p class="hint">{length(voice.seconds)}</p>
    </div>
    {#if !damaged}<button
        class="button small"
        aria-label={t.common.about(t.voices.use, name)}
        onclick={() => voices.speakWith(name)}
      >
        {t.voices.use}
      </button>{/if}
    {#if voice.hasClip}<PlayButton
        {source}
        subject={name}
        onclick={() => player.toggle(source, () => commands.playVoice(name))}
      />{/if}
  </div>
  <div class="row foot">
    <p class={["grow hint two-lines", { damaged }]}>{damaged ?? voice.transcript ?? t.voices.noTranscript}</p>
    {#if !voice.preset}
      <IconButton icon={Pencil} label={t.common.edit} subject={name} onclick={() => (editing = true)} />
      <IconButton icon={Share} label={t.common.export} subject={name} onclick={() => voices.export(name)} />
      <IconButton icon={Trash} label={t.common.delete} subject={name} onclick={() => voices.remove(name)} />
    {/if}
  </div>
  {#if editing}<EditVoice {voice} onclose={() => (editing = false)} />{/if}
</li>

<style>
  li {
    padding: 16px 16px 14px;
  }
  .foot {
    gap: 0;
    margin-top: 10px;
  }
  .foot p {
    margin-right: 8px;
  }
  .damaged {
    color: var(--bad);
  }
</style>
