<script lang="ts">
  import Clipboard from "@lucide/svelte/icons/clipboard";
  import FileText from "@lucide/svelte/icons/file-text";
  import FolderOpen from "@lucide/svelte/icons/folder-open";
  import Library from "@lucide/svelte/icons/library";
  import Trash from "@lucide/svelte/icons/trash-2";
  import { onMount } from "svelte";
  import Avatar from "../../components/Avatar.svelte";
  import Empty from "../../components/Empty.svelte";
  import IconButton from "../../components/IconButton.svelte";
  import Page from "../../components/Page.svelte";
  import Spinner from "../../components/Spinner.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands } from "../../lib/bindings";
  import { ask } from "../../lib/files";
  import { moment } from "../../lib/format";
  import { attempt } from "../../state/notices.svelte";
  import { projects } from "../../state/projects.svelte";
  import PasteText from "./PasteText.svelte";

  let pasting = $state(false);
  // Until the list arrives, an empty one may only be out of date.
  let listed = $state(false);
  onMount(() => void attempt(() => projects.refresh()).then(() => (listed = true)));
</script>

{#snippet actions()}
  <button class="button primary" disabled={projects.opening} onclick={async () => projects.import(await ask.script())}>
    {#if projects.opening}<Spinner />{:else}<FileText size={16} />{/if}{t.projects.open}
  </button>
  <button class="button" onclick={async () => projects.import(await ask.folder())}>
    <FolderOpen size={16} />{t.projects.openFolder}
  </button>
  <button class="button" onclick={() => (pasting = true)}><Clipboard size={16} />{t.projects.paste}</button>
{/snippet}

<Page title={t.screens.projects}>
  {#if projects.all.length === 0 && listed}
    <Empty icon={Library} title={t.projects.emptyTitle} body={t.projects.emptyBody}>{@render actions()}</Empty>
  {:else if projects.all.length > 0}
    <div class="row">{@render actions()}</div>
    <ul class="card">
      {#each projects.all as project (project.id)}
        <li class="row">
          <button class="row grow" onclick={() => projects.open(() => commands.openProject(project.id))}>
            <Avatar name={project.title} />
            <span class="grow">
              <b class="one-line">{project.title}</b>
              <span class="hint">{t.projects.lineCount(project.lines)} · {moment(project.modified, t.code)}</span>
            </span>
            {#if projects.running?.id === project.id}<Spinner />{/if}
          </button>
          <IconButton
            icon={Trash}
            label={t.common.delete}
            subject={project.title}
            onclick={() => projects.remove(project)}
          />
        </li>
      {/each}
    </ul>
  {/if}
</Page>

{#if pasting}<PasteText onclose={() => (pasting = false)} />{/if}

<style>
  li {
    padding-right: 16px;
  }
  li + li {
    border-top: 1px solid var(--line);
  }
  li > button {
    gap: 14px;
    padding: 14px 16px;
    border-radius: var(--radius);
    text-align: start;
  }
  li > button:hover b {
    color: var(--accent);
  }
  b {
    display: block;
    font-weight: 600;
  }
</style>
