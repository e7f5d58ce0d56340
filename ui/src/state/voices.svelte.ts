import { t } from "../i18n/index.svelte";
import { commands, DEFAULT_PREFERENCES, type VoiceSummary } from "../lib/bindings";
import { ask } from "../lib/files";
import { fileName, suggestName } from "../lib/format";
import { navigation } from "./navigation.svelte";
import { attempt, notices } from "./notices.svelte";
import { preferences } from "./preferences.svelte";

class Voices {
  all = $state.raw<VoiceSummary[]>([]);
  /** Set while the dialog that adds a voice is open, with the recording that it should start from. */
  adding = $state.raw<{ path?: string } | null>(null);

  async refresh() {
    this.all = await commands.voices();
    const { draft } = preferences.value;
    if (!this.all.some(({ name }) => name === draft.voice)) draft.voice = DEFAULT_PREFERENCES.draft.voice;
  }

  add(path?: string) {
    navigation.screen = "voices";
    this.adding = { path };
  }

  speakWith(name: string) {
    preferences.value.draft.voice = name;
    navigation.screen = "speak";
  }

  async added(name: string) {
    await this.refresh();
    preferences.value.draft.voice = name;
    notices.show({ text: t.voices.added(name), action: { label: t.voices.use, run: () => this.speakWith(name) } });
  }

  async import(path: string | null) {
    if (!path) return;
    navigation.screen = "voices";
    await attempt(async () => this.added(await commands.importVoice(path)));
  }

  async export(name: string) {
    await attempt(async () => {
      const path = await ask.voiceTarget(suggestName(name));
      if (!path) return;
      await commands.exportVoice(name, path);
      notices.show({ text: t.common.exported(fileName(path)) });
    });
  }

  async remove(name: string) {
    await attempt(async () => {
      await commands.removeVoice(name);
      await this.refresh();
      notices.deleted(name, () => commands.restoreVoice(name).then(() => this.refresh()));
    });
  }
}

export const voices = new Voices();
