<script lang="ts">
  import Dialog from "../../components/Dialog.svelte";
  import { t } from "../../i18n/index.svelte";
  import { preferences } from "../../state/preferences.svelte";

  const { onclose }: { onclose: () => void } = $props();
  const run = async () => (preferences.value.mayClone = true);
</script>

<Dialog title={t.clone.consentTitle} action={{ label: t.clone.consent, run }} {onclose}>
  <p>{t.clone.consentBody}</p>
</Dialog>
