<script lang="ts">
  import { onMount } from "svelte";
  import { projects } from "../../state/projects.svelte";
  import Project from "./Project.svelte";
  import ProjectList from "./ProjectList.svelte";

  onMount(() => void projects.reload());
</script>

{#if projects.current}
  {#key projects.current.id}<Project project={projects.current} />{/key}
{:else}
  <ProjectList />
{/if}
