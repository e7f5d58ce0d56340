<script lang="ts">
  import AudioLines from "@lucide/svelte/icons/audio-lines";
  import Library from "@lucide/svelte/icons/library";
  import Settings from "@lucide/svelte/icons/settings-2";
  import Users from "@lucide/svelte/icons/users-round";
  import { t } from "../i18n/index.svelte";
  import { navigation } from "../state/navigation.svelte";
  import { projects } from "../state/projects.svelte";
  import Logo from "./Logo.svelte";
  import Spinner from "./Spinner.svelte";

  const ITEMS = [
    ["speak", AudioLines],
    ["voices", Users],
    ["projects", Library],
    ["settings", Settings],
  ] as const;
</script>

<nav aria-label={t.common.navigation}>
  <div class="brand row"><Logo size={30} /><span>Cosy</span></div>
  {#each ITEMS as [screen, Icon] (screen)}
    <button
      class="row"
      aria-current={navigation.screen === screen ? "page" : undefined}
      onclick={() => (navigation.screen = screen)}
    >
      {#if screen === "projects" && projects.running}<Spinner size={19} />{:else}<Icon size={19} />{/if}
      {t.screens[screen]}
    </button>
  {/each}
</nav>

<style>
  nav {
    display: flex;
    flex-direction: column;
    gap: 4px;
    width: 196px;
    padding: 0 12px 16px;
    border-right: 1px solid var(--line);
    background: var(--rail);
  }
  .brand {
    height: 76px;
    padding: 0 8px;
    font-size: 18px;
    font-weight: 650;
    letter-spacing: -0.02em;
  }
  button {
    padding: 9px 12px;
    border-radius: 10px;
    color: var(--muted);
    font-weight: 500;
  }
  button:last-child {
    margin-top: auto;
  }
  button:hover {
    background: var(--hover);
  }
  button[aria-current] {
    background: var(--card);
    color: var(--accent);
    box-shadow: var(--shadow);
  }
  @media (max-width: 1150px) {
    nav {
      width: 80px;
      padding-inline: 8px;
    }
    .brand {
      justify-content: center;
    }
    .brand span {
      display: none;
    }
    button {
      flex-direction: column;
      gap: 3px;
      padding: 9px 0 7px;
      font-size: 11.5px;
    }
  }
</style>
