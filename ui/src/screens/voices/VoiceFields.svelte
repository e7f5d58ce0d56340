<script lang="ts">
  import Field from "../../components/Field.svelte";
  import { t } from "../../i18n/index.svelte";

  let {
    name = $bindable(),
    transcript = $bindable(),
    hint,
  }: { name: string; transcript: string; hint?: string } = $props();
</script>

<Field label={t.common.name}><input required bind:value={name} {@attach (input) => input.select()} /></Field>
<Field label={t.voices.transcript} hint={hint ?? t.voices.transcriptHint}>
  <textarea rows="2" bind:value={transcript}></textarea>
</Field>
