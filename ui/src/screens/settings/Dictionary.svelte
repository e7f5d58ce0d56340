<script lang="ts">
  import Pencil from "@lucide/svelte/icons/pencil";
  import Trash from "@lucide/svelte/icons/trash-2";
  import { onMount } from "svelte";
  import Alert from "../../components/Alert.svelte";
  import Field from "../../components/Field.svelte";
  import IconButton from "../../components/IconButton.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands, type Pronunciation } from "../../lib/bindings";
  import { notices } from "../../state/notices.svelte";
  import { Task } from "../../state/task.svelte";
  import Section from "./Section.svelte";

  const task = new Task();
  let entries = $state.raw<Pronunciation[]>([]);
  let typed = $state({ word: "", pronunciation: "" });
  const refresh = async () => (entries = await commands.dictionary());
  const set = ({ word, pronunciation }: Pronunciation) => commands.setPronunciation(word, pronunciation).then(refresh);

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    void task.run(() => set(typed).then(() => (typed = { word: "", pronunciation: "" })));
  }

  async function remove(entry: Pronunciation) {
    await commands.removePronunciation(entry.word).then(refresh);
    notices.deleted(entry.word, () => set(entry));
  }

  onMount(() => void task.run(refresh));
</script>

<Section title={t.settings.dictionary}>
  <p class="hint">{t.settings.dictionaryHint}</p>
  <form {onsubmit}>
    <Field label={t.settings.word}><input required placeholder="Nginx" bind:value={typed.word} /></Field>
    <Field label={t.settings.pronunciation}>
      <input required placeholder="engine ex" bind:value={typed.pronunciation} />
    </Field>
    <button class="button">{t.common.save}</button>
  </form>
  {#if task.failure}<Alert failure={task.failure} />{/if}
  {#if entries.length > 0}
    <ul>
      {#each entries as entry (entry)}
        <li class="row selectable">
          <b class="grow one-line">{entry.word}</b>
          <span class="grow one-line">{entry.pronunciation}</span>
          <IconButton icon={Pencil} label={t.common.edit} subject={entry.word} onclick={() => (typed = { ...entry })} />
          <IconButton
            icon={Trash}
            label={t.common.delete}
            subject={entry.word}
            onclick={() => task.run(() => remove(entry))}
          />
        </li>
      {/each}
    </ul>
  {/if}
</Section>

<style>
  form {
    display: grid;
    grid-template-columns: 1fr 1fr auto;
    align-items: end;
    gap: 10px;
  }
  li {
    padding: 4px 0 4px 12px;
    border-top: 1px solid var(--line);
  }
  b {
    font-weight: 500;
  }
</style>
