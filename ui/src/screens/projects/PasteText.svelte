<script lang="ts">
  import Dialog from "../../components/Dialog.svelte";
  import Field from "../../components/Field.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands } from "../../lib/bindings";
  import { projects } from "../../state/projects.svelte";

  const { onclose }: { onclose: () => void } = $props();
  let title = $state("");
  let text = $state("");
  const run = async () => projects.show(await commands.pasteProject(title.trim() || t.projects.untitled, text));
</script>

<Dialog title={t.projects.paste} action={{ label: t.projects.create, run, disabled: !text.trim() }} {onclose}>
  <Field label={t.projects.title}><input placeholder={t.projects.untitled} bind:value={title} /></Field>
  <Field label={t.common.text} hint={t.projects.pasteHint}><textarea rows="9" bind:value={text}></textarea></Field>
</Dialog>
