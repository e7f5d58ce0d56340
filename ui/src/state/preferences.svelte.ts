import { commands, DEFAULT_PREFERENCES, type Preferences } from "../lib/bindings";
import { sleep } from "../lib/sleep";
import { attempt, notices } from "./notices.svelte";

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
    let warned = false;
    // A write that fails is tried until it succeeds, so the text is safe as soon as a full disk has room again.
    while (JSON.stringify(this.value) !== this.#saved) {
      const writing = JSON.stringify(this.value);
      try {
        await commands.savePreferences(this.value);
        this.#saved = writing;
      } catch (error) {
        if (!warned) notices.fail(error);
        warned = true;
      }
      await sleep(SAVE_EVERY_MS);
    }
    this.#saving = false;
  }
}

export const preferences = new PreferenceStore();
