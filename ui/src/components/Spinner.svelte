<script lang="ts">
  import Loader from "@lucide/svelte/icons/loader-circle";

  const { size = 16 }: { size?: number } = $props();
</script>

<span><Loader {size} /></span>

<style>
  /* Few steps: where the window is drawn in software, a smooth spin would take cores from the model. */
  span {
    display: inline-flex;
    animation: spin 1s steps(8) infinite;
  }
  @keyframes spin {
    to {
      rotate: 1turn;
    }
  }
</style>
