<script lang="ts">
  import Delivery from "../../components/Delivery.svelte";
  import Page from "../../components/Page.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands } from "../../lib/bindings";
  import { models } from "../../state/models.svelte";
  import { preferences } from "../../state/preferences.svelte";
  import { projects } from "../../state/projects.svelte";
  import Editor from "./Editor.svelte";
  import Options from "./Options.svelte";
  import Takes from "./Takes.svelte";
  import Transport from "./Transport.svelte";

  const draft = $derived(preferences.value.draft);
  const voice = $derived(draft.voice);

  // While the user types, the model gets to know the voice. If that fails, speaking will say why.
  $effect(() => {
    if (models.device && !projects.running) commands.prepareVoice(voice).catch(() => {});
  });
</script>

<Page title={t.screens.speak}>
  <div class="layout">
    <div class="compose stack">
      <Delivery bind:voice={draft.voice} bind:instruction={draft.instruction} bind:speed={draft.speed} />
      <Editor />
      <Options />
    </div>
    <Takes />
  </div>
  <Transport />
</Page>

<style>
  .layout {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr) clamp(220px, 22vw, 320px);
    gap: var(--gutter);
    min-height: 0;
  }
  .compose {
    gap: 12px;
  }
  .compose > :global(input) {
    flex: none;
  }
</style>
