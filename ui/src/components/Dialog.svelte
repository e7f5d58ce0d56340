<script lang="ts">
  import type { Snippet } from "svelte";
  import { t } from "../i18n/index.svelte";
  import { Task } from "../state/task.svelte";
  import Alert from "./Alert.svelte";
  import Spinner from "./Spinner.svelte";

  interface Props {
    title: string;
    /** The main button. A failure of its work is shown in the dialog, which stays open. */
    action?: { label: string; run: () => Promise<unknown>; disabled?: boolean };
    task?: Task;
    onclose: () => void;
    /** Lesser buttons, at the start of the footer. */
    extra?: Snippet;
    children: Snippet;
  }
  const { title, action, task = new Task(), onclose, extra, children }: Props = $props();
  const id = $props.id();

  function modal(dialog: HTMLDialogElement) {
    const opener = document.activeElement as HTMLElement | null;
    dialog.showModal();
    return () => queueMicrotask(() => opener?.focus());
  }

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    if (action && !task.busy) void task.run(action.run);
  }
</script>

<dialog class="card" aria-labelledby={id} {onclose} {@attach modal}>
  <form {onsubmit}>
    <h2 {id}>{title}</h2>
    <div class="body stack">{@render children()}</div>
    {#if task.failure}<div class="failure"><Alert failure={task.failure} /></div>{/if}
    <footer class="row">
      <div class="row grow">{@render extra?.()}</div>
      <button type="button" class="button" onclick={onclose}>{t.common.cancel}</button>
      {#if action}
        <button class="button primary" disabled={action.disabled || task.busy}>
          {#if task.busy}<Spinner />{/if}{action.label}
        </button>
      {/if}
    </footer>
  </form>
</dialog>

<style>
  dialog {
    width: 600px;
    max-height: none;
    margin: auto;
    padding: 0;
    border-radius: 18px;
    color: inherit;
    box-shadow: var(--lifted);
  }
  dialog::backdrop {
    background: #140e0a80;
  }
  form {
    display: flex;
    flex-direction: column;
    max-height: calc(100vh - 32px);
  }
  h2 {
    padding: 22px 26px 10px;
    font-size: 18px;
    letter-spacing: -0.01em;
    overflow-wrap: anywhere;
  }
  .body {
    padding: 6px 26px;
    overflow-y: auto;
  }
  .body > :global(*) {
    flex: none;
  }
  .failure {
    padding: 10px 26px 0;
  }
  footer {
    padding: 16px 26px 22px;
  }
</style>
