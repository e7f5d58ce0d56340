import type { Failure } from "../lib/bindings";
import { asFailure } from "./notices.svelte";

/** The work of a dialog, which shows a failure in place and so keeps what was typed. */
export class Task {
  #running = $state(0);
  busy = $derived(this.#running > 0);
  failure = $state.raw<Failure | null>(null);

  async run(work: () => Promise<unknown>) {
    this.#running++;
    this.failure = null;
    try {
      await work();
    } catch (error) {
      this.failure = asFailure(error);
    } finally {
      this.#running--;
    }
  }
}
