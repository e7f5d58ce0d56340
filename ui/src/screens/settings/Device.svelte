<script lang="ts">
  import { onMount } from "svelte";
  import Alert from "../../components/Alert.svelte";
  import Spinner from "../../components/Spinner.svelte";
  import Field from "../../components/Field.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands } from "../../lib/bindings";
  import { models } from "../../state/models.svelte";
  import { attempt } from "../../state/notices.svelte";
  import { Task } from "../../state/task.svelte";
  import Section from "./Section.svelte";

  const DEVICES = { cpu: "CPU", metal: "Metal (Apple)", cuda: "CUDA (NVIDIA)", vulkan: "Vulkan" };
  let device = $state("auto");

  let report = $state("");
  const task = new Task();
  const examine = () => task.run(async () => (report = await commands.examine())).then(() => models.refresh());

  function choose(choice: string) {
    device = choice;
    void models.change(() => commands.chooseDevice(choice));
  }

  onMount(() => void attempt(async () => (device = (await commands.chosenDevice()) ?? "auto")));
</script>

<Section title={t.settings.device}>
  <div class="choice">
    <Field label={t.settings.runOn} hint={models.device ? t.settings.inUse(models.device) : undefined}>
      <select bind:value={() => device, choose}>
        <option value="auto">{t.common.automatic}</option>
        {#each Object.entries(DEVICES) as [choice, name] (choice)}<option value={choice}>{name}</option>{/each}
      </select>
    </Field>
    <button class="button" disabled={task.busy} onclick={examine}>
      {#if task.busy}<Spinner />{t.settings.checking}{:else}{t.settings.report}{/if}
    </button>
  </div>
  {#if task.failure}<Alert failure={task.failure} />{:else if report}<pre
      class="selectable"
      role="status">{report}</pre>{/if}
</Section>

<style>
  .choice {
    display: grid;
    grid-template-columns: 1fr auto;
    gap: 10px;
  }
  button {
    margin-top: 24px;
  }
  pre {
    padding: 12px 14px;
    border-radius: 10px;
    background: var(--page);
    font-size: 12px;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
