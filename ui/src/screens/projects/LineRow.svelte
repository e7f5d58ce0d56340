<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import CircleDashed from "@lucide/svelte/icons/circle-dashed";
  import Minus from "@lucide/svelte/icons/minus";
  import Pencil from "@lucide/svelte/icons/pencil";
  import Refresh from "@lucide/svelte/icons/refresh-cw";
  import IconButton from "../../components/IconButton.svelte";
  import PlayButton from "../../components/PlayButton.svelte";
  import { t } from "../../i18n/index.svelte";
  import type { LineView, ProjectView } from "../../lib/bindings";
  import { length } from "../../lib/format";
  import { ROW_HEIGHT } from "../../lib/rows";
  import { projects, sourceOf } from "../../state/projects.svelte";

  const ICONS = { waiting: CircleDashed, done: Check, overrun: CircleAlert, failed: CircleAlert, skipped: Minus };

  interface Props {
    project: ProjectView;
    line: LineView;
    index: number;
    active: boolean;
    onselect: () => void;
    onedit: () => void;
  }
  const { project, line, index, active, onselect, onedit }: Props = $props();
  const status = $derived(line.state);
  const kind = $derived(status.kind === "done" && status.overruns ? "overrun" : status.kind);
  const reason = $derived(status.kind === "failed" ? status.reason : kind === "overrun" && t.projects.overrunHint);
  const Icon = $derived(ICONS[kind]);
  const button = $derived({ tabindex: -1, subject: line.id });
</script>

<!-- svelte-ignore a11y_interactive_supports_focus (the table keeps the focus and points at its active row) -->
<div
  id="line-{index}"
  class={kind}
  role="row"
  aria-rowindex={index + 2}
  aria-selected={active}
  style:height="{ROW_HEIGHT}px"
  onpointerdown={onselect}
>
  <span class="hint one-line" role="gridcell" title={line.id}>{line.id}</span>
  <span class="hint one-line" role="gridcell">{line.spokenBy}</span>
  <!-- svelte-ignore a11y_interactive_supports_focus -->
  <div class="text" role="gridcell" ondblclick={onedit}>
    <p class={reason ? "one-line" : "two-lines"}>{line.text}</p>
    {#if reason}<p class="reason hint one-line" title={reason}>{reason}</p>{/if}
  </div>
  <span class="state hint row" role="gridcell"><Icon size={14} />{t.projects.states[kind]}</span>
  <span class="length hint" role="gridcell">{status.kind === "done" ? length(status.seconds) : ""}</span>
  <span class="actions" role="gridcell">
    <IconButton icon={Pencil} label={t.common.edit} {...button} onclick={onedit} />
    <IconButton
      icon={Refresh}
      label={t.projects.redo}
      {...button}
      disabled={status.kind === "skipped" || project.blocked !== null}
      onclick={() => projects.redo(project, line)}
    />
    {#if status.kind === "done"}<PlayButton
        source={sourceOf(project, line)}
        {...button}
        onclick={() => projects.play(project, line)}
      />{/if}
  </span>
</div>

<style>
  [role="row"]:hover,
  [aria-selected="true"] {
    background: var(--page);
  }
  :global([role="grid"]:focus-within) [aria-selected="true"] {
    box-shadow: inset 3px 0 var(--accent);
  }
  [role="row"].failed {
    background: var(--bad-soft);
  }
  .text {
    line-height: 1.35;
  }
  .state {
    gap: 6px;
  }
  .done .state {
    color: var(--good);
  }
  .failed .state,
  .overrun .state,
  .reason {
    color: var(--bad);
  }
  .length {
    text-align: end;
  }
  .actions {
    display: flex;
    gap: 2px;
  }
</style>
