import { Channel } from "@tauri-apps/api/core";
import { t } from "../i18n/index.svelte";
import { commands, type Sentence, type Take, type TakeProgress } from "../lib/bindings";
import { ask } from "../lib/files";
import { fileName, suggestName } from "../lib/format";
import { models } from "./models.svelte";
import { navigation } from "./navigation.svelte";
import { attempt, notices } from "./notices.svelte";
import { player } from "./player.svelte";
import { preferences } from "./preferences.svelte";

/** A take that is still being made. */
interface Growing {
  text: string;
  peaks: number[];
  sentences: Sentence[];
  seconds: number;
  expectedSeconds: number;
}

const GROWING = "growing";
export const sourceOf = (take: Take) => `take:${take.id}`;

/** The Speak screen: the take being made, the one in the player, and the history. */
class Speech {
  takes = $state.raw<Take[]>([]);
  selected = $state.raw<Take | null>(null);
  growing = $state.raw<Growing | null>(null);
  #turn = 0;

  shown = $derived(this.growing ?? (this.selected && { ...this.selected, text: this.selected.request.text }));
  source = $derived(this.growing || !this.selected ? GROWING : sourceOf(this.selected));
  sentence = $derived(
    player.source === this.source ? this.shown?.sentences.findLast(({ start }) => start <= player.position) : undefined,
  );

  async refresh() {
    this.takes = await commands.takes();
    this.selected = this.takes.find(({ id }) => id === this.selected?.id) ?? this.takes[0] ?? null;
  }

  async speak() {
    const request = $state.snapshot(preferences.value.draft);
    if (this.growing || !request.text.trim()) return;
    await this.#make(request.text, (progress) => commands.speak(request, progress));
  }

  async convert(path: string, voice: string) {
    await this.#make(fileName(path), (progress) => commands.convert(path, voice, progress));
  }

  async stop() {
    this.#turn++;
    this.growing = null;
    await Promise.all([attempt(commands.stopSpeaking), player.stop()]);
  }

  async toggle(take = this.growing ? null : this.selected) {
    if (!take) return player.toggle(GROWING, async () => {});
    this.selected = take;
    await player.toggle(sourceOf(take), () => commands.playTake(take.id, 0));
  }

  async seek(seconds: number) {
    const take = this.selected;
    if (player.source === this.source) await player.seek(Math.min(seconds, this.shown?.seconds ?? 0));
    else if (take && !this.growing) await player.play(this.source, () => commands.playTake(take.id, seconds), seconds);
  }

  /** Puts a take's text and settings back in the editor. Undo returns what was there. */
  restore(take: Take) {
    const replaced = $state.snapshot(preferences.value.draft);
    preferences.value.draft = { ...take.request };
    this.selected = take;
    notices.show({
      text: t.takes.restored,
      action: { label: t.common.undo, run: () => (preferences.value.draft = replaced) },
    });
  }

  async remove(take: Take) {
    await attempt(async () => {
      if (player.source === sourceOf(take)) await player.stop();
      await commands.removeTake(take.id);
      await this.refresh();
      notices.deleted(suggestName(take.request.text), () => commands.restoreTake(take.id).then(() => this.refresh()));
    });
  }

  async export() {
    const take = this.selected;
    if (!take || this.growing) return;
    await attempt(async () => {
      const path = await ask.audioTarget(suggestName(take.request.text));
      if (path) notices.show({ text: t.common.exported(fileName(await commands.exportTake(take.id, path))) });
    });
  }

  async #make(text: string, command: (progress: Channel<TakeProgress>) => Promise<Take>) {
    const turn = ++this.#turn;
    notices.closeFailures();
    navigation.screen = "speak";
    this.growing = { text, peaks: [], sentences: [], seconds: 0, expectedSeconds: 0 };
    await attempt(async () => {
      const take = await command(new Channel((progress) => turn === this.#turn && this.#grow(progress)));
      this.takes = [take, ...this.takes];
      if (turn !== this.#turn) return;
      this.selected = take;
      if (player.source === GROWING) player.source = sourceOf(take);
    });
    if (turn === this.#turn) this.growing = null;
    await attempt(() => models.noteFallbacks());
  }

  #grow(progress: TakeProgress) {
    const take = this.growing;
    if (progress.kind === "muted") return notices.fail(progress.failure);
    if (!take) return;
    if (progress.kind === "started") {
      this.growing = { ...take, expectedSeconds: progress.seconds };
      void player.follow(GROWING);
    } else if (progress.kind === "sentence") {
      this.growing = { ...take, sentences: [...take.sentences, progress.sentence] };
    } else {
      this.growing = { ...take, peaks: take.peaks.concat(progress.peaks), seconds: progress.seconds };
    }
  }
}

export const speech = new Speech();
