<script lang="ts">
  import type { Component } from "svelte";
  import type { HTMLButtonAttributes } from "svelte/elements";
  import { t } from "../i18n/index.svelte";

  interface Props extends HTMLButtonAttributes {
    icon: Component<{ size?: number }>;
    label: string;
    /** What the button acts on, so that a screen reader can tell the buttons of a list apart. */
    subject?: string;
  }
  const { icon: Icon, label, subject, ...rest }: Props = $props();
</script>

<button type="button" title={label} aria-label={subject ? t.common.about(label, subject) : label} {...rest}>
  <Icon size={16} />
</button>

<style>
  button {
    display: grid;
    flex: none;
    place-items: center;
    width: 30px;
    height: 30px;
    border-radius: 8px;
    color: var(--muted);
  }
  button:enabled:hover {
    background: var(--hover);
    color: var(--ink);
  }
</style>
