<script lang="ts">
  import { getCurrentWindow } from "@tauri-apps/api/window";
  import { onMount } from "svelte";
  import { MediaQuery } from "svelte/reactivity";
  import DropTarget from "./components/DropTarget.svelte";
  import Notices from "./components/Notices.svelte";
  import Sidebar from "./components/Sidebar.svelte";
  import { setLocale, t } from "./i18n/index.svelte";
  import { commands, events } from "./lib/bindings";
  import Projects from "./screens/projects/Projects.svelte";
  import Settings from "./screens/settings/Settings.svelte";
  import Speak from "./screens/speak/Speak.svelte";
  import Voices from "./screens/voices/Voices.svelte";
  import Welcome from "./screens/Welcome.svelte";
  import { perform, start } from "./state/actions";
  import { navigation } from "./state/navigation.svelte";
  import { attempt } from "./state/notices.svelte";
  import { preferences } from "./state/preferences.svelte";

  const SCREENS = { speak: Speak, voices: Voices, projects: Projects, settings: Settings };
  const Screen = $derived(SCREENS[navigation.screen]);
  const systemIsDark = new MediaQuery("prefers-color-scheme: dark");
  const { theme, locale, welcomed } = $derived(preferences.value);

  $effect.pre(() => setLocale(locale));
  $effect.pre(() => {
    document.documentElement.dataset.theme = theme !== "system" ? theme : systemIsDark.current ? "dark" : "light";
  });
  $effect(() => void getCurrentWindow().setTheme(theme === "system" ? null : theme));
  $effect(() => void attempt(() => commands.setMenu({ ...t.menu, screens: t.screens })));
  $effect(() => void preferences.save());

  onMount(() => {
    start();
    void events.menuAction.listen(({ payload }) => perform(payload));
  });

  function onkeydown(event: KeyboardEvent) {
    if (event.key === "Escape" && !event.isComposing) void perform("stop");
  }

  /** Outside text, the web view's own menu offers only Back and Reload. */
  function oncontextmenu(event: MouseEvent) {
    if (!(event.target as Element).closest("input, textarea, .selectable")) event.preventDefault();
  }
</script>

<svelte:window {onkeydown} {oncontextmenu} />

{#if welcomed}
  <div class="frame">
    <Sidebar />
    <Screen />
  </div>
{:else}
  <Welcome />
{/if}
<Notices />
<DropTarget />

<style>
  .frame {
    display: grid;
    grid-template: 100vh / auto minmax(0, 1fr);
  }
</style>
