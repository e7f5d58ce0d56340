import { Channel } from "@tauri-apps/api/core";
import { SvelteMap } from "svelte/reactivity";
import { t } from "../i18n/index.svelte";
import { commands, type Failure, type ModelSummary } from "../lib/bindings";
import { fileName } from "../lib/format";
import { asFailure, attempt, notices } from "./notices.svelte";

export const titleOf = (model: ModelSummary) =>
  model.kind === "demo" ? t.engine.demo : (t.models.names[model.name] ?? fileName(model.name));

/** The installed and downloadable models, and the one that speaks. */
class Models {
  all = $state.raw<ModelSummary[]>([]);
  active = $derived(this.all.find((model) => model.active));
  /** The device that the active model is loaded on, or `null` until it is. */
  device = $state<string | null>(null);
  failure = $state.raw<Failure | null>(null);
  /** Bytes so far of each download under way. */
  downloads = new SvelteMap<string, number>();
  canTranscribe = $derived(this.all.some((model) => model.kind === "transcription" && model.installed));
  #turn = 0;

  /** Lists the models, and loads the active one unless it is loaded already. */
  async refresh() {
    const turn = ++this.#turn;
    [this.device, this.failure] = [null, null];
    try {
      this.all = await commands.models();
      const device = await commands.loadModel();
      if (turn === this.#turn) this.device = device;
      await this.noteFallbacks();
    } catch (error) {
      if (turn !== this.#turn) return;
      this.failure = asFailure(error);
      notices.fail(error);
    }
  }

  /** Tells the user of any work that has moved from a GPU to the CPU. */
  async noteFallbacks() {
    const sentences = await commands.deviceNotices();
    if (sentences.length === 0) return;
    notices.show({ text: t.engine.fallback, detail: sentences.join("\n") });
    this.device = await commands.loadModel();
  }

  /** Makes a change to the models or the device, then loads whatever should now speak. */
  async change(work: () => Promise<unknown>) {
    notices.closeFailures();
    await attempt(work);
    await this.refresh();
  }

  async download(model: ModelSummary) {
    notices.closeFailures();
    this.downloads.set(model.name, model.downloaded);
    await attempt(async () => {
      const progress = new Channel<number | null>(
        (bytes) => this.downloads.has(model.name) && this.downloads.set(model.name, bytes ?? 0),
      );
      await commands.downloadModel(model.name, progress);
      notices.show({ text: t.models.ready(titleOf(model)) });
      void this.refresh();
    });
    await attempt(async () => (this.all = await commands.models()));
    this.downloads.delete(model.name);
  }

  /** Speaks with a model that is on this computer already. Its files are used where they are. */
  async open(choose: () => Promise<string | null>) {
    const path = await choose();
    if (!path) return;
    await this.change(() => commands.useModel(path));
  }
}

export const models = new Models();
