<script lang="ts">
  import Delivery from "../../components/Delivery.svelte";
  import Dialog from "../../components/Dialog.svelte";
  import Field from "../../components/Field.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands, type LineView, type ProjectView } from "../../lib/bindings";
  import { projects } from "../../state/projects.svelte";
  import { Task } from "../../state/task.svelte";

  interface Props {
    project: ProjectView;
    line: LineView;
    /** Moves on to another line, or closes with `null`. */
    onedit: (line: LineView | null) => void;
  }
  const { project, line, onedit }: Props = $props();
  const task = new Task();
  // svelte-ignore state_referenced_locally (the form starts from the line, then is the user's)
  const edit = $state({ text: line.text, voice: line.voice, instruction: line.instruction, speed: line.speed });

  const store = async () => projects.show(await commands.editLine(project.id, line.id, edit));

  async function save() {
    await store();
    onedit(null);
  }

  async function insert() {
    await store();
    const longer = await commands.insertLine(project.id, line.id);
    projects.show(longer);
    onedit(longer.lines[longer.lines.findIndex(({ id }) => id === line.id) + 1] ?? null);
  }

  async function remove() {
    await projects.removeLine(project.id, line.id);
    onedit(null);
  }
</script>

<Dialog
  title={t.projects.editLine(line.id)}
  action={{ label: t.common.save, run: save }}
  {task}
  onclose={() => onedit(null)}
>
  <Field label={t.common.text} hint={line.state.kind === "failed" ? line.state.reason : undefined}>
    <textarea rows="5" bind:value={edit.text}></textarea>
  </Field>
  <Delivery
    bind:voice={edit.voice}
    bind:instruction={edit.instruction}
    bind:speed={edit.speed}
    noVoice={t.projects.projectVoice}
  />
  {#snippet extra()}
    <button type="button" class="button quiet" onclick={() => task.run(insert)}>{t.projects.insert}</button>
    <button type="button" class="button quiet" disabled={project.lines.length === 1} onclick={() => task.run(remove)}>
      {t.common.delete}
    </button>
  {/snippet}
</Dialog>
