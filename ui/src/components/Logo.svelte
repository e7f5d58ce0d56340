<script lang="ts">
  const { size }: { size: number } = $props();
</script>

<svg width={size} height={size} viewBox="0 0 44 44" aria-hidden="true">
  <rect width="44" height="44" rx="11" fill="#b4502b" />
  <path d="M10 20v4M16 14v16M22 10v24M28 16v12M34 21v2" stroke="#fff6ee" stroke-width="3.8" stroke-linecap="round" />
</svg>
