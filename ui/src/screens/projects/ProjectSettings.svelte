<script lang="ts">
  import Check from "../../components/Check.svelte";
  import Delivery from "../../components/Delivery.svelte";
  import Dialog from "../../components/Dialog.svelte";
  import Field from "../../components/Field.svelte";
  import VoiceSelect from "../../components/VoiceSelect.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands, type ProjectView } from "../../lib/bindings";
  import { models } from "../../state/models.svelte";
  import { projects } from "../../state/projects.svelte";

  const { project, onclose }: { project: ProjectView; onclose: () => void } = $props();
  // svelte-ignore state_referenced_locally (the form starts from the project, then is the user's)
  const settings = $state(structuredClone(project.settings));

  async function run() {
    projects.show(await commands.configureProject(project.id, settings));
    onclose();
  }
</script>

<Dialog title={t.projects.settings} action={{ label: t.common.save, run }} {onclose}>
  <Field label={t.projects.title}><input required bind:value={settings.title} /></Field>
  <Delivery bind:voice={settings.voice} bind:instruction={settings.instruction} bind:speed={settings.speed} />
  {#if settings.cast.length > 0}
    <h3>{t.projects.cast}</h3>
    <div class="cast">
      {#each settings.cast as role (role.name)}<VoiceSelect
          label={role.name}
          unset={t.common.automatic}
          bind:value={role.voice}
        />{/each}
    </div>
  {/if}
  <Check
    label={t.projects.verify}
    hint={models.canTranscribe ? undefined : t.projects.verifyHint}
    disabled={!models.canTranscribe && !settings.verify}
    bind:checked={settings.verify}
  />
</Dialog>

<style>
  .cast {
    display: grid;
    grid-template-columns: repeat(3, 1fr);
    gap: 14px;
    margin-top: -8px;
  }
</style>
