<script lang="ts">
  import Dialog from "../../components/Dialog.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands, type VoiceSummary } from "../../lib/bindings";
  import { preferences } from "../../state/preferences.svelte";
  import { voices } from "../../state/voices.svelte";
  import VoiceFields from "./VoiceFields.svelte";

  const { voice, onclose }: { voice: VoiceSummary; onclose: () => void } = $props();
  let name = $derived(voice.name);
  let transcript = $derived(voice.transcript ?? "");

  async function run() {
    const renamed = await commands.editVoice(voice.name, name, transcript);
    if (preferences.value.draft.voice === voice.name) preferences.value.draft.voice = renamed;
    onclose();
    await voices.refresh();
  }
</script>

<Dialog title={t.voices.editTitle} action={{ label: t.common.save, run }} {onclose}>
  <VoiceFields bind:name bind:transcript />
</Dialog>
