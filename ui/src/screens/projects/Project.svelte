<script lang="ts">
  import ArrowLeft from "@lucide/svelte/icons/arrow-left";
  import Alert from "../../components/Alert.svelte";
  import IconButton from "../../components/IconButton.svelte";
  import Page from "../../components/Page.svelte";
  import { t } from "../../i18n/index.svelte";
  import type { LineView, ProjectView } from "../../lib/bindings";
  import { projects } from "../../state/projects.svelte";
  import EditLine from "./EditLine.svelte";
  import ExportProject from "./ExportProject.svelte";
  import LineTable from "./LineTable.svelte";
  import ProjectBar from "./ProjectBar.svelte";
  import ProjectSettings from "./ProjectSettings.svelte";

  const { project }: { project: ProjectView } = $props();
  let search = $state("");
  let onlyFailed = $state(false);
  let configuring = $state(false);
  let editing = $state.raw<LineView | null>(null);

  const failed = $derived(project.lines.filter(({ state }) => state.kind === "failed"));
  const lines = $derived.by(() => {
    const pool = onlyFailed && failed.length > 0 ? failed : project.lines;
    const wanted = search.trim().toLowerCase();
    return wanted ? pool.filter(({ id, text }) => `${id} ${text}`.toLowerCase().includes(wanted)) : pool;
  });
</script>

<Page title={project.settings.title}>
  {#snippet before()}<IconButton
      icon={ArrowLeft}
      label={t.projects.back}
      onclick={() => projects.show(null)}
    />{/snippet}
  <ProjectBar {project} failed={failed.length} bind:search bind:onlyFailed onsettings={() => (configuring = true)} />
  {#if project.blocked}<Alert failure={project.blocked} />{/if}
  <LineTable {project} {lines} onedit={(line) => (editing = line)} />
</Page>

{#if editing}
  {#key editing}<EditLine {project} line={editing} onedit={(line) => (editing = line)} />{/key}
{:else if configuring}
  <ProjectSettings {project} onclose={() => (configuring = false)} />
{:else if projects.exporting}
  <ExportProject {project} onclose={() => (projects.exporting = false)} />
{/if}
