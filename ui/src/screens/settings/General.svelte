<script lang="ts">
  import { onMount } from "svelte";
  import Field from "../../components/Field.svelte";
  import { t } from "../../i18n/index.svelte";
  import { commands, type SoundDevices } from "../../lib/bindings";
  import { attempt } from "../../state/notices.svelte";
  import { preferences } from "../../state/preferences.svelte";
  import Section from "./Section.svelte";

  let sound = $state<SoundDevices>({ output: { chosen: null, all: [] }, input: { chosen: null, all: [] } });
  const list = () => attempt(async () => (sound = await commands.soundDevices()));
  const onchange = () => attempt(() => commands.chooseSoundDevices(sound.output.chosen, sound.input.chosen));
  onMount(() => void list());
</script>

<svelte:window onfocus={list} />

<Section title={t.settings.general}>
  <div class="columns">
    <Field label={t.settings.theme}>
      <select bind:value={preferences.value.theme}>
        {#each Object.entries(t.settings.themes) as [theme, name] (theme)}<option value={theme}>{name}</option>{/each}
      </select>
    </Field>
    <Field label={t.settings.language}>
      <select bind:value={preferences.value.locale}>
        <option value="system">{t.settings.themes.system}</option>
        <option value="english" lang="en">English</option>
        <option value="chinese" lang="zh-CN">简体中文</option>
      </select>
    </Field>
  </div>
  <div class="columns" {onchange}>
    {#each ["output", "input"] as const as direction (direction)}
      {const { chosen, all } = $derived(sound[direction])}
      <Field label={t.settings[direction]}>
        <select bind:value={sound[direction].chosen}>
          <option value={null}>{t.settings.systemDevice}</option>
          {#each all as { id, name } (id)}<option value={id}>{name}</option>{/each}
          {#if chosen && !all.some(({ id }) => id === chosen)}<option value={chosen}>
              {t.settings.unplugged}
            </option>{/if}
        </select>
      </Field>
    {/each}
  </div>
</Section>
