<script lang="ts">
  import FileInput from "@lucide/svelte/icons/file-input";
  import Mic from "@lucide/svelte/icons/mic";
  import Plus from "@lucide/svelte/icons/plus";
  import Repeat from "@lucide/svelte/icons/repeat-2";
  import Empty from "../../components/Empty.svelte";
  import Page from "../../components/Page.svelte";
  import { t } from "../../i18n/index.svelte";
  import { ask } from "../../lib/files";
  import { preferences } from "../../state/preferences.svelte";
  import { voices } from "../../state/voices.svelte";
  import AddVoice from "./AddVoice.svelte";
  import Consent from "./Consent.svelte";
  import Convert from "./Convert.svelte";
  import VoiceCard from "./VoiceCard.svelte";

  const own = $derived(voices.all.filter(({ preset }) => !preset));
  const presets = $derived(voices.all.filter(({ preset }) => preset));
  const stopAdding = () => (voices.adding = null);
  let converting = $state(false);
</script>

{#snippet add()}
  <button class="button primary" onclick={() => voices.add()}><Plus size={16} />{t.voices.add}</button>
{/snippet}

{#snippet cards(title: string, list: typeof own)}
  <section>
    <h2 class="hint">{title}</h2>
    <ul>
      {#each list as voice (voice.name)}<VoiceCard {voice} />{/each}
    </ul>
  </section>
{/snippet}

<Page title={t.screens.voices}>
  <div class="row">
    {#if own.length > 0}{@render add()}{/if}
    <button class="button" onclick={async () => voices.import(await ask.voiceFile())}>
      <FileInput size={16} />{t.voices.import}
    </button>
    <button class="button" onclick={() => (converting = true)}><Repeat size={16} />{t.voices.convertTitle}</button>
  </div>
  {#if own.length > 0}
    {@render cards(t.voices.yours, own)}
  {:else}
    <Empty icon={Mic} title={t.voices.emptyTitle} body={t.voices.emptyBody}>{@render add()}</Empty>
  {/if}
  {@render cards(t.voices.presets, presets)}
</Page>

{#if voices.adding && !preferences.value.mayClone}
  <Consent onclose={stopAdding} />
{:else if voices.adding}
  <AddVoice path={voices.adding.path} onclose={stopAdding} />
{:else if converting}
  <Convert onclose={() => (converting = false)} />
{/if}

<style>
  h2 {
    margin: 4px 0 6px;
    font-weight: 500;
  }
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(300px, 1fr));
    gap: 14px;
  }
</style>
