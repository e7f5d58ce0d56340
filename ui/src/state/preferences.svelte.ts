import { commands, DEFAULT_PREFERENCES, type Preferences } from "../lib/bindings";
import { attempt } from "./notices.svelte";

/** While the user types, the draft is written at most this often. */
const SAVE_EVERY_MS = 250;

class PreferenceStore {
  value = $state<Preferences>({ ...DEFAULT_PREFERENCES });
  #saved = "";
  #saving = false;

  async load() {
    await attempt(async () => (this.value = await commands.preferences()));
    this.#saved = JSON.stringify(this.value);
  }

  /** Writes what changed, one write at a time. An effect that calls this runs again at every change. */
  async save() {
    if (JSON.stringify(this.value) === this.#saved || this.#saving) return;
    this.#saving = true;
    while (JSON.stringify(this.value) !== this.#saved) {
      this.#saved = JSON.stringify(this.value);
      await attempt(() => commands.savePreferences(this.value));
      await new Promise((resolve) => setTimeout(resolve, SAVE_EVERY_MS));
    }
    this.#saving = false;
  }
}

export const preferences = new PreferenceStore();
