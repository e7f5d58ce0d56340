<script lang="ts">
  import Alert from "../../components/Alert.svelte";
  import { t } from "../../i18n/index.svelte";
  import { ask } from "../../lib/files";
  import { models } from "../../state/models.svelte";
  import ModelRow from "./ModelRow.svelte";
  import Section from "./Section.svelte";

  const speaking = $derived(models.all.filter(({ kind }) => kind === "demo" || kind === "speech"));
  const helpers = $derived(models.all.filter((model) => !speaking.includes(model)));
</script>

<Section title={t.models.title}>
  {#if models.failure}<Alert failure={models.failure} />{/if}
  <ul>
    {#each speaking as model (model.name)}<ModelRow {model} />{/each}
  </ul>
  <div class="row">
    <button class="button" onclick={() => models.open(ask.folder)}>{t.models.openFolder}</button>
    <button class="button" onclick={() => models.open(ask.modelFile)}>{t.models.openFile}</button>
  </div>
</Section>
<Section title={t.models.helpers}>
  <ul>
    {#each helpers as model (model.name)}<ModelRow {model} />{/each}
  </ul>
</Section>
