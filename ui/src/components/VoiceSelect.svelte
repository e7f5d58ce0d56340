<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import { voices } from "../state/voices.svelte";
  import Field from "./Field.svelte";

  interface Props {
    value: string | null;
    label?: string;
    /** Names the choice of no voice, where there is one. */
    unset?: string;
  }
  let { value = $bindable(), label, unset }: Props = $props();
  // A script may name a voice that is not in the library. It stays visible until the user replaces it.
  const names = $derived(new Set([...voices.all.map(({ name }) => name), ...(value ? [value] : [])]));
</script>

<Field label={label ?? t.common.voice}>
  <select bind:value>
    {#if unset}<option value={null}>{unset}</option>{/if}
    {#each names as name (name)}<option value={name}>{name}</option>{/each}
  </select>
</Field>
