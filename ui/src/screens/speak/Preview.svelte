<script lang="ts">
  import { t } from "../../i18n/index.svelte";
  import { commands } from "../../lib/bindings";
  import { asFailure } from "../../state/notices.svelte";
  import { preferences } from "../../state/preferences.svelte";

  const TYPING_PAUSE_MS = 200;
  let segments = $state.raw<string[]>([]);

  $effect(() => {
    const request = $state.snapshot(preferences.value.draft);
    let current = true;
    const timer = setTimeout(async () => {
      const spoken = request.text.trim()
        ? await commands.preview(request).catch((error) => [asFailure(error).message])
        : [];
      if (current) segments = spoken;
    }, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  });
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
<section class="preview selectable" aria-label={t.speak.previewTitle} tabindex="0">
  <p class="hint">{t.speak.previewTitle}</p>
  {#each segments as segment, index (index)}<p>{segment}</p>{/each}
</section>

<style>
  section {
    max-height: 36%;
    padding: 10px 22px 12px;
    overflow-y: auto;
    border-top: 1px solid var(--line);
    background: var(--page);
    outline-offset: -2px;
    overflow-wrap: anywhere;
  }
  p + p {
    margin-top: 3px;
  }
</style>
