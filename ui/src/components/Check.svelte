<script lang="ts">
  let {
    checked = $bindable(),
    label,
    hint,
    disabled = false,
  }: { checked: boolean; label: string; hint?: string; disabled?: boolean } = $props();
</script>

<label class="row">
  <input type="checkbox" bind:checked {disabled} />
  <span>{label}</span>
  {#if hint}<span class="hint">{hint}</span>{/if}
</label>

<style>
  /* The hint says why it is disabled, so it stays easy to read. */
  input:disabled + span {
    opacity: var(--disabled);
  }
</style>
