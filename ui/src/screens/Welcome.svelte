<script lang="ts">
  import CloudDownload from "@lucide/svelte/icons/cloud-download";
  import FolderOpen from "@lucide/svelte/icons/folder-open";
  import Volume from "@lucide/svelte/icons/volume-2";
  import Download from "../components/Download.svelte";
  import Logo from "../components/Logo.svelte";
  import { t } from "../i18n/index.svelte";
  import { DEFAULT_MODEL } from "../lib/bindings";
  import { ask } from "../lib/files";
  import { models } from "../state/models.svelte";
  import { preferences } from "../state/preferences.svelte";
  import { speech } from "../state/speech.svelte";

  const recommended = $derived(models.all.find(({ name }) => name === DEFAULT_MODEL));

  function enter() {
    preferences.value.welcomed = true;
    preferences.value.draft.text ||= t.welcome.sample;
  }

  function playDemo() {
    enter();
    void speech.speak();
  }

  // With a real model installed, here or from the command line, nothing is left to set up.
  $effect(() => {
    if (models.active?.kind === "speech") enter();
  });
</script>

<main>
  <Logo size={64} />
  <h1>{t.welcome.title}</h1>
  <p class="lead">{t.welcome.lead}</p>
  <div class="columns">
    <section class="card">
      <Volume size={22} />
      <h2>{t.welcome.demoTitle}</h2>
      <p>{t.welcome.demoBody}</p>
      <button class="button primary" onclick={playDemo}>{t.welcome.demo}</button>
    </section>
    <section class="card">
      <CloudDownload size={22} />
      <h2>{t.welcome.downloadTitle}</h2>
      <p>{t.welcome.downloadBody}</p>
      {#if recommended}<Download model={recommended} />{/if}
    </section>
    <section class="card">
      <FolderOpen size={22} />
      <h2>{t.welcome.folderTitle}</h2>
      <p>{t.welcome.folderBody}</p>
      <button class="button" onclick={() => models.open(ask.folder)}>{t.models.openFolder}</button>
    </section>
  </div>
  <button class="button quiet" onclick={enter}>{t.welcome.skip}</button>
</main>

<style>
  main {
    display: flex;
    flex-direction: column;
    align-items: center;
    justify-content: center;
    height: 100vh;
    padding: 0 32px;
    background: radial-gradient(70% 55% at 50% 0, var(--accent-soft), var(--page));
  }
  h1 {
    margin-top: 16px;
    font-size: 32px;
  }
  p {
    color: var(--muted);
  }
  .lead {
    font-size: 16px;
  }
  .columns {
    width: min(100%, 880px);
    margin: 5vh 0 3vh;
  }
  section {
    display: flex;
    flex-direction: column;
    gap: 4px;
    padding: 22px;
  }
  section > :global(svg) {
    margin-bottom: 10px;
    color: var(--accent);
  }
  section p {
    flex: 1;
    margin-bottom: 16px;
  }
</style>
