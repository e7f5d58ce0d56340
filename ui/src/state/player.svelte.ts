import { commands, type PlayState } from "../lib/bindings";
import { sleep } from "../lib/sleep";
import { attempt, notices } from "./notices.svelte";

const POLL_MS = 50;

/** Mirrors the app's one sound output. `source` names what is on it, so that its button can show Pause. */
class Player {
  source = $state<string | null>(null);
  state = $state<PlayState>("buffering");
  position = $state(0);
  #turn = 0;

  isPlaying(source: string) {
    return this.source === source && this.state !== "paused";
  }

  positionOf(source: string) {
    return this.source === source ? this.position : 0;
  }

  /** Pauses or resumes `source` if it is on the output, and otherwise starts it. */
  async toggle(source: string, start: () => Promise<unknown>) {
    if (this.source !== source) return this.play(source, start);
    await attempt(() => commands.setPaused(this.state !== "paused"));
  }

  async play(source: string, start: () => Promise<unknown>, position = 0) {
    await attempt(async () => {
      await start();
      void this.follow(source, position);
    });
  }

  async seek(seconds: number) {
    this.position = seconds;
    await attempt(() => commands.seek(seconds));
  }

  async stop() {
    this.#turn++;
    this.source = null;
    await attempt(commands.stopPlaying);
  }

  /** Tracks the output until it ends, fails or is given something else. */
  async follow(source: string, position = 0) {
    const turn = ++this.#turn;
    [this.source, this.state, this.position] = [source, "buffering", position];
    try {
      for (;;) {
        const playback = await commands.playback();
        if (turn !== this.#turn) return;
        if (playback.state === "ended") break;
        [this.state, this.position] = [playback.state, playback.position];
        await sleep(POLL_MS);
      }
    } catch (error) {
      notices.fail(error);
    }
    if (turn === this.#turn) this.source = null;
  }
}

export const player = new Player();
