<script lang="ts">
  import Field from "../../components/Field.svelte";
  import { t } from "../../i18n/index.svelte";
  import { LANGUAGES } from "../../lib/bindings";
  import { models } from "../../state/models.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { preferences } from "../../state/preferences.svelte";

  const MAX_SEED = 2 ** 32 - 1;
  const draft = $derived(preferences.value.draft);
  const languageNames = $derived(new Intl.DisplayNames(t.code, { type: "language" }));

  function setSeed(seed: number | null) {
    draft.seed = seed === null ? null : Math.min(MAX_SEED, Math.abs(Math.trunc(seed)));
  }
</script>

<div class="options">
  <details>
    <summary>{t.common.more}</summary>
    <div class="columns">
      <Field label={t.speak.seed}>
        <input
          type="number"
          min="0"
          max={MAX_SEED}
          placeholder={t.speak.seedHint}
          bind:value={() => draft.seed, setSeed}
        />
      </Field>
      <Field label={t.speak.language}>
        <select bind:value={draft.language}>
          <option value={null}>{t.common.automatic}</option>
          {#each LANGUAGES as code (code)}<option value={code}>{languageNames.of(code)}</option>{/each}
        </select>
      </Field>
    </div>
  </details>
  {#if draft.seed !== null}
    <p class="hint">
      {t.speak.pinned(draft.seed)} <button class="link" onclick={() => setSeed(null)}>{t.speak.unpin}</button>
    </p>
  {:else if models.active?.kind === "demo"}
    <p class="hint">
      {t.speak.demoNote}
      <button class="link" onclick={() => (navigation.screen = "settings")}>{t.speak.getModel}</button>
    </p>
  {/if}
</div>

<style>
  .options {
    position: relative;
  }
  p {
    position: absolute;
    top: 0;
    right: 0;
  }
  .link {
    margin-left: 4px;
  }
</style>
