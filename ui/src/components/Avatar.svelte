<script lang="ts">
  const { name }: { name: string } = $props();
  const hue = $derived([...name].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 7));
</script>

<span style:--hue={hue} aria-hidden="true">{name.match(/[\p{L}\p{N}]/u)?.[0].toUpperCase()}</span>

<style>
  span {
    display: grid;
    flex: none;
    place-items: center;
    width: 40px;
    height: 40px;
    border-radius: 12px;
    background: hsl(var(--hue) 32% var(--avatar-fill));
    color: hsl(var(--hue) 40% var(--avatar-ink));
    font-size: 17px;
    font-weight: 600;
  }
</style>
