<script lang="ts">
  import Dialog from "../../components/Dialog.svelte";
  import VoiceSelect from "../../components/VoiceSelect.svelte";
  import { t } from "../../i18n/index.svelte";
  import { ask } from "../../lib/files";
  import { preferences } from "../../state/preferences.svelte";
  import { speech } from "../../state/speech.svelte";

  const { onclose }: { onclose: () => void } = $props();
  let voice = $state(preferences.value.draft.voice);

  async function run() {
    const path = await ask.recording();
    if (path) void speech.convert(path, voice);
  }
</script>

<Dialog title={t.voices.convertTitle} action={{ label: t.voices.convertChoose, run }} {onclose}>
  <p>{t.voices.convertBody}</p>
  <VoiceSelect bind:value={voice} />
</Dialog>
