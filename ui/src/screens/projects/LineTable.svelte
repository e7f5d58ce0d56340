<!-- @component A script's lines. Only the rows in view exist, so its length does not matter. -->
<script lang="ts">
  import { t } from "../../i18n/index.svelte";
  import type { LineView, ProjectView } from "../../lib/bindings";
  import { ROW_HEIGHT, rowAfterKey, visibleRows } from "../../lib/rows";
  import { projects } from "../../state/projects.svelte";
  import LineRow from "./LineRow.svelte";

  const HEAD_HEIGHT = 38;
  const COLUMNS = ["id", "voice", "text", "state", "length"] as const;

  const { project, lines, onedit }: { project: ProjectView; lines: LineView[]; onedit: (line: LineView) => void } =
    $props();
  let grid: HTMLElement;
  let scrollTop = $state(0);
  let height = $state(0);
  let chosen = $state(0);
  const active = $derived(Math.min(chosen, lines.length - 1));
  const { first, end } = $derived(visibleRows(scrollTop, height, lines.length));
  // Ids such as VO_GUARD_001 differ only at the end, so they must not be cut short.
  const idLength = $derived(project.lines.reduce((most, { id }) => Math.max(most, id.length), 0));

  function moveTo(row: number) {
    chosen = row;
    const top = row * ROW_HEIGHT;
    grid.scrollTop = scrollTop = Math.min(top, Math.max(grid.scrollTop, top + ROW_HEIGHT + HEAD_HEIGHT - height));
  }

  function onkeydown(event: KeyboardEvent) {
    const line = lines[active];
    if (!line || event.ctrlKey || event.metaKey || event.altKey) return;
    const row = rowAfterKey(event.key, active, height, lines.length);
    if (row !== undefined) moveTo(row);
    else if (event.key === "Enter") onedit(line);
    else if (event.key === " ") void projects.play(project, line);
    else if (event.key.toLowerCase() === "r") void projects.redo(project, line);
    else return;
    event.preventDefault();
  }
</script>

<div
  bind:this={grid}
  bind:clientHeight={height}
  class="grid card"
  role="grid"
  tabindex="0"
  aria-label={t.projects.lines}
  aria-describedby="line-keys"
  aria-rowcount={lines.length + 1}
  aria-activedescendant={active >= first && active < end ? `line-${active}` : undefined}
  style:--id-length={idLength}
  onscroll={() => (scrollTop = grid.scrollTop)}
  {onkeydown}
>
  <div class="head hint" role="row" aria-rowindex="1" style:height="{HEAD_HEIGHT}px">
    {#each COLUMNS as column (column)}<span class={column} role="columnheader">
        {t.projects.columns[column]}
      </span>{/each}
    <span role="columnheader"><span class="unseen">{t.projects.columns.actions}</span></span>
  </div>
  <div role="rowgroup" style:height="{lines.length * ROW_HEIGHT}px" style:padding-top="{first * ROW_HEIGHT}px">
    {#each lines.slice(first, end) as line, offset (line.id)}
      {const index = $derived(first + offset)}
      <LineRow
        {project}
        {line}
        {index}
        active={index === active}
        onselect={() => (chosen = index)}
        onedit={() => onedit(line)}
      />
    {/each}
  </div>
</div>
<p id="line-keys" class="hint" aria-live="polite">{lines.length === 0 ? t.projects.noMatch : t.projects.keys}</p>

<style>
  .grid {
    flex: 1;
    min-height: 0;
    overflow-y: auto;
    overflow-anchor: none;
    outline-offset: -1px;
  }
  .grid :global([role="row"]) {
    display: grid;
    grid-template-columns:
      clamp(64px, var(--id-length) * 8.5px, 18vw) clamp(64px, 7vw, 120px) minmax(0, 1fr)
      84px 52px 94px;
    align-items: center;
    gap: 12px;
    padding: 0 10px 0 18px;
    border-bottom: 1px solid var(--line);
  }
  .head {
    position: sticky;
    top: 0;
    z-index: 1;
    background: var(--card);
    font-weight: 500;
  }
  .length {
    text-align: end;
  }
  p {
    margin: -8px 0 -10px;
  }
</style>
