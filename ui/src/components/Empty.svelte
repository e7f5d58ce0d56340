<script lang="ts">
  import type { Component, Snippet } from "svelte";

  interface Props {
    icon: Component<{ size?: number }>;
    title: string;
    body: string;
    children: Snippet;
  }
  const { icon: Icon, title, body, children }: Props = $props();
</script>

<div class="empty">
  <span><Icon size={22} /></span>
  <h2>{title}</h2>
  <p>{body}</p>
  <div class="row">{@render children()}</div>
</div>

<style>
  .empty {
    display: flex;
    flex: 1;
    flex-direction: column;
    align-items: center;
    justify-content: center;
    gap: 6px;
    padding: 22px;
    border: 1px dashed var(--line-strong);
    border-radius: var(--radius);
    text-align: center;
  }
  span {
    display: grid;
    place-items: center;
    width: 48px;
    height: 48px;
    margin-bottom: 6px;
    border-radius: 50%;
    background: var(--accent-soft);
    color: var(--accent);
  }
  p {
    max-width: 400px;
    margin-bottom: 12px;
    color: var(--muted);
  }
</style>
