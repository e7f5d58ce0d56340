<script lang="ts">
  import { t } from "../../i18n/index.svelte";
  import { speech } from "../../state/speech.svelte";
  import TakeCard from "./TakeCard.svelte";

  const PAGE = 30;
  let shown = $state(PAGE);
</script>

<section aria-labelledby="takes">
  <h2 id="takes" class="hint">{t.takes.title}</h2>
  {#if speech.takes.length === 0}
    <p class="empty hint">{t.takes.empty}</p>
  {:else}
    <ol>
      {#each speech.takes.slice(0, shown) as take (take.id)}<TakeCard {take} />{/each}
      {#if speech.takes.length > shown}
        <li><button class="button quiet small" onclick={() => (shown += PAGE)}>{t.takes.older}</button></li>
      {/if}
    </ol>
  {/if}
</section>

<style>
  section {
    display: flex;
    flex-direction: column;
    gap: 5px;
  }
  h2 {
    font-weight: 500;
  }
  ol {
    display: flex;
    flex-direction: column;
    gap: 8px;
    overflow-y: auto;
  }
  .empty {
    display: grid;
    flex: 1;
    place-items: center;
    padding: 24px;
    border: 1px dashed var(--line-strong);
    border-radius: var(--radius);
    text-align: center;
  }
</style>
